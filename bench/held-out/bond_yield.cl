// Yield to maturity and modified duration of coupon bonds of different lengths, from their prices.
//! size 1<<9 1<<14 1<<22
//! global N
//! group 128
//! out float N zero
//! out float N zero
//! in float N random 80 115
//! in float N random 0.02 0.08
//! in int N random 4 61
//! value int N
//! tolerance 1e-3
typedef struct {
  float face;
  float coupon;
  int periods;
} Bond;

void presentValue(const Bond *bond, float yield, float *value, float *slope) {
  float base = 1.0f + 0.5f * yield;
  *value = 0.0f;
  *slope = 0.0f;
  for (int k = 1; k <= bond->periods; k++) {
    float cash = bond->coupon;
    if (k == bond->periods) cash += bond->face;
    float discounted = cash * pow(base, -(float)k);
    *value += discounted;
    *slope -= 0.5f * k * discounted / base;
  }
}

__kernel void run(__global float *yields, __global float *durations, __global const float *prices,
                  __global const float *couponRates, __global const int *periods, int numBonds) {
  int i = get_global_id(0);
  if (i < numBonds) {
    Bond bond;
    bond.face = 100.0f;
    bond.coupon = 0.5f * couponRates[i] * bond.face;
    bond.periods = periods[i];

    float yield = couponRates[i], value, slope;
    int iteration = 0;
    do {
      presentValue(&bond, yield, &value, &slope);
      yield -= (value - prices[i]) / slope;
    } while (fabs(value - prices[i]) > 5e-3f && ++iteration < 20);

    yields[i] = yield;
    durations[i] = -slope / value;
  }
}
