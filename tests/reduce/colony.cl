// A step of a toy simulation, for `runnel reduce` to shrink. All of it is live, and it has no undefined behaviour.
#define GROUP 64
#define GENES 8
#define NEIGHBOURS 6
#define SWAP(a, b) do { uint swapped = a; a = b; b = swapped; } while (0)
#define QUARTER(a, b, c, d) \
    a += b; d ^= a; d = (d << 16) | (d >> 16); \
    c += d; b ^= c; b = (b << 12) | (b >> 20)

typedef uint gene;
typedef enum { RESTING, FORAGING, RETURNING, FLEEING } mood;

typedef struct {
    float2 place;
    float2 speed;
    float mass;
} body;

typedef struct {
    body shape;
    gene genome[GENES];
    mood state;
    int energy;
    uchar4 colour;
} creature;

constant uint primes[GENES] = {2654435761u, 2246822519u, 3266489917u, 668265263u,
                               374761393u, 2870177450u, 1540483477u, 3432918353u};
constant int2 offsets[NEIGHBOURS] = {(int2)(1, 0), (int2)(-1, 0), (int2)(0, 1),
                                     (int2)(0, -1), (int2)(1, 1), (int2)(-1, -1)};
constant float gravity = 0.125f;

static inline uint avalanche(uint h)
{
    h ^= h >> 15;
    h *= primes[1];
    h ^= h >> 13;
    h *= primes[2];
    return h ^ (h >> 16);
}

uint next_random(uint *state)
{
    uint x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    *state = x;
    return x;
}

float unit_random(uint *state)
{
    return (next_random(state) >> 22) * (1.0f / 1024.0f);
}

uint checksum(uint crc, uint word)
{
    crc ^= word;
    for (int bit = 0; bit < 8; bit++) {
        uint mask = 0u - (crc & 1u);
        crc = (crc >> 1) ^ (0xedb88320u & mask);
    }
    return crc;
}

void stir(gene *genome)
{
    for (int round = 0; round < 2; round++) {
        QUARTER(genome[0], genome[2], genome[4], genome[6]);
        QUARTER(genome[1], genome[3], genome[5], genome[7]);
        SWAP(genome[1], genome[6]);
    }
}

void sort_genes(gene *genome)
{
    for (int i = 1; i < GENES; i++) {
        gene moving = genome[i];
        int j = i - 1;
        while (j >= 0 && genome[j] > moving) {
            genome[j + 1] = genome[j];
            j--;
        }
        genome[j + 1] = moving;
    }
}

