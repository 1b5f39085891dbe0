// Written by fit_coefficients.py, then formatted. This file is OpenCL C.
#pragma once

#if REAL_BITS == 32
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG10_2_HIGH 0x1.344p-2f
#define LOG10_2_LOW 0x1.3509f8p-18f
#define HALF_PI_HIGH 0x1.921fb4p+0f
#define HALF_PI_MIDDLE 0x1.4442dp-24f
#define HALF_PI_LOW 0x1.84698ap-48f
// exp(r) = 1 + r P(r), to 2^-23.4
#define EXP 0x1.fffff6p-1f, 0x1.fffdc2p-2f, 0x1.555a7ap-3f, 0x1.573b96p-5f, 0x1.0fa43p-7f
// exp2(r) = 1 + r P(r), to 2^-23.3
#define EXP2 0x1.62e42ap-1f, 0x1.ebf9bap-3f, 0x1.c6b6a2p-5f, 0x1.3ceb3cp-7f, 0x1.5bf9eap-10f
// exp10(r) = 1 + r P(r), to 2^-28.1
#define EXP10 0x1.26bb1cp+1f, 0x1.535246p+1f, 0x1.046f98p+1f, 0x1.2bddbap+0f, 0x1.156d54p-1f, 0x1.a2eec2p-3f
// expm1(r) = r + r^2 P(r), to 2^-26.1
#define EXPM1 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555718p-5f, 0x1.1227b8p-7f, 0x1.6b7182p-10f
// sinh(x) = x + x^3 P(x^2), to 2^-25.3
#define SINH 0x1.555598p-3f, 0x1.10f768p-7f, 0x1.ab3fdp-13f
// log(1 + f) = f + f^2 P(f), to 2^-25.0
#define LOG                                                                                                            \
  -0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.0004bp-2f, 0x1.98d2b2p-3f, -0x1.535a12p-3f, 0x1.3182dap-3f, -0x1.25164ep-3f,   \
      0x1.65faf6p-4f
// log2(1 + f) = f P(f), to 2^-25.0
#define LOG2                                                                                                           \
  0x1.715476p+0f, -0x1.71547p-1f, 0x1.ec736ep-2f, -0x1.715c64p-2f, 0x1.26dcecp-2f, -0x1.e96088p-3f, 0x1.b9378p-3f,     \
      -0x1.a83614p-3f, 0x1.02c13ep-3f
// log10(1 + f) = f P(f), to 2^-24.4
#define LOG10                                                                                                          \
  0x1.bcb7bp-2f, -0x1.bcb7aap-3f, 0x1.287ccap-3f, -0x1.bcc192p-4f, 0x1.62f044p-4f, -0x1.2690ap-4f, 0x1.0a76dcp-4f,     \
      -0x1.000f68p-4f, 0x1.3528b2p-5f
// 2 atanh(s/2) = s + s^3 P(s^2), to 2^-30.2
#define POW_LOG 0x1.55557ap-4f, 0x1.995edap-7f, 0x1.31dfeap-9f
// sin(r) = r + r^3 P(r^2), to 2^-27.8
#define SINE -0x1.555544p-3f, 0x1.1106bap-7f, -0x1.9915bcp-13f
// cos(r) = 1 + r^2 P(r^2), to 2^-24.4
#define COSINE -0x1.ffffacp-2f, 0x1.553d2cp-5f, -0x1.6413d6p-10f
// asin(s) = s + s^3 P(s^2), to 2^-27.6
#define ARC_SINE 0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b72p-5f, 0x1.8c415ap-6f, 0x1.5959aap-5f
// atan(q) = q + q^3 P(q^2), to 2^-25.8
#define ARC_TANGENT                                                                                                    \
  -0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a98p-3f, 0x1.b4defep-4f, -0x1.3551f4p-4f, 0x1.61f27p-5f, -0x1.0c1de8p-6f,   \
      0x1.7eb5b4p-9f
