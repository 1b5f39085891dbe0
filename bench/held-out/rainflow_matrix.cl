// Counts the closed load cycles in strain-gauge records, into one from-to table for each group of 64 records.
//! size 16 1<<12 1<<18
//! global N
//! group 16
//! out uint (N+63)//64*1024 zero
//! out int N zero
//! in float N*200 random -256 256
//! value int 200
//! value float 256
#define LEVELS 32
#define DEPTH 72

int level_of(float strain, float offset)
{
	return clamp((int)floor((strain + offset) * 0.0625f), 0, LEVELS - 1);
}

kernel void run(global uint *tables, global int *left_open, global const float *strain, int samples, float offset)
{
	int rec = get_global_id(0), nrec = get_global_size(0);
	global uint *table = tables + (rec / 64) * LEVELS * LEVELS;
	int turn[DEPTH];
	int n = 0;

	for (int s = 0; s < samples; s++) {
		int v = level_of(strain[s * nrec + rec], offset);
		if (n > 0 && v == turn[n - 1])
			continue;
		if (n > 1 && (v > turn[n - 1]) == (turn[n - 1] > turn[n - 2]))
			turn[n - 1] = v;	/* still moving the same way */
		else if (n < DEPTH)
			turn[n++] = v;

		while (n >= 4) {
			uint inner = abs(turn[n - 2] - turn[n - 3]);
			if (inner > abs(turn[n - 1] - turn[n - 2]) || inner > abs(turn[n - 3] - turn[n - 4]))
				break;
			atomic_inc(table + turn[n - 3] * LEVELS + turn[n - 2]);
			turn[n - 3] = turn[n - 1];
			n -= 2;
		}
	}
	left_open[rec] = n;
}
