// Exponentials, logarithms, powers and the hyperbolic functions.
#pragma once

#include "coefficients.h"

namespace __wavelift {

// The number (1 + excess) * 2^exponent.
struct Power {
  Pair excess;
  int exponent;
  __host__ __device__ double times(Pair factor, int shift = 0) const {
    return scaled(((excess + 1.0) * factor).rounded(), exponent + shift);
  }
  __host__ __device__ double rounded(int shift = 0) const { return scaled((excess + 1.0).high, exponent + shift); }
};

// Beyond these bounds, and for a NaN, the result is far out of a double's range.
WAVELIFT_BOTH Power exponential(Pair x) {
  x = choose(magnitude(x.high) < 1000, x, with_sign(1000, x.high));
  double turns = __builtin_rint(x.high * log2_of_e.high);
  Pair rest = exact_sum(fused(-turns, log_of_2.high, x.high), fused(-turns, log_of_2.middle, x.low));
  double r = rest.high;
  Pair half_square = exact_product(r, r / 2), head = ordered_sum(r, half_square.high);
  double small = head.low + half_square.low + fused(rest.low, r, rest.low);
  return {ordered_sum(head.high, fused(r * r * r, exp_tail(r), small)), int(turns)};
}

// exp(x) - 1, for x within about 700 of zero.
WAVELIFT_BOTH Pair exponential_less_one(double x) {
  Power power = exponential(x);
  return scaled(power.excess, power.exponent) + exact_sum(scaled(1.0, power.exponent), -1);
}

// Splits a positive number into 2^exponent and a factor between the roots of 1/2 and 2.
WAVELIFT_BOTH double split_near_one(double x, int &exponent) {
  bool is_tiny = x < 0x1p-1022;
  unsigned long bits = same_bits<unsigned long>(is_tiny ? x * 0x1p54 : x);
  long shift = long(bits - same_bits<unsigned long>(+root_of_half.high)) >> 52;
  exponent = int(shift) - (is_tiny ? 54 : 0);
  return same_bits<double>(bits - ((unsigned long)shift << 52));
}

// log(m) is 2 atanh(s), where s = (m - 1) / (m + 1). Good to about 64 bits, for positive finite x.
WAVELIFT_BOTH Pair logarithm(double x) {
  int exponent;
  double m = split_near_one(x, exponent);
  Pair s = Pair(m - 1) / exact_sum(m, 1), square = s * s;
  Pair tail = square * s * (Pair(two_thirds) + square.high * atanh_tail(square.high));
  return Pair(log_of_2) * double(exponent) + (Pair(2 * s.high, 2 * s.low) + tail);
}
WAVELIFT_BOTH Pair logarithm(Pair x) { return logarithm(x.high) + x.low / x.high; }
// log(1 + x). Near zero, the sum's low part would be too large a share of the result.
WAVELIFT_BOTH Pair logarithm_past_one(Pair x) {
  return choose(magnitude(x.high) < 0x1p-30, x + x.high * x.high * (x.high / 3 - 0.5), logarithm(x + 1.0));
}

// `result`, unless the logarithm of x is special.
template <class T> WAVELIFT_BOTH T where_logarithm_exists(T x, T result) {
  return x > 0 ? (x < T(infinity) ? result : x) : x == 0 ? T(-infinity) : T(not_a_number);
}

WAVELIFT_BOTH double exp(double x) { return x == x ? exponential(x).rounded() : x; }
WAVELIFT_BOTH double exp2(double x) { return x == x ? exponential(Pair(log_of_2) * x).rounded() : x; }
WAVELIFT_BOTH double exp10(double x) { return x == x ? exponential(Pair(log_of_10) * x).rounded() : x; }
WAVELIFT_BOTH double expm1(double x) {
  return x > 700 ? exp(x) : magnitude(x) > 0 ? exponential_less_one(within(x, -50.0, 700.0)).high : x;
}

WAVELIFT_BOTH double log(double x) { return where_logarithm_exists(x, logarithm(x).high); }
WAVELIFT_BOTH double log2(double x) { return where_logarithm_exists(x, (logarithm(x) * log2_of_e).rounded()); }
WAVELIFT_BOTH double log10(double x) { return where_logarithm_exists(x, (logarithm(x) * log10_of_e).rounded()); }
WAVELIFT_BOTH double log1p(double x) { return x == 0 ? x : where_logarithm_exists(1 + x, logarithm_past_one(x).high); }

// x to the y, given `ordinary`: the power of x's magnitude where that is positive and finite.
template <class T> WAVELIFT_BOTH T with_special_powers(T x, T y, T ordinary) {
  T size = x < 0 ? -x : x;
  bool is_whole = __builtin_elementwise_trunc(y) == y;
  bool is_odd = is_whole & (__builtin_elementwise_trunc(y / 2) != y / 2);
  bool is_extreme = (size == 0) | (size == T(infinity));
  T result = is_extreme ? ((size == 0) == (y < 0) ? T(infinity) : 0) : size == 1 ? 1 : ordinary;
  result = is_odd ? __builtin_elementwise_copysign(result, x) : result;
  bool is_invalid = (x != x) | (y != y) | ((x < 0) & !is_whole & !is_extreme);
  return x == 1 || y == 0 ? 1 : is_invalid ? T(not_a_number) : result;
}

WAVELIFT_BOTH double pow(double x, double y) {
  return with_special_powers(x, y, exponential(logarithm(magnitude(x)) * y).rounded());
}

WAVELIFT_BOTH Power cube_root(double x, double sign) {
  return exponential(logarithm(magnitude(x)) * two_thirds * (sign / 2));
}
WAVELIFT_BOTH double cbrt(double x) {
  return magnitude(x) > 0 && magnitude(x) < infinity ? with_sign(cube_root(x, 1).rounded(), x) : x;
}
WAVELIFT_BOTH double rcbrt(double x) {
  return magnitude(x) > 0 && magnitude(x) < infinity ? with_sign(cube_root(x, -1).rounded(), x) : 1 / x;
}

// (exp(x) + sign * exp(-x)) / 2, for x that is not negative.
WAVELIFT_BOTH double hyperbolic(double x, double sign) {
  Power power = exponential(x);
  Pair rising = power.excess + 1.0;
  Pair falling = scaled(Pair(sign) / rising, -2 * within(power.exponent, 0, 100));
  return scaled((rising + falling).high, power.exponent - 1);
}
WAVELIFT_BOTH double sinh(double x) { return magnitude(x) > 0x1p-27 ? with_sign(hyperbolic(magnitude(x), -1), x) : x; }
WAVELIFT_BOTH double cosh(double x) { return x == x ? hyperbolic(magnitude(x), 1) : x; }
WAVELIFT_BOTH double tanh(double x) {
  Pair rise = exponential_less_one(within(2 * magnitude(x), 0.0, 50.0));
  return magnitude(x) > 0x1p-27 ? with_sign((rise / (rise + 2.0)).rounded(), x) : x;
}

// log(x + sqrt(x^2 + offset)).
WAVELIFT_BOTH double inverse_hyperbolic(double x, double offset) {
  bool is_large = x > 0x1p30;
  Pair sum = choose(is_large, x, root(exact_product(x, x) + offset) + x);
  return x < infinity ? (logarithm(sum) + choose(is_large, log_of_2, 0.0)).high : x;
}
WAVELIFT_BOTH double asinh(double x) {
  return magnitude(x) > 0x1p-27 ? with_sign(inverse_hyperbolic(magnitude(x), 1), x) : x;
}
WAVELIFT_BOTH double acosh(double x) { return x >= 1 ? inverse_hyperbolic(x, -1) : not_a_number; }
WAVELIFT_BOTH double atanh(double x) {
  double size = magnitude(x), result = logarithm_past_one(Pair(2 * size) / exact_sum(1, -size)).high / 2;
  return with_sign(size < 1 ? result : size == 1 ? infinity : not_a_number, x);
}

// In floats, the common functions have shorter ways of their own.

// exp(rest) * 2^turns.
WAVELIFT_BOTH float exponential(float rest, float turns) {
  float excess = fused(rest * rest, fused(rest, exp_tail(rest), 0.5f), rest);
  return scaled(1 + excess, int(turns));
}

WAVELIFT_BOTH float expf(float x) {
  float bounded = within(x, -110.0f, 110.0f), turns = __builtin_rintf(bounded * log2_of_e_f.high);
  float rest = fused(-turns, log_of_2_f.middle, fused(-turns, log_of_2_f.high, bounded));
  return x == x ? exponential(rest, turns) : x;
}
WAVELIFT_BOTH float exp2f(float x) {
  float bounded = within(x, -160.0f, 160.0f), turns = __builtin_rintf(bounded);
  return x == x ? exponential((bounded - turns) * log_of_2_f.high, turns) : x;
}

WAVELIFT_BOTH float logf(float x) {
  bool is_tiny = x < 0x1p-126f;
  unsigned bits = same_bits<unsigned>(is_tiny ? x * 0x1p24f : x);
  int shift = int(bits - same_bits<unsigned>(+root_of_half_f.high)) >> 23;
  float f = same_bits<float>(bits - (unsigned(shift) << 23)) - 1, exponent = shift - (is_tiny ? 24 : 0);
  // 2 s is f - s f, so the exact f carries most of the result.
  float s = f / (2 + f), square = s * s;
  float tail = fused(square, fused(square, atanh_tail(square), two_thirds_f.high), -f);
  float small = fused(s, tail, exponent * log_of_2_f.middle);
  float head = fused(exponent, log_of_2_f.high, f), lost = fused(exponent, log_of_2_f.high, -head) + f;
  return where_logarithm_exists(x, head + (small + lost));
}

// Plain doubles have bits to spare for a result that is a float.
WAVELIFT_BOTH double rough_logarithm(double x) {
  int exponent;
  double m = split_near_one(x, exponent), s = (m - 1) / (m + 1), square = s * s;
  return fused(double(exponent), log_of_2.high, s * polynomial(square, 2.0, +two_thirds.high, atanh_tail(square)));
}
WAVELIFT_BOTH float rough_exponential(double x) {
  double bounded = within(x, -110.0, 110.0), turns = __builtin_rint(bounded * log2_of_e.high);
  return exponential(float(fused(-turns, log_of_2.high, bounded)), float(turns));
}

WAVELIFT_BOTH float exp10f(float x) { return x == x ? rough_exponential(x * log_of_10.high) : x; }
WAVELIFT_BOTH float log2f(float x) { return where_logarithm_exists(x, float(rough_logarithm(x) * log2_of_e.high)); }
WAVELIFT_BOTH float log10f(float x) { return where_logarithm_exists(x, float(rough_logarithm(x) * log10_of_e.high)); }
WAVELIFT_BOTH float powf(float x, float y) {
  if (__builtin_constant_p(y) && y == 2) return x * x;
  return with_special_powers(x, y, rough_exponential(y * rough_logarithm(magnitude(x))));
}
WAVELIFT_BOTH float tanhf(float x) {
  double twice = within(2 * magnitude(x), 0.0, 20.0), turns = __builtin_rint(twice * log2_of_e.high);
  double rest = fused(-turns, log_of_2.high, twice), power = scaled(1.0f, int(turns));
  double rise = fused(power, rest * polynomial(rest, 1.0, 0.5, double(exp_tail(float(rest)))), power - 1);
  return x == x ? with_sign(rise / (rise + 2), x) : x;
}

} // namespace __wavelift
