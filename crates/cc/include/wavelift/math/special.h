// The error and gamma functions, and the normal distribution.
#pragma once

#include "exponential.h"
#include "trigonometry.h"

namespace __wavelift {

// erfc(x) * exp(x^2), for x from 0 to 2^500.
WAVELIFT_BOTH Pair scaled_complement(double x) {
  double t = (exact_sum(x, -4) / exact_sum(x, 4)).rounded();
  return exact_sum(1, erfcx_tail(t)) / exact_sum(1, 2 * x);
}

// erfc(x) * 2^shift, for x that is not negative.
WAVELIFT_BOTH double complement(Pair x, int shift = 0) {
  x = choose(x.high < 30, x, 30.0);
  return exponential(-(x * x)).times(scaled_complement(x.high), shift);
}

WAVELIFT_BOTH double erf(double x) {
  return magnitude(x) >= 1 ? with_sign(1 - complement(magnitude(x)), x) : fused(x, erf_tail(x * x), x);
}
WAVELIFT_BOTH double erfc(double x) {
  double tail = complement(magnitude(x));
  return x > 0 ? tail : x < 0 ? 2 - tail : x + 1;
}
WAVELIFT_BOTH double erfcx(double x) {
  double tail = magnitude(x) < 0x1p500 ? scaled_complement(magnitude(x)).rounded() : two_over_root_pi.high / 2 / x;
  return x < 0 ? exponential(exact_product(x, x)).rounded(1) - tail : tail;
}
WAVELIFT_BOTH double normcdf(double x) {
  double tail = complement(Pair(root_of_half) * magnitude(x), -1);
  return x < 0 ? tail : x > 0 ? 1 - tail : x + 0.5;
}

// The x whose erf is `y` and whose erfc is `rest`, by Newton's method on whichever is exact. Both
// are from 0 to 1.
WAVELIFT_BOTH double invert_error(double y, double rest) {
  if (rest >= 0.5) {
    double x = y / two_over_root_pi.high * (1 + 0.3 * y * y);
#pragma nounroll
    for (int step = 0; step < 3; step++) x -= fused(x, erf_tail(x * x), x - y) * exp(x * x) / two_over_root_pi.high;
    return x;
  }
  // The logarithm of erfc is nearly a parabola.
  Pair wanted = logarithm(rest);
  double x = __builtin_sqrt(-wanted.high - log(1 - 2.4 * wanted.high) / 2);
#pragma nounroll
  for (int step = 0; step < 5; step++) {
    Pair factor = scaled_complement(x);
    x += (logarithm(factor) - exact_product(x, x) - wanted).high * factor.high / two_over_root_pi.high;
  }
  return rest > 0 ? x : rest == 0 ? infinity : not_a_number;
}

WAVELIFT_BOTH double erfinv(double y) { return with_sign(invert_error(magnitude(y), 1 - magnitude(y)), y); }
WAVELIFT_BOTH double erfcinv(double y) { return with_sign(invert_error(magnitude(1 - y), y > 1 ? 2 - y : y), 1 - y); }
WAVELIFT_BOTH double normcdfinv(double p) { return 0 - erfcinv(2 * p) * (2 * root_of_half.high); }

// The logarithm of gamma's magnitude, for finite x that is not a pole.
WAVELIFT_BOTH Pair gamma_logarithm(double x) {
  // Stirling's series needs a large argument, which gamma(t + 1) = t gamma(t) provides.
  double size = magnitude(x);
  Pair t = exact_sum(size, 1), divisor = 1.0;
#pragma nounroll
  for (; t.high < 10; t = t + 1.0) divisor = divisor * t;
  Pair series = Pair(log_root_two_pi) + stirling_tail(1 / (t.high * t.high)) / t.high;
  Pair of_next = (t - 0.5) * (logarithm(t) - 1.0) - 0.5 + series - logarithm(divisor);
  // gamma(x) gamma(1 - x) is pi / sin(pi x), which is 1 / x for tiny x.
  Pair wave = sine(reduce_half_turns(size)) / Pair(half_pi) * 0.5;
  Pair last = logarithm(choose((x > 0) | (size < 0x1p-60), size, choose(wave.high < 0, -wave, wave)));
  return choose(x > 0, of_next, -of_next) - last;
}

WAVELIFT_BOTH double lgamma(double x) {
  if (magnitude(x - 1) < 0.125) return (x - 1) * lgamma_near_1(x - 1) + 0.0;
  if (magnitude(x - 2) < 0.125) return (x - 2) * lgamma_near_2(x - 2);
  if (x > 0x1p1000) return x * (log(x) - 1);
  return x <= 0 && __builtin_trunc(x) == x ? infinity : gamma_logarithm(x).high;
}

WAVELIFT_BOTH double tgamma(double x) {
  if (x == 0) return 1 / x;
  if (x != x || (x < 0 && __builtin_trunc(x) == x)) return not_a_number;
  double size = exponential(gamma_logarithm(x < 200 ? x : 200)).rounded();
  return x < 0 && __builtin_floor(x / 2) * 2 != __builtin_floor(x) ? -size : size;
}

} // namespace __wavelift