// sin(2 pi t) = t P(t^2), to 2^-23.2
#define SINE_OF_TURNS 0x1.921faap+2f, -0x1.4abb36p+5f, 0x1.466252p+6f, -0x1.3250b4p+6f, 0x1.499b52p+5f, -0x1.887cb4p+3f
// cos(2 pi t) = 1 + t^2 P(t^2), to 2^-26.2
#define COSINE_OF_TURNS -0x1.3bd3cap+4f, 0x1.03c1bap+6f, -0x1.55cep+6f, 0x1.e1664p+5f, -0x1.9fded4p+4f, 0x1.a3ce1ep+2f
#define ERFC_CENTRE 0x1p+1f
#define ERFC_LIMIT 0x1.5p+3f
// erfc(a) = exp(-a^2) P((a - centre) / (a + centre)) / (a + centre), to 2^-24.2
#define ERFC                                                                                                           \
  0x1.058672p+0f, -0x1.5fd39p-1f, 0x1.1e2d5ep-2f, -0x1.2a7a58p-5f, -0x1.60019ep-6f, 0x1.a5e9p-8f, 0x1.86b5b6p-9f,      \
      -0x1.8c20bep-11f, -0x1.e55414p-12f
#define ERF_LIMIT 0x1.fp+1f
// erf(a) = a P(a^2) / Q(a^2)
#define ERF_NUMERATOR 0x1.20dd74p+0f, 0x1.84a36ap-3f, 0x1.afb9ccp-5f, 0x1.eb44c2p-9f, 0x1.2c2e0ap-12f, 0x1.170674p-19f
#define ERF_DENOMINATOR 0x1p+0f, 0x1.00c58ap-1f, 0x1.d2718ap-4f, 0x1.e950bcp-7f, 0x1.308132p-10f, 0x1.42a364p-15f
#define TWO_OVER_PI_WORDS                                                                                              \
  0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0
#else
#define LN2_HIGH 0x1.62e42fefa38p-1
#define LN2_LOW 0x1.ef35793c7673p-45
#define LOG10_2_HIGH 0x1.34413509f78p-2
#define LOG10_2_LOW 0x1.fef311f12b358p-46
#define HALF_PI_HIGH 0x1.921fb54442d18p+0
#define HALF_PI_MIDDLE 0x1.1a62633145c06p-54
#define HALF_PI_LOW 0x1.c1cd129024e09p-107
// exp(r) = 1 + r P(r), to 2^-57.8
#define EXP                                                                                                            \
  0x1p+0, 0x1.000000000000bp-1, 0x1.5555555555514p-3, 0x1.555555555026dp-5, 0x1.11111111217a1p-7,                      \
      0x1.6c16c1853dabep-10, 0x1.a01a014b3d152p-13, 0x1.a019978a50c81p-16, 0x1.71dedd702d716p-19,                      \
      0x1.28af828cc72d1p-22, 0x1.adef6e0d3941p-26
// exp2(r) = 1 + r P(r), to 2^-57.3
#define EXP2                                                                                                           \
  0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a5p-3, 0x1.c6b08d704a129p-5, 0x1.3b2ab6fb9ff7dp-7, 0x1.5d87fe789f714p-10,       \
      0x1.4309130f2564cp-13, 0x1.ffcbfc61b164cp-17, 0x1.62bfc6e504ca5p-20, 0x1.b5252d92baf95p-24,                      \
      0x1.e61c85a5045dap-28, 0x1.e962400f1fbdbp-32
// exp10(r) = 1 + r P(r), to 2^-57.2
#define EXP10                                                                                                          \
  0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1, 0x1.0470591de2b47p+1, 0x1.2bd7609fd4d6cp+0, 0x1.1429ffd21fd66p-1,        \
      0x1.a7ed70a25c26cp-3, 0x1.16e4deeaddc1dp-4, 0x1.41165d9e3bdf4p-6, 0x1.4899e165ff6a2p-8, 0x1.2f7546572e2ep-10,    \
      0x1.f768c0882cccap-13
