// Functions that take numbers apart, remainders, and lengths of vectors.
#pragma once

#include "pair.h"

namespace __wavelift {

WAVELIFT_BOTH bool is_ordinary(double x) { return (magnitude(x) > 0) & (magnitude(x) < infinity); }

// The exponent of an ordinary number's leading bit.
WAVELIFT_BOTH int exponent_of(double x) {
  bool is_tiny = magnitude(x) < 0x1p-1022;
  return int(same_bits<unsigned long>(is_tiny ? x * 0x1p54 : x) >> 52 & 0x7ff) - (is_tiny ? 1077 : 1023);
}

WAVELIFT_BOTH int ilogb(double x) {
  return is_ordinary(x) ? exponent_of(x) : magnitude(x) == infinity ? __INT_MAX__ : -__INT_MAX__ - 1;
}
WAVELIFT_BOTH double logb(double x) { return is_ordinary(x) ? exponent_of(x) : x == 0 ? -infinity : magnitude(x); }
WAVELIFT_BOTH double frexp(double x, int *exponent) {
  *exponent = is_ordinary(x) ? exponent_of(x) + 1 : 0;
  return scaled(x, -*exponent);
}
template <class T> WAVELIFT_BOTH T modf(T x, T *whole) {
  *whole = __builtin_elementwise_trunc(x);
  return __builtin_elementwise_copysign(x == *whole ? T(0) : x - *whole, x);
}
template <class T> WAVELIFT_BOTH T fdim(T x, T y) { return x <= y ? 0 : x - y; }

template <class Bits, class T> WAVELIFT_BOTH T nextafter(T x, T toward) {
  if (x != x || toward != toward) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return __builtin_elementwise_copysign(same_bits<T>(Bits(1)), toward);
  return same_bits<T>(same_bits<Bits>(x) + ((x < toward) == (x > 0) ? 1 : -1));
}

// `quotient` gets the last three bits of the rounded quotient, and its sign.
WAVELIFT_BOTH double remquo(double x, double y, int *quotient) {
  double step = magnitude(y), rest = __builtin_fmod(magnitude(x), 8 * step);
  int count = 0;
#pragma unroll
  for (int steps = 4; steps > 0; steps /= 2)
    if (rest >= steps * step) rest -= steps * step, count += steps;
  if (2 * rest > step || (2 * rest == step && count % 2)) rest -= step, count++;
  *quotient = (x < 0) != (y < 0) ? -(count % 8) : count % 8;
  return __builtin_signbit(x) ? -rest : rest;
}
WAVELIFT_BOTH double remainder(double x, double y) {
  int quotient;
  return remquo(x, y, &quotient);
}

// The length of a vector or its inverse, with no overflow on the way.
template <class T> WAVELIFT_BOTH double length(int count, const T *parts, bool is_inverse) {
  double largest = 0;
  for (int i = 0; i < count; i++) largest = __builtin_fmax(largest, magnitude(parts[i]));
  double scale = largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1;
  Pair sum = 0.0;
  for (int i = 0; i < count; i++) sum = sum + exact_product(parts[i] * scale, parts[i] * scale);
  if (largest == infinity || sum.high == 0) return is_inverse ? 1 / largest : largest;
  return is_inverse ? (Pair(1) / root(sum)).rounded() * scale : root(sum).rounded() / scale;
}
template <class... T> WAVELIFT_BOTH double length_of(bool is_inverse, T... parts) {
  double all[] = {parts...};
  return length(sizeof...(T), all, is_inverse);
}
WAVELIFT_BOTH double hypot(double x, double y) { return length_of(false, x, y); }
WAVELIFT_BOTH double rhypot(double x, double y) { return length_of(true, x, y); }

WAVELIFT_BOTH double rsqrt(double x) {
  double scale = x < 0x1p-900 ? 0x1p100 : 1;
  return x > 0 && x < infinity ? (Pair(1) / root(x * scale * scale)).rounded() * scale : 1 / __builtin_sqrt(x);
}
WAVELIFT_BOTH float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }

} // namespace __wavelift
