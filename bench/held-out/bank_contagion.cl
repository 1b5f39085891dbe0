// One round of clearing debts between firms: each collects what its debtors can pay, then works out its own share.
//! size 128 150000 4500000
//! global N
//! out float N zero
//! out float N zero
//! in int N+1 ramp 10 10
//! in int 10*N+10 random 0 N
//! in float 10*N+10 random 1 20
//! in float N random 0.4 1
//! in float N random 0 60
//! in float N random 60 160
//! tolerance 1e-5
__kernel void run(__global float *restrict paid_next, __global float *restrict largest_loss,
                  __global const int *restrict indptr, __global const int *restrict debtor,
                  __global const float *restrict claim, __global const float *restrict paid,
                  __global const float *restrict cash, __global const float *restrict owed)
{
    const int firm = get_global_id(0);
    float assets = cash[firm];
    float worst = 0.f;

    for (int e = indptr[firm]; e < indptr[firm + 1]; ++e) {
        const int other = debtor[e];
        if (other == firm) continue;
        const float received = claim[e] * paid[other];
        assets += received;
        worst = fmax(worst, claim[e] - received);
    }

    // A tenth of any shortfall is lost again in legal costs.
    const float shortfall = fdim(owed[firm], assets);
    paid_next[firm] = clamp(1.f - 1.1f * shortfall / owed[firm], 0.f, 1.f);
    largest_loss[firm] = worst;
}