int find_gene(const gene *genome, gene wanted)
{
    int low = 0, high = GENES;
    while (low < high) {
        int middle = (low + high) / 2;
        if (genome[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gene mutate(gene parent, uint *state)
{
    uint roll = next_random(state);
    gene child = parent;
    if ((roll & 3) == 0)
        child ^= 1u << (roll >> 27);
    child = rotate(child, roll >> 27);
    return child + popcount(parent);
}

uint terrain(int2 cell)
{
    uint2 wrapped = as_uint2(cell) & 255u;
    return avalanche(wrapped.x * primes[3] + wrapped.y * primes[4]);
}

int food_nearby(int2 cell)
{
    int food = 0;
    for (int n = 0; n < NEIGHBOURS; n++) {
        uint ground = terrain(cell + offsets[n]);
        if ((ground & 7) < 2)
            continue;
        food += (ground >> 8) & 15;
        if (food > 60)
            break;
    }
    return food;
}

mood decide(mood state, int energy, int food, uint fear)
{
    switch (state) {
    case RESTING:
        if (energy < 40)
            return FORAGING;
        break;
    case FORAGING:
        if (fear > 200)
            return FLEEING;
        if (food > 30)
            return RETURNING;
        break;
    case RETURNING:
        return energy > 80 ? RESTING : FORAGING;
    default:
        if (fear < 100)
            return RESTING;
    }
    return state;
}

void bounce(body *b)
{
    if (b->place.x < 0.0f || b->place.x > 64.0f)
        b->speed.x = -b->speed.x;
    if (b->place.y < 0.0f) {
        b->speed.y = -b->speed.y * 0.5f;
        b->place.y = -b->place.y;
    }
}

void fly(body *b, float2 push, int steps)
{
    for (int step = 0; step < steps; step++) {
        b->speed += push * b->mass;
        b->speed.y -= gravity;
        b->speed = clamp(b->speed, -4.0f, 4.0f);
        b->place += b->speed * 0.25f;
        bounce(b);
    }
}

uchar4 blend(uchar4 under, uchar4 over, uint alpha)
{
    uint4 a = convert_uint4(under) * (255u - alpha);
    uint4 b = convert_uint4(over) * alpha;
    return convert_uchar4_sat((a + b + 127u) / 255u);
}

uchar4 paint(const creature *c)
{
    uchar4 base = as_uchar4(c->genome[0]);
    uchar4 tint = as_uchar4(c->genome[GENES - 1]).wzyx;
    uchar4 mixed = blend(base, tint, (uint)c->energy & 255u);
    if (c->state == FLEEING)
        mixed.x = add_sat(mixed.x, (uchar)90);
    return mixed;
}

float warmth(const body *b, float sun)
{
    float height = fmin(fabs(b->place.y), 64.0f) / 64.0f;
    float shade = smoothstep(0.25f, 0.75f, height);
    float heat = mix(sun, 2.0f * sun + 8.0f, shade);
    return sqrt(heat + dot(b->speed, b->speed));
}

uint greatest_divisor(uint a, uint b)
{
    while (b) {
        uint rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

uint power_mod(uint base, uint exponent, uint modulus)
{
    ulong result = 1, square = base % modulus;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = result * square % modulus;
        square = square * square % modulus;
    }
    return (uint)result;
}

uint interleave(uint x, uint y)
{
    uint2 v = (uint2)(x, y) & 0xffffu;
    v = (v | v << 8) & 0x00ff00ffu;
    v = (v | v << 4) & 0x0f0f0f0fu;
    v = (v | v << 2) & 0x33333333u;
    v = (v | v << 1) & 0x55555555u;
    return v.x | v.y << 1;
}

void hatch(creature *c, uint *state)
{
    for (int g = 0; g < GENES; g++)
        c->genome[g] = avalanche(next_random(state) + primes[g]);
    c->shape.place.x = 64.0f * unit_random(state);
    c->shape.place.y = 32.0f * unit_random(state);
    c->shape.speed = (float2)(0.5f, -0.25f);
    c->shape.mass = 0.5f + (c->genome[0] & 3) * 0.25f;
    c->state = (mood)(c->genome[1] & 3);
    c->energy = 20 + (c->genome[2] & 63);
    c->colour = (uchar4)(0);
}

uint group_total(local uint *scratch, uint mine)
{
    uint me = get_local_id(0);
    scratch[me] = mine;
    for (uint stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < stride)
            scratch[me] += scratch[me + stride];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}

kernel void run(global uint *out, global const float *in, int launch)
{
    local uint scratch[GROUP];
    local uint mates[GROUP];
    const uint id = get_global_id(0), me = get_local_id(0);
    uint state = avalanche(id * primes[0] + launch) | 1u;
    uint crc = 0xffffffffu;

    creature self;
    hatch(&self, &state);
    stir(self.genome);

    mates[me] = self.genome[3];
    barrier(CLK_LOCAL_MEM_FENCE);
    self.genome[3] ^= mates[(me + 1) % GROUP] >> 4;
    self.genome[5] = mutate(self.genome[5], &state);
    sort_genes(self.genome);

    int2 cell = (int2)(id & 31, id >> 5);
    for (int day = 0; day < 3; day++) {
        int food = food_nearby(cell);
        uint fear = next_random(&state) & 255;
        self.state = decide(self.state, self.energy, food, fear);
        if (self.state == FORAGING) {
            self.energy += food / 2;
            cell += offsets[fear % NEIGHBOURS];
        } else if (self.state == FLEEING) {
            self.energy -= 5;
            cell -= offsets[food % NEIGHBOURS] * 2;
        } else {
            self.energy--;
        }
        crc = checksum(crc, self.state * 1000u + food);
    }

    float2 push = convert_float2(cell & 3) * 0.125f - 0.25f;
    fly(&self.shape, push, 4 + (self.energy & 3));
    self.colour = paint(&self);

    uint rank = find_gene(self.genome, primes[id % GENES]);
    uint kin = greatest_divisor(self.genome[2] >> 20, self.genome[6] >> 22);
    uint badge = power_mod(self.genome[4], 17 + rank, 65521u);
    for (int g = 0; g < GENES; g++)
        crc = checksum(crc, self.genome[g]);
    uint total = group_total(scratch, self.energy & 255);

    global uint *record = out + 8 * id;
    record[0] = crc;
    record[1] = interleave(cell.x, cell.y);
    record[2] = as_uint(self.colour);
    record[3] = rank << 24 | kin;
    record[4] = badge;
    record[5] = total;
    record[6] = convert_uint_sat(self.shape.place.x * 4.0f);
    record[7] = convert_uint_sat(warmth(&self.shape, in[id]) * 16.0f);
}
