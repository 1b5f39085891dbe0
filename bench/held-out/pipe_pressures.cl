// One damped Newton sweep for the heads of a water network: each junction balances its pipes' flows against demand.
//! size 10000 600000 20000000
//! global (N+127)//128*128
//! out float N zero
//! in float N random 20 80
//! in int N+1 ramp 4 4
//! in int 4*N+4 random 0 N
//! in float 4*N+4 random 0.5 3
//! in float N random 0 2
//! in uchar N random 0 200
//! value float 0.6
//! value int N
//! tolerance 1e-5
#define RESERVOIR 0

kernel void run(global float *restrict head_new, global const float *restrict head, global const int *restrict first,
                global const int *restrict other_end, global const float *restrict conductance,
                global const float *restrict demand, global const uchar *restrict kind, float damping, int n) {
  int j = get_global_id(0);
  if (j < n) {
    float h = head[j];
    if (kind[j] != RESERVOIR) {
      float imbalance = -demand[j], slope = 0.0f;
      for (int e = first[j]; e < first[j + 1]; ++e) {
        float drop = head[other_end[e]] - h;
        float g = conductance[e] / sqrt(fabs(drop) + 0.01f);
        imbalance += g * drop;
        slope += 0.5f * g;
      }
      if (slope > 0.0f) h += damping * imbalance / slope;
    }
    head_new[j] = h;
  }
}
