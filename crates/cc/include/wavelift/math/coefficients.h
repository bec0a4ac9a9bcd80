// Generated: python3 tools/fit.py > include/wavelift/math/coefficients.h
#pragma once

#include "pair.h"

namespace __wavelift {

constexpr Constant<double> half_pi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
constexpr Constant<float> half_pi_f{0x1.921fb6p+0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f};
constexpr Constant<double> log_of_2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111};
constexpr Constant<float> log_of_2_f{0x1.62e43p-1f, -0x1.05c61p-29f, -0x1.950d88p-54f};
constexpr Constant<double> log_of_10{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53, -0x1.9ebae3ae0260cp-107};
constexpr Constant<float> log_of_10_f{0x1.26bb1cp+1f, -0x1.12aabap-25f, -0x1.3e915ap-50f};
constexpr Constant<double> log2_of_e{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56, -0x1.60bb8a5442ab9p-110};
constexpr Constant<float> log2_of_e_f{0x1.715476p+0f, 0x1.4ae0cp-26f, -0x1.e8883p-52f};
constexpr Constant<double> log10_of_e{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57, 0x1.ee191f71a3012p-112};
constexpr Constant<float> log10_of_e_f{0x1.bcb7b2p-2f, -0x1.5b235ep-27f, -0x1.cd5954p-54f};
constexpr Constant<double> two_thirds{0x1.5555555555555p-1, 0x1.5555555555555p-55, 0x1.5555555555555p-109};
constexpr Constant<float> two_thirds_f{0x1.555556p-1f, -0x1.555556p-26f, 0x1.555556p-51f};
constexpr Constant<double> root_of_half{0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55, 0x1.57d3e3adec175p-109};
constexpr Constant<float> root_of_half_f{0x1.6a09e6p-1f, 0x1.9fcef4p-27f, -0x1.b7ba68p-52f};
constexpr Constant<double> two_over_root_pi{0x1.20dd750429b6dp+0, 0x1.1ae3a914fed8p-56, -0x1.3cbbebf65f145p-111};
constexpr Constant<float> two_over_root_pi_f{0x1.20dd76p+0f, -0x1.f7ac92p-25f, -0x1.7728e2p-51f};
constexpr Constant<double> log_root_two_pi{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55, -0x1.b7f70c13dc1ccp-110};
constexpr Constant<float> log_root_two_pi_f{0x1.d67f1cp-1f, 0x1.0c97d6p-26f, 0x1.29a4a6p-51f};

// The bits of 2 / pi, after a word of zeros.
WAVELIFT_BOTH unsigned long two_over_pi(int word) {
  static constexpr unsigned long words[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
      0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
      0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
      0xf0cfbc209af4361d};
  return words[word];
}

// (exp(x) - 1 - x - x^2 / 2) / x^3, for x from -0.35 to 0.35.
WAVELIFT_BOTH float exp_tail(float x) {
  return polynomial(x,
      0x1.555556p-3f, 0x1.555516p-5f, 0x1.1110f6p-7f, 0x1.6d15f8p-10f, 0x1.a0fccep-13f);
}

// 2 (atanh(s) - s - s^3 / 3) / s^5 where x = s^2, for x from 0 to 0.0295.
WAVELIFT_BOTH float atanh_tail(float x) {
  return polynomial(x,
      0x1.9999a4p-2f, 0x1.247a16p-2f, 0x1.d81032p-3f);
}

// (sin(r) - r) / r^3 where x = r^2, for x from 0 to 0.63.
WAVELIFT_BOTH float sine_tail(float x) {
  return polynomial(x,
      -0x1.555556p-3f, 0x1.11110ep-7f, -0x1.a01362p-13f, 0x1.6da7a4p-19f);
}

// (cos(r) - 1 + r^2 / 2) / r^4 where x = r^2, for x from 0 to 0.63.
WAVELIFT_BOTH float cosine_tail(float x) {
  return polynomial(x,
      0x1.555554p-5f, -0x1.6c12a8p-10f, 0x1.9bc182p-16f);
}

// (exp(x) - 1 - x - x^2 / 2) / x^3, for x from -0.35 to 0.35.
WAVELIFT_BOTH double exp_tail(double x) {
  return polynomial(x,
      0x1.5555555555555p-3, 0x1.5555555555556p-5, 0x1.1111111111111p-7, 0x1.6c16c16c16214p-10,
      0x1.a01a01a019ac3p-13, 0x1.a01a01a74077ap-16, 0x1.71de3a593c8b9p-19, 0x1.27e4da1e12fb1p-22,
      0x1.ae6432edf6fafp-26, 0x1.1f75a3caadff5p-29, 0x1.61b58491cefd7p-33);
}

// 2 (atanh(s) - s - s^3 / 3) / s^5 where x = s^2, for x from 0 to 0.0295.
WAVELIFT_BOTH double atanh_tail(double x) {
  return polynomial(x,
      0x1.999999999999ap-2, 0x1.2492492492491p-2, 0x1.c71c71c71cffap-3, 0x1.745d174510f8dp-3,
      0x1.3b13b1bdcfb31p-3, 0x1.1110df430665dp-3, 0x1.e1f81e418e626p-4, 0x1.ac476873b326p-4,
      0x1.b8f089728de3fp-4);
}

// (sin(r) - r) / r^3 where x = r^2, for x from 0 to 0.63.
WAVELIFT_BOTH double sine_tail(double x) {
  return polynomial(x,
      -0x1.5555555555555p-3, 0x1.111111111111p-7, -0x1.a01a01a019874p-13, 0x1.71de3a54490a5p-19,
      -0x1.ae6453ea500e6p-26, 0x1.61215f52027bp-33, -0x1.ab05530bed06ep-41);
}

