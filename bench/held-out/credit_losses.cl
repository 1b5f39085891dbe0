// Expected loss of a loan book in each economic scenario, under a three-factor Gaussian copula.
//! size 64 1<<13 1<<19
//! global N
//! out float N zero
//! in float N*3 random -2.5 2.5
//! in float 200*6 random 0.05 0.5
//! value uint 200
//! tolerance 1e-4
typedef struct {
    float exposure;
    float recovery;
    float quality;
    float loading[3];
} Loan;

static float normal_cdf(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

static float default_probability(Loan loan, float3 economy)
{
    float3 beta = (float3)(loan.loading[0], loan.loading[1], loan.loading[2]);
    float barrier_level = -1.0f - 4.0f * loan.quality;
    return normal_cdf((barrier_level - dot(beta, economy)) * rsqrt(1.0f - dot(beta, beta)));
}

kernel void run(global float *losses, global const float *factors, global const Loan *book, uint loan_count)
{
    const size_t scenario = get_global_id(0);
    const float3 economy = vload3(scenario, factors);

    // Compensated sum, as most terms are tiny
    float sum = 0.0f, error = 0.0f;
    for (uint i = 0; i < loan_count; ++i) {
        const Loan loan = book[i];
        const float term = loan.exposure * (1.0f - loan.recovery) * default_probability(loan, economy) - error;
        const float next = sum + term;
        error = (next - sum) - term;
        sum = next;
    }
    losses[scenario] = sum;
}
