// Grades an RGBA picture through a 17x17x17 colour cube, with tetrahedral interpolation in whole numbers.
//! size 32 640 4224
//! global N N
//! group 16 16
//! out uchar 4*N*N zero
//! in uchar 4*N*N random 0 256
//! in uchar 4*17*17*17 random 0 256
//! value int N
//! value int 200
constant int3 kStride = (int3)(1, 17, 17 * 17);

kernel void run(global uchar4* dst, global const uchar4* src, global const uchar4* cube, int pitch, int strength) {
  const int index = mad24((int)get_global_id(1), pitch, (int)get_global_id(0));
  const uchar4 pixel = src[index];
  const int3 rgb = convert_int3(pixel.xyz);
  const int3 cell = (rgb >> 4) * kStride;
  const int3 f = rgb & 15;

  // The fractions from largest to smallest, and the axes in that order.
  int3 w, axis;
  if (f.x >= f.y) {
    if (f.y >= f.z)      { w = f.xyz; axis = kStride.xyz; }
    else if (f.x >= f.z) { w = f.xzy; axis = kStride.xzy; }
    else                 { w = f.zxy; axis = kStride.zxy; }
  } else {
    if (f.z >= f.y)      { w = f.zyx; axis = kStride.zyx; }
    else if (f.z >= f.x) { w = f.yzx; axis = kStride.yzx; }
    else                 { w = f.yxz; axis = kStride.yxz; }
  }

  global const uchar4* corner = cube + cell.x + cell.y + cell.z;
  const int4 sum = convert_int4(corner[0]) * (16 - w.x) +
                   convert_int4(corner[axis.x]) * (w.x - w.y) +
                   convert_int4(corner[axis.x + axis.y]) * (w.y - w.z) +
                   convert_int4(corner[axis.x + axis.y + axis.z]) * w.z;
  const int3 mixed = (sum.xyz * strength + rgb * 16 * (256 - strength) + 2048) >> 12;
  dst[index] = (uchar4)(convert_uchar3_sat(mixed), pixel.w);
}