// (cos(r) - 1 + r^2 / 2) / r^4 where x = r^2, for x from 0 to 0.63.
WAVELIFT_BOTH double cosine_tail(double x) {
  return polynomial(x,
      0x1.5555555555555p-5, -0x1.6c16c16c16c16p-10, 0x1.a01a01a019cb3p-16, -0x1.27e4fb77085d7p-22,
      0x1.1eed8dd998e14p-29, -0x1.93949dd42b20fp-37, 0x1.ab67e5186a139p-45);
}

// (atan(t) - t) / t^3 where x = t^2, for x from 0 to 0.172.
WAVELIFT_BOTH double atan_tail(double x) {
  return polynomial(x,
      -0x1.5555555555555p-2, 0x1.9999999999951p-3, -0x1.249249248d62ap-3, 0x1.c71c71c2ef41p-4,
      -0x1.745d1659c9786p-4, 0x1.3b13926199e87p-4, -0x1.110e7f9c6bb2p-4, 0x1.e199521d374b4p-5,
      -0x1.ac7503593467p-5, 0x1.74c47b992a676p-5, -0x1.1af29eef58276p-5, 0x1.0a434c367494ap-6);
}

// erf(t) / t - 1 where x = t^2, for x from 0 to 1.
WAVELIFT_BOTH double erf_tail(double x) {
  return polynomial(x,
      0x1.06eba8214db69p-3, -0x1.812746b0379e6p-2, 0x1.ce2f21a042b3p-4, -0x1.b82ce31284ep-6,
      0x1.565bcd0dbaa38p-8, -0x1.c02db3dac435fp-11, 0x1.f9a321d5b8e1ep-14, -0x1.f4d1e3183f7aep-17,
      0x1.b9df224ca4b97p-20, -0x1.5f1ecb6f0764cp-23, 0x1.f7b4bf3b13964p-27, -0x1.389d4f2641625p-30,
      0x1.05ffd737fb32ep-34);
}

// (1 + 2 t) erfcx(t) - 1 where x = (t - 4) / (t + 4), for x from -1 to 1.
WAVELIFT_BOTH double erfcx_tail(double x) {
  return polynomial(x,
      0x1.dd2c8b74febf6p-3, -0x1.1df1ad154a28ep-3, 0x1.f7f5df66fd6bap-7, 0x1.16ecefcfa5383p-4,
      -0x1.9ddb23c3e89f3p-4, 0x1.7fee004e1295bp-4, -0x1.0fb06dfe52605p-4, 0x1.3079edf67777bp-5,
      -0x1.096238838fb04p-6, 0x1.49c6728a1a0fp-8, -0x1.8d4a9b0690e08p-11, -0x1.a1df289a58f28p-13,
      0x1.3be04c486a75ep-13, -0x1.9958e21c32f5cp-16, -0x1.78862b6b1e3abp-17, 0x1.7f2545048fbf3p-18,
      0x1.398374178fe8cp-22, -0x1.baf5e74545cc2p-21, 0x1.4cb0ece36623dp-24, 0x1.d98825ca9deb5p-24,
      -0x1.611fc8f45b51p-26, -0x1.fcc3a5268653fp-27, 0x1.b34e17ed4ff9fp-29, 0x1.f5d7df6dfda9p-30,
      -0x1.24000f0a15ee9p-32, -0x1.3ab58f87cfb03p-33);
}

// lgamma(1 + x) / x, for x from -0.125 to 0.125.
WAVELIFT_BOTH double lgamma_near_1(double x) {
  return polynomial(x,
      -0x1.2788cfc6fb619p-1, 0x1.a51a6625307d3p-1, -0x1.9a4d55beab2d7p-2, 0x1.151322ac7d5fap-2,
      -0x1.a8b9c17aa5cf2p-3, 0x1.5b40cb10d3195p-3, -0x1.2703a1dda5804p-3, 0x1.010b35c31ce7ep-3,
      -0x1.c8066eb031248p-4, 0x1.9a0303ac0789cp-4, -0x1.748d425921b7ap-4, 0x1.550cff2e2dd78p-4,
      -0x1.3ac53f2bd21afp-4, 0x1.3411f763d44ffp-4, -0x1.1fa5ecae7f057p-4);
}

// lgamma(2 + x) / x, for x from -0.125 to 0.125.
WAVELIFT_BOTH double lgamma_near_2(double x) {
  return polynomial(x,
      0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa6p-2, -0x1.13e001a557607p-4, 0x1.51322ac7d8483p-6,
      -0x1.e404fc218f5f1p-8, 0x1.7add6eadb6f2fp-9, -0x1.38ac5c2bf90d9p-10, 0x1.0b36af85554c1p-11,
      -0x1.d3fd4c7525bdap-13, 0x1.a127b54c0b9b7p-14, -0x1.78de5ff051a5cp-15, 0x1.58081da3f07cap-16,
      -0x1.3cb73b4eaab32p-17, 0x1.2960aae34c94p-18, -0x1.154286b500df1p-19);
}

// t (lgamma(t) - (t - 1 / 2) log(t) + t - log(2 pi) / 2) where x = 1 / t^2, for x from 0 to 0.0101.
WAVELIFT_BOTH double stirling_tail(double x) {
  return polynomial(x,
      0x1.5555555555555p-4, -0x1.6c16c16c16c0ap-9, 0x1.a01a019fffa0ap-11, -0x1.381380e5fe9d7p-11,
      0x1.b95164c90e394p-11, -0x1.f676480bf1c19p-10, 0x1.9de6805b89f6fp-8, -0x1.8003f37c6b59p-6);
}

} // namespace __wavelift
