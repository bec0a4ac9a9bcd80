// Arithmetic on sums of two doubles, for the steps that need more than 53 bits.
//
// The maths headers are plain C++, so that the host can run and test them. They choose between
// results with `?:`, since lanes that branch apart run one after the other.
#pragma once

#include "../bits.h"

namespace __wavelift {

constexpr double infinity = __builtin_inf(), not_a_number = __builtin_nan("");

WAVELIFT_BOTH float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WAVELIFT_BOTH double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
WAVELIFT_BOTH double magnitude(double x) { return __builtin_fabs(x); }
WAVELIFT_BOTH double with_sign(double x, double sign) { return __builtin_copysign(x, sign); }
// Gives `low` for a NaN.
template <class T> WAVELIFT_BOTH T within(T x, T low, T high) { return x > low ? (x < high ? x : high) : low; }

// The coefficients start with the constant one.
template <class T> WAVELIFT_BOTH T polynomial(T, T last) { return last; }
template <class T, class... Rest> WAVELIFT_BOTH T polynomial(T x, T first, Rest... rest) {
  return fused(__wavelift::polynomial(x, rest...), x, first);
}

// Multiplies by 2 to the `exponent`, which may be twice as large as a number's own.
WAVELIFT_BOTH double scaled(double x, int exponent) {
  int half = exponent >> 1;
  return x * same_bits<double>(long(half + 1023) << 52) * same_bits<double>(long(exponent - half + 1023) << 52);
}
WAVELIFT_BOTH float scaled(float x, int exponent) {
  int half = exponent >> 1;
  return x * same_bits<float>((half + 127) << 23) * same_bits<float>((exponent - half + 127) << 23);
}

template <class T> struct Constant {
  T high, middle, low;
};

struct Pair {
  double high, low;
  __host__ __device__ Pair(double high, double low = 0) : high(high), low(low) {}
  __host__ __device__ Pair(Constant<double> value) : high(value.high), low(value.middle) {}
  __host__ __device__ double rounded() const { return high + low; }
};

WAVELIFT_BOTH Pair exact_sum(double a, double b) {
  double sum = a + b, from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}
// The same, where `small` is no larger than `large`.
WAVELIFT_BOTH Pair ordered_sum(double large, double small) {
  double sum = large + small;
  return {sum, small - (sum - large)};
}
WAVELIFT_BOTH Pair exact_product(double a, double b) {
  double product = a * b;
  return {product, fused(a, b, -product)};
}

WAVELIFT_BOTH Pair choose(bool condition, Pair a, Pair b) {
  return {condition ? a.high : b.high, condition ? a.low : b.low};
}
WAVELIFT_BOTH Pair scaled(Pair x, int exponent) { return {scaled(x.high, exponent), scaled(x.low, exponent)}; }
WAVELIFT_BOTH Pair operator-(Pair x) { return {-x.high, -x.low}; }
WAVELIFT_BOTH Pair operator+(Pair a, Pair b) {
  Pair sum = exact_sum(a.high, b.high);
  return ordered_sum(sum.high, sum.low + (a.low + b.low));
}
WAVELIFT_BOTH Pair operator-(Pair a, Pair b) { return a + -b; }
WAVELIFT_BOTH Pair operator*(Pair a, Pair b) {
  Pair product = exact_product(a.high, b.high);
  return {product.high, fused(a.high, b.low, fused(a.low, b.high, product.low))};
}
WAVELIFT_BOTH Pair operator/(Pair a, Pair b) {
  double quotient = a.high / b.high;
  return {quotient, (fused(-quotient, b.high, a.high) + fused(-quotient, b.low, a.low)) / b.high};
}
WAVELIFT_BOTH Pair root(Pair x) {
  double high = __builtin_sqrt(x.high);
  return {high, high == 0 ? 0 : (fused(-high, high, x.high) + x.low) / (2 * high)};
}

} // namespace __wavelift
