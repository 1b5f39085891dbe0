// Compresses 1 KiB memory pages into literals and back-references, each page in a work-group of one with its own hash table.
//! size 2 1<<10 1<<16
//! global N
//! group 1
//! out uchar N*1024 zero
//! out int N zero
//! in uchar N*1024 random 0 5
#define PAGE 1024
#define SLOTS 512

/* A literal is one byte below 128. A match is two: a flag bit, five bits of length and ten of distance. */
kernel void run(global uchar *packed, global int *packed_len, global const uchar *pages)
{
	local short seen[SLOTS];
	global const uchar *in = pages + get_group_id(0) * PAGE;
	global uchar *out = packed + get_group_id(0) * PAGE;
	int pos = 0, written = 0;

	for (int i = 0; i < SLOTS; i++)
		seen[i] = -1;

	while (pos < PAGE) {
		int len = 0, earlier = -1;

		if (pos + 3 <= PAGE) {
			uint key = in[pos] | in[pos + 1] << 8 | in[pos + 2] << 16;
			uint slot = key * 0x6b43a9b5u >> 23;

			earlier = seen[slot];
			seen[slot] = pos;
		}
		if (earlier >= 0)
			while (len < 34 && pos + len < PAGE && in[earlier + len] == in[pos + len])
				len++;

		if (len < 3) {
			out[written++] = in[pos++] & 127;
		} else {
			int distance = pos - earlier;

			out[written++] = 128 | (len - 3) << 2 | distance >> 8;
			out[written++] = distance & 255;
			pos += len;
		}
	}
	packed_len[get_group_id(0)] = written;
}
