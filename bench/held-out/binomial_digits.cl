// Works out binomial coefficients exactly in up to 512 bits, and writes each as groups of nine decimal digits.
//! size 4 1<<12 1<<18
//! global N
//! out uint N*18 zero
//! in uint N random 200 500
//! in uint N random 20 200
#define WORDS 17
#define GROUPS 18

typedef struct {
    uint word[WORDS];
    int used;
} Natural;

void scale(Natural *x, uint factor)
{
    ulong carry = 0;
    for (int i = 0; i < x->used; i++) {
        carry += (ulong)x->word[i] * factor;
        x->word[i] = (uint)carry;
        carry >>= 32;
    }
    if (carry != 0)
        x->word[x->used++] = (uint)carry;
}

uint shrink(Natural *x, uint divisor)
{
    uint rest = 0;
    for (int i = x->used - 1; i >= 0; i--) {
        ulong both = upsample(rest, x->word[i]);
        x->word[i] = (uint)(both / divisor);
        rest = (uint)(both % divisor);
    }
    if (x->used > 0 && x->word[x->used - 1] == 0)
        x->used--;
    return rest;
}

kernel void run(global uint *digits, global const uint *pool, global const uint *picks)
{
    const size_t job = get_global_id(0);
    const uint n = pool[job], k = min(picks[job], n - picks[job]);
    Natural ways = { {1}, 1 };
    for (uint j = 1; j <= k; j++) {
        scale(&ways, n - k + j);
        shrink(&ways, j);
    }
    for (int g = GROUPS - 1; g >= 0; g--)
        digits[job * GROUPS + g] = shrink(&ways, 1000000000u);
}