// expm1(r) = r + r^2 P(r), to 2^-55.5
#define EXPM1                                                                                                          \
  0x1.0000000000005p-1, 0x1.555555555553fp-3, 0x1.55555555520efp-5, 0x1.11111111177fap-7, 0x1.6c16c17f3b41fp-10,       \
      0x1.a01a017d8132bp-13, 0x1.a019a67262446p-16, 0x1.71de74709f0c9p-19, 0x1.28a2c64e52574p-22,                      \
      0x1.ae8bbddeefaf2p-26
// sinh(x) = x + x^3 P(x^2), to 2^-61.5
#define SINH                                                                                                           \
  0x1.5555555555556p-3, 0x1.111111111103fp-7, 0x1.a01a01a031b1fp-13, 0x1.71de3a40377dcp-19, 0x1.ae646b66196b8p-26,     \
      0x1.6118d5fb0bb79p-33, 0x1.b5318850a9891p-41
// 2 atanh(s) = 2s + s^3 P(s^2), to 2^-59.5
#define LOG                                                                                                            \
  0x1.5555555555592p-1, 0x1.999999997ff69p-2, 0x1.24924941dad3bp-2, 0x1.c71c521a838dbp-3, 0x1.74663b8c97d57p-3,        \
      0x1.39a20df685a63p-3, 0x1.2f023a2318e3fp-3
// 2 atanh(s/2) = s + s^3 / 12 + s^5 P(s^2), to 2^-66.3
#define POW_LOG                                                                                                        \
  0x1.9999999999b2fp-7, 0x1.2492492457f52p-9, 0x1.c71c722d3a689p-12, 0x1.745ce9f253c8cp-14, 0x1.3b1ee95fd17a1p-16,     \
      0x1.0f8026fb41daep-18, 0x1.0e407a9df104cp-20
// sin(r) = r + r^3 P(r^2), to 2^-57.9
#define SINE                                                                                                           \
  -0x1.5555555555548p-3, 0x1.111111110f75cp-7, -0x1.a01a019bf1fd8p-13, 0x1.71de355ee71c9p-19, -0x1.ae5e545db72ebp-26,  \
      0x1.5d8e3056f28afp-33
// cos(r) = 1 + r^2 P(r^2), to 2^-53.9
#define COSINE                                                                                                         \
  -0x1.fffffffffff96p-2, 0x1.555555554f068p-5, -0x1.6c16c16406fffp-10, 0x1.a019f819c98e9p-16, -0x1.27df44f5a7c27p-22,  \
      0x1.1b8b4ca552916p-29
// asin(s) = s + s^3 P(s^2), to 2^-55.9
#define ARC_SINE                                                                                                       \
  0x1.555555555539p-3, 0x1.333333336e7fp-4, 0x1.6db6db427c348p-5, 0x1.f1c72c3840962p-6, 0x1.6e89f45346ac7p-6,          \
      0x1.1c6be075ee572p-6, 0x1.c6fdd9de8e28cp-7, 0x1.8ec25b411fa72p-7, 0x1.abd4da40e2fb9p-8, 0x1.3ff0e73f2e738p-6,    \
      -0x1.09cd46f98e6bap-6, 0x1.056b6bbc0fbafp-5
// atan(q) = q + q^3 P(q^2), to 2^-55.0
#define ARC_TANGENT                                                                                                    \
  -0x1.555555555544bp-2, 0x1.999999998401cp-3, -0x1.2492491f9f572p-3, 0x1.c71c709d95554p-4, -0x1.745d02295146dp-4,     \
      0x1.3b12b29c6d85p-4, -0x1.11089aec1d8dep-4, 0x1.e17801dd2adc3p-5, -0x1.ad3268a6d6964p-5, 0x1.7ee308897c50ep-5,   \
      -0x1.4f430e97eddafp-5, 0x1.171247df7fec5p-5, -0x1.a71d3123a3575p-6, 0x1.1622b11080ff5p-6, -0x1.2ce906fb8e7d3p-7, \
      0x1.f94d62c6cc968p-9, -0x1.3112ddbcafc5dp-10, 0x1.d390840b092c9p-13, -0x1.53c21b1d4ab42p-16
