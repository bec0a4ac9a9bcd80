// Rounds to, and widens from, the bits of a 16-bit float with `fraction_bits` bits after the point.
#pragma once

#include "bits.h"

namespace __wavelift {

enum Rounding { rn, rz, rd, ru };

WAVELIFT_BOTH double to_whole(double x, Rounding mode) {
  return mode == rn ? __builtin_rint(x) : mode == rz ? __builtin_trunc(x) : mode == rd ? __builtin_floor(x) : __builtin_ceil(x);
}

// Clamps to the range of the integer type. A NaN gives what it gives in PTX.
template <class Integer> WAVELIFT_BOTH Integer to_integer(double x, Rounding mode) {
  constexpr bool is_signed = Integer(-1) < 0;
  constexpr Integer most = Integer(~0ull >> (64 - 8 * sizeof(Integer) + is_signed)), least = Integer(~most);
  x = to_whole(x, mode);
  return x != x ? Integer(sizeof(Integer) == 8 ? 1ull << 63 : 0) : x >= double(most) ? most : x <= least ? least : Integer(x);
}

// These give a double that rounds to a narrow float as the exact value would: where bits are lost,
// its last one is set.
template <class Integer> WAVELIFT_BOTH double for_narrowing(Integer x) {
  bool is_long = sizeof x == 8 && __builtin_fabs(double(x)) >= 9007199254740992.0;
  return is_long ? Integer((x & ~Integer(2047)) | (x & 2047 ? 2048 : 0)) : x;
}
WAVELIFT_BOTH double sum_for_narrowing(double a, double b) {
  double sum = a + b, from_b = sum - a, lost = (a - (sum - from_b)) + (b - from_b);
  long bits = same_bits<long>(sum);
  return __builtin_fabs(lost) > 0 ? same_bits<double>((bits - ((lost < 0) != (sum < 0))) | 1) : sum;
}

WAVELIFT_BOTH double power_of_two(int exponent) { return same_bits<double>(long(exponent + 1023) << 52); }

template <int fraction_bits> struct Narrow {
  static constexpr int bias = (1 << (14 - fraction_bits)) - 1, infinity = (2 * bias + 1) << fraction_bits;

  WAVELIFT_BOTH unsigned short round(double x, Rounding mode) {
    if (x != x) return 0x7fff;
    int sign = same_bits<long>(x) < 0, exponent = int(same_bits<long>(x) >> 52 & 0x7ff) - 1023;
    bool stays_finite = exponent != 1024 && (mode == rz || mode == (sign ? ru : rd));
    if (exponent > bias) return sign << 15 | (infinity - stays_finite);
    if (exponent < 1 - bias) exponent = 1 - bias;
    // A carry out of the significand raises the exponent, as it should.
    int significand = int(__builtin_fabs(to_whole(x * power_of_two(fraction_bits - exponent), mode)));
    return sign << 15 | (((exponent + bias - 1) << fraction_bits) + significand);
  }

  WAVELIFT_BOTH unsigned short nearest(float x) {
#ifdef __CUDA_ARCH__
    if (fraction_bits == 10) return x != x ? 0x7fff : same_bits<unsigned short>(_Float16(x));
#endif
    if (fraction_bits == 10 || x != x) return round(x, rn);
    unsigned bits = same_bits<unsigned>(x);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }

  WAVELIFT_BOTH float widen(unsigned short bits) {
    if (fraction_bits == 7) return same_bits<float>(unsigned(bits) << 16);
#ifdef __CUDA_ARCH__
    return same_bits<_Float16>(bits);
#else
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? same_bits<float>(0x7f800000 | fraction << 13)
                                : float((exponent ? 1024 + fraction : 2 * fraction) * power_of_two(exponent - 25));
    return bits >> 15 ? -size : size;
#endif
  }
};

} // namespace __wavelift
