// Solves the carbonate balance of seawater samples by Newton's method in double precision, for the pH and the carbonate ion content.
//! size 32 1<<16 1<<22
//! global N
//! out double N zero
//! out double N zero
//! in double N random 272 303
//! in double N random 30 38
//! in double N random 0.0019 0.0022
//! in double N random 0.00225 0.00245
//! tolerance 1e-9
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Moves an equilibrium constant from 25 C and salinity 35 to the sample's conditions.
double equilibrium(double pk25, double heat, double salt_slope, double T, double S)
{
   return exp10(-pk25 + salt_slope * (sqrt(S) - sqrt(35.0))) * exp(-heat * (1.0 / T - 1.0 / 298.15));
}

__kernel void run(__global double *pH, __global double *carbonate, __global const double *temperature,
                  __global const double *salinity, __global const double *carbon, __global const double *alkalinity)
{
   const int i = get_global_id(0);
   const double T = temperature[i], S = salinity[i], dic = carbon[i];
   const double k1 = equilibrium(5.85, 1900.0, 0.04, T, S);
   const double k2 = equilibrium(8.96, 3200.0, 0.13, T, S);
   const double kb = equilibrium(8.60, 2500.0, 0.06, T, S);
   const double kw = equilibrium(13.22, 7900.0, 0.06, T, S);
   const double boron = 1.19e-5 * S;

   double h = 1.0e-8;
   for (int pass = 0; pass < 40; pass++) {
      const double den = h * (h + k1) + k1 * k2;
      const double num = k1 * (h + 2.0 * k2);
      const double excess = dic * num / den + boron * kb / (kb + h) + kw / h - h - alkalinity[i];
      const double slope = dic * (k1 * den - num * (2.0 * h + k1)) / (den * den)
                         - boron * kb / ((kb + h) * (kb + h)) - kw / (h * h) - 1.0;
      const double move = excess / slope;
      h = fmax(h - move, 0.25 * h);
      if (fabs(move) < 1.0e-11 * h) break;
   }
   pH[i] = -log10(h);
   carbonate[i] = dic * k1 * k2 / (h * (h + k1) + k1 * k2);
}