#define ERFC_CENTRE 0x1p+2
#define ERFC_LIMIT 0x1.b8p+4
// erfc(a) = exp(-a^2) P((a - centre) / (a + centre)) / (a + centre), to 2^-52.2
#define ERFC                                                                                                           \
  0x1.18932bf08e155p+0, -0x1.f3fe31ecb49d7p-1, 0x1.8be202d26c606p-1, -0x1.14eacb1acf987p-1, 0x1.52cac237153e7p-2,      \
      -0x1.645fd8a505489p-3, 0x1.38dbd2c76fc92p-4, -0x1.b00c050d17773p-6, 0x1.908f4808519aep-8,                        \
      -0x1.269b8b4a9e945p-12, -0x1.dd289b392d71p-12, 0x1.72cf9591d3f89p-13, -0x1.e742ad6082a35p-19,                    \
      -0x1.3c9745ad01b98p-16, 0x1.3a39d8bcd53b3p-18, 0x1.824491e1ffa8cp-20, -0x1.bc0167ccceac2p-21,                    \
      -0x1.7b9a3011bec4ep-24, 0x1.c8d9e7afef0adp-24, 0x1.8b20f44239018p-28, -0x1.fc869d8571becp-28
#define ERF_LIMIT 0x1p+0
// erf(a) = a P(a^2), to 2^-56.0
#define ERF                                                                                                            \
  0x1.20dd750429b6dp+0, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408cfp-4, -0x1.b82ce311edfd3p-6, 0x1.565bccf7e097bp-8,      \
      -0x1.c02db0144c896p-11, 0x1.f9a2b74d41c63p-14, -0x1.f4ca1fcfb3304p-17, 0x1.b97e3f4e3a5ecp-20,                    \
      -0x1.5bfe588500a7cp-23, 0x1.d6e311c60f273p-27, -0x1.ab136970f52b5p-31
#define TWELFTH_LOW 0x1.5555555555555p-58
#define STIRLING_START 0x1.4p+3
#define HALF_LOG_TWO_PI 0x1.d67f1c864beb5p-1
#define PI_OVER_E_TO_THE_8 0x1.1445278c074f3p-10
// What Stirling's formula leaves of lgamma(1/w) = w P(w^2), to 2^-62.6
#define STIRLING                                                                                                       \
  0x1.5555555555554p-4, -0x1.6c16c16bfa56ap-9, 0x1.a01a003f36de4p-11, -0x1.3811a7843e705p-11, 0x1.b81a199bc98d4p-11,   \
      -0x1.c499f02072c7ap-10
// 1 / gamma(1 + t) = 1 + t P(t), to 2^-62.2
#define RECIPROCAL_GAMMA                                                                                               \
  0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2ep-1, -0x1.5815e8fa270cep-5, 0x1.5512320b4400ap-3, -0x1.59af103c3238dp-5,     \
      -0x1.3b4af2848df9cp-7, 0x1.d919c5268c3e7p-8, -0x1.317112c903f39p-10, -0x1.c364fc17f2a69p-13,                     \
      0x1.0c8a77551bddep-13, -0x1.51cf17dbc0de7p-16, -0x1.4fa97d1d1370fp-20, 0x1.304ad43145dc2p-20,                    \
      -0x1.b9edde40611b2p-23, 0x1.4e205275e4fabp-28, 0x1.66a3735af44eep-28
#define TWO_OVER_PI_WORDS                                                                                              \
  0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,                  \
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,              \
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,              \
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab
#endif
