// Sines, tangents and their inverses.
#pragma once

#include "coefficients.h"

namespace __wavelift {

// An angle, as a number of quarter turns and a rest of at most an eighth of a turn.
struct Angle {
  int quarters;
  Pair rest;
};

// Multiplies x's significand by the 192 bits of 2 / pi that decide its last two quarters and the rest.
static __host__ __device__ __attribute__((noinline, unused)) Angle reduce_large(double x) {
  using Wide = unsigned __int128;
  unsigned long bits = same_bits<unsigned long>(x), significand = (bits & ((1ul << 52) - 1)) | 1ul << 52;
  int first = int(bits >> 52 & 0x7ff) - 1075 + 62;
  auto window = [=](int index) {
    int word = first / 64 + index, shift = first % 64;
    return two_over_pi(word) << shift | two_over_pi(word + 1) >> 1 >> (63 - shift);
  };
  Wide product = (Wide(significand * window(0)) << 64) + Wide(significand) * window(1) + (Wide(significand) * window(2) >> 64);
  int quarters = (product + (Wide(1) << 125)) >> 126;
  long high = product >> 62;
  unsigned long low = (unsigned long)product << 2;
  Pair rest = exact_sum(double(high >> 32) * 0x1p-32, double(unsigned(high)) * 0x1p-64) +
              exact_sum(double(low >> 32) * 0x1p-96, double(unsigned(low)) * 0x1p-128);
  rest = rest * half_pi;
  return {x < 0 ? -quarters : quarters, choose(x < 0, -rest, rest)};
}

// The rest is a NaN where x is not finite.
WAVELIFT_BOTH Angle reduce(double x) {
  if (__builtin_expect(magnitude(x) > 0x1p30 && magnitude(x) < infinity, 0)) return reduce_large(x);
  double quarters = __builtin_rint(within(x, -0x1p30, 0x1p30) * (1 / half_pi.high));
  Pair correction = exact_product(quarters, half_pi.middle);
  correction.low = fused(quarters, half_pi.low, correction.low);
  return {int(quarters), Pair(fused(-quarters, half_pi.high, x)) - correction};
}

WAVELIFT_BOTH Angle reduce_half_turns(double x) {
  double near = x - 2 * __builtin_trunc(x / 2), quarters = __builtin_rint(2 * within(near, -2.0, 2.0));
  return {int(quarters), Pair(half_pi) * (2 * near - quarters)};
}

WAVELIFT_BOTH Pair sine(Angle angle, int more_quarters = 0) {
  int quarters = angle.quarters + more_quarters;
  double r = angle.rest.high, low = angle.rest.low;
  Pair square = exact_product(r, r), head = ordered_sum(1, -square.high / 2);
  double z = square.high;
  Pair odd = ordered_sum(r, fused(r * z, sine_tail(z), low * head.high));
  Pair even = ordered_sum(head.high, fused(z * z, cosine_tail(z), head.low - fused(r, low, square.low / 2)));
  Pair result = choose(quarters & 1, even, odd);
  return choose(quarters & 2, -result, result);
}

WAVELIFT_BOTH double sin(double x) { return x == 0 ? x : sine(reduce(x)).high; }
WAVELIFT_BOTH double cos(double x) { return sine(reduce(x), 1).high; }
WAVELIFT_BOTH double tan(double x) {
  Angle angle = reduce(x);
  return x == 0 ? x : (sine(angle) / sine(angle, 1)).rounded();
}
WAVELIFT_BOTH double sinpi(double x) {
  double result = sine(reduce_half_turns(x)).high;
  return result == 0 ? with_sign(0, x) : result;
}
WAVELIFT_BOTH double cospi(double x) { return sine(reduce_half_turns(x), 1).high + 0.0; }

WAVELIFT_BOTH float sine(float x, int more_quarters) {
  float turned = __builtin_rintf(within(x, -0x1p15f, 0x1p15f) * (1 / half_pi_f.high));
  float r = fused(-turned, half_pi_f.low, fused(-turned, half_pi_f.middle, fused(-turned, half_pi_f.high, x)));
  int quarters = int(turned);
  if (__builtin_expect(__builtin_fabsf(x) > 0x1p15f, 0)) {
    Angle angle = reduce(x);
    quarters = angle.quarters, r = angle.rest.high;
  }
  quarters += more_quarters;
  float z = r * r, odd = fused(r * z, sine_tail(z), r), even = polynomial(z, 1.0f, -0.5f, cosine_tail(z));
  float result = quarters & 1 ? even : odd;
  return quarters & 2 ? -result : result;
}
WAVELIFT_BOTH float sinf(float x) { return x == 0 ? x : sine(x, 0); }
WAVELIFT_BOTH float cosf(float x) { return sine(x, 1); }
WAVELIFT_BOTH float tanf(float x) { return sinf(x) / cosf(x); }

// The angle of the point (x, y), or of (-x, y). Both are finite, not negative, and not both zero.
WAVELIFT_BOTH double angle_of(Pair x, Pair y, bool is_mirrored) {
  bool is_steep = y.high > x.high;
  Pair small = choose(is_steep, x, y), large = choose(is_steep, y, x);
  // Past an eighth of a half turn, measure from the diagonal.
  bool is_diagonal = small.high > 0.4142 * large.high;
  Pair t = choose(is_diagonal, small - large, small) / choose(is_diagonal, small + large, large);
  double z = t.high * t.high, quarters = is_diagonal ? 0.5 : is_steep;
  Pair rest = ordered_sum(t.high, fused(t.high * z, atan_tail(z), t.low * (1 - z)));
  return (Pair(half_pi) * (is_mirrored ? 2 - quarters : quarters) + choose(is_steep != is_mirrored, -rest, rest)).high;
}

WAVELIFT_BOTH double atan2(double y, double x) {
  double across = magnitude(x), up = magnitude(y), larger = across > up ? across : up;
  double scale = larger > 0x1p1000 ? 0.25 : larger < 0x1p-500 ? 0x1p500 : 1;
  bool is_infinite = larger == infinity;
  across = is_infinite ? across == infinity : larger == 0 ? 1 : across * scale;
  up = is_infinite ? up == infinity : up * scale;
  return x == x && y == y ? with_sign(angle_of(across, up, __builtin_signbit(x)), y) : not_a_number;
}
WAVELIFT_BOTH double atan(double x) { return atan2(x, 1); }
WAVELIFT_BOTH Pair other_side(double x) { return root(Pair(1) - exact_product(x, x)); }
WAVELIFT_BOTH double asin(double x) { return with_sign(angle_of(other_side(x), magnitude(x), false), x); }
WAVELIFT_BOTH double acos(double x) { return angle_of(magnitude(x), other_side(x), x < 0); }

} // namespace __wavelift
