// Replays each client's requests through a token bucket, with a ban that doubles after repeated refusals.
//! size 16 4096 4096*40
//! global N
//! out uchar 400*N zero
//! out uint N zero
//! in uint 400*N random 0 250
//! in uchar 400*N random 1 9
//! in uint N random 20 60
//! value uint 400
//! value uint 30000
enum verdict { SERVED, REFUSED, BANNED };

struct bucket {
	uint millitokens;
	uint strikes;
	uint ban_left;
	uint next_ban;
};

static enum verdict admit(struct bucket *b, uint elapsed, uint cost, uint rate, uint burst)
{
	b->millitokens = min(b->millitokens + elapsed * rate, burst);
	b->ban_left = sub_sat(b->ban_left, elapsed);
	if (b->ban_left)
		return BANNED;
	if (b->millitokens >= cost) {
		b->millitokens -= cost;
		b->strikes = 0;
		return SERVED;
	}
	if (++b->strikes == 3) {
		b->ban_left = b->next_ban;
		b->next_ban = min(2 * b->next_ban, 4000u);
		b->strikes = 0;
	}
	return REFUSED;
}

kernel void run(global uchar *verdicts, global uint *served, global const uint *gap_ms, global const uchar *cost,
		global const uint *rate, uint requests, uint burst)
{
	size_t client = get_global_id(0);
	struct bucket b = { .millitokens = burst, .next_ban = 125 };
	uint total = 0;

	for (uint i = 0; i < requests; i++) {
		size_t at = client * requests + i;
		enum verdict v = admit(&b, gap_ms[at], cost[at] * 1000u, rate[client], burst);

		verdicts[at] = v;
		if (v == SERVED)
			total += cost[at];
	}
	served[client] = total;
}
