// Prepares an 8-bit RGB picture for lossless coding: takes green from red and blue, then subtracts each pixel's Paeth prediction.
//! size 16 1024 8192
//! global N N
//! out uchar N*N*3 zero
//! in uchar N*N*3 random 0 256
//! value uint N*3
uchar3 decorrelated(global const uchar *picture, uint pitch, int col, int row)
{
	if (col < 0 || row < 0)
		return (uchar3)(0);
	uchar3 px = vload3(col, picture + row * pitch);
	px.xz -= px.yy;
	return px;
}

kernel void run(global uchar *residual, global const uchar *picture, uint pitch)
{
	int col = get_global_id(0), row = get_global_id(1);
	short3 left = convert_short3(decorrelated(picture, pitch, col - 1, row));
	short3 up = convert_short3(decorrelated(picture, pitch, col, row - 1));
	short3 corner = convert_short3(decorrelated(picture, pitch, col - 1, row - 1));

	short3 plane = left + up - corner;
	ushort3 off_left = abs_diff(plane, left);
	ushort3 off_up = abs_diff(plane, up);
	ushort3 off_corner = abs_diff(plane, corner);

	short3 pick = select(corner, up, off_up <= off_corner);
	pick = select(pick, left, off_left <= min(off_up, off_corner));

	uchar3 actual = decorrelated(picture, pitch, col, row);
	vstore3(actual - convert_uchar3(pick), col, residual + row * pitch);
}
