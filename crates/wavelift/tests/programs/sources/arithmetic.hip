// flags: -O2 -ffp-contract=off
// Integer and floating-point arithmetic on edge values, and the device's maths library.
#include <hip/hip_fp16.h>

#include <limits>

#include "check.h"

#define AGREE(T, expression, left, right) \
  expect_same_as_host(#expression, [] BOTH(T a, T b) { return expression; }, left, right)

template <class T> void check_integers() {
  auto [left, right] = all_pairs(edge_integers<T>());
  expect_same_as_host("division", [] BOTH(T a, T b) {
    if (b == 0 || (std::is_signed_v<T> && b == T(-1))) return u64(0);
    return scramble(T(a / b)) + T(a % b) + scramble(a / 7 + a % 10);
  }, left, right);
  expect_same_as_host("others", [] BOTH(T a, T b) {
    int by = b & (8 * sizeof(T) - 1);
    T product, sum, difference;
    u64 all = __builtin_mul_overflow(a, b, &product) + 2 * __builtin_add_overflow(a, b, &sum) +
              4 * __builtin_sub_overflow(a, b, &difference) + 8 * (a < b);
    for (T part : {product, sum, difference, T(a >> by), T(u64(a) << by), a < b ? a : b, a < b ? b : a})
      all = scramble(all) + part;
    return all;
  }, left, right);
}

CASE(integers_8) { check_integers<u8>(), check_integers<i8>(); }
CASE(integers_16) { check_integers<u16>(), check_integers<i16>(); }
CASE(integers_32) { check_integers<u32>(), check_integers<i32>(); }
CASE(integers_64) { check_integers<u64>(), check_integers<i64>(); }

CASE(integers_128) {
  auto [left, right] = all_pairs(edge_integers<u64>());
  expect_same_as_host("wide", [] BOTH(u64 a, u64 b) {
    unsigned __int128 product = (unsigned __int128)a * b;
    unsigned __int128 mixed = (product << (b & 127)) + (__int128(i64(a)) * i64(b) >> (a & 127)) - product * product;
    return scramble(mixed >> 64) + u64(mixed) + (mixed < product);
  }, left, right);
}

CASE(bit_counting) {
  auto [left, right] = all_pairs(edge_integers<u64>());
  AGREE(u64, __builtin_popcountll(a) + 256 * __builtin_popcount(b), left, right);
  AGREE(u64, (a ? __builtin_clzll(a) : 64) + 256 * (b ? __builtin_ctzll(b) : 64), left, right);
  AGREE(u64, __builtin_bitreverse64(a) ^ __builtin_bswap64(b), left, right);
}

// No pair of these has a denormal result in single precision, where this target flushes.
template <class T> vector<T> edge_reals() {
  vector<T> values{0, 1, 0.5, 1.5, 2.5, 3, 0.1, 1e-9, 8388607.5, 16777216, 3e9, 1e18, INFINITY, NAN};
  if (sizeof(T) == 8)
    for (double more : {5e-324, 1e-310, 0x1p-1022, 1e-200, 0x1p52 - 0.5, 1e200, 1.7e308}) values.push_back(more);
  for (T value : vector<T>(values)) values.push_back(-value);
  for (T value : random_values<T>(12, -100, 100, 1)) values.push_back(value);
  return values;
}

template <class T> void check_exact_reals() {
  auto [left, right] = all_pairs(edge_reals<T>());
  AGREE(T, a + b, left, right);
  AGREE(T, a * -b, left, right);
  AGREE(T, a / b, left, right);
  AGREE(T, std::fma(a, b, -a), left, right);
  AGREE(T, std::fmod(a, b), left, right);
  AGREE(T, std::fmin(a, std::fabs(b)) + std::fmax(a, b) * 3 + 0, left, right);
  AGREE(T, std::copysign(std::floor(a), b) - std::ceil(b), left, right);
  // hipcc's code for `round` loses the sign of a zero.
  AGREE(T, std::rint(a) + 3 * (std::round(a) + 0) - std::trunc(b), left, right);
  AGREE(T, (a < b) + 2 * (a == b) + 4 * !(a >= b) + 8 * std::isnan(a) + 16 * std::isinf(b), left, right);
}

CASE(exact_floats) { check_exact_reals<float>(); }
CASE(exact_doubles) { check_exact_reals<double>(); }

template <class Integer, class Real> void check_conversions() {
  expect_same_as_host("to real", [] BOTH(Integer a) { return Real(a); }, edge_integers<Integer>());
  vector<Real> fitting;
  for (Real value : edge_reals<Real>())
    if (value >= Real(std::numeric_limits<Integer>::min()) && value < Real(std::numeric_limits<Integer>::max()))
      fitting.push_back(value);
  expect_same_as_host("to integer", [] BOTH(Real a) { return Integer(a); }, fitting);
}

CASE(conversions) {
  check_conversions<i32, float>(), check_conversions<u32, float>();
  check_conversions<i64, float>(), check_conversions<u64, float>();
  check_conversions<i32, double>(), check_conversions<u32, double>();
  check_conversions<i64, double>(), check_conversions<u64, double>();
  expect_same_as_host("narrow", [] BOTH(double a) { return double(float(a)); }, edge_reals<double>());
}

// Rounds to the nearest half-precision value, ties to even.
double nearest_half(double x) {
  int unit = x == 0 || !std::isfinite(x) ? 0 : std::max(std::ilogb(x), -14) - 10;
  double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -unit)), unit);
  return std::fabs(rounded) > 65504 ? x * INFINITY : rounded;
}

CASE(half_precision) {
  auto [left, right] = all_pairs<float>({0, -0.f, 1, -2.5, 0.3333, 2049, 2051, 65504, 65520, 6e-8, -4e-5, 250.1, NAN});
  auto got = device_map<float>([] __device__(float a, float b) {
    __half x = __float2half(a), y = __float2half(b);
    return __half2float(__hadd(__hmul(x, y), y));
  }, left, right);
  expect_equal(got, tabulate(got.size(), [&left = left, &right = right](int i) {
    double x = nearest_half(left[i]), y = nearest_half(right[i]);
    return float(nearest_half(nearest_half(x * y) + y));
  }));
}

// The limits are those of the OpenCL specification, which AMD's maths library is written to meet.
#define NEAR(T, function, low, high, ulps)                                                           \
  do {                                                                                               \
    auto in = random_values<T>(300, low, high, __LINE__);                                            \
    auto exact = tabulate(in.size(), [&](int i) { return std::function((long double)in[i]); });      \
    expect_near(device_map<T>([] BOTH(T x) { return std::function(x); }, in), exact, ulps, #function); \
  } while (0)

template <class T> void check_maths() {
  NEAR(T, sqrt, -1, 1e6, 3);
  NEAR(T, exp, -80, 95, 3);
  NEAR(T, log, -1, 100, 3);
  NEAR(T, log1p, -0.9, 2, 2);
  NEAR(T, sin, -10, 10, 4);
  NEAR(T, cos, -1e9, 1e9, 4);
  NEAR(T, atan, -20, 20, 5);
  NEAR(T, acos, -1.1, 1.1, 4);
  NEAR(T, tanh, -5, 5, 5);
  NEAR(T, cbrt, -1e5, 1e5, 2);
  NEAR(T, erf, -3, 3, 16);
  auto base = random_values<T>(300, 0, 50, 2), power = random_values<T>(300, -9, 9, 3);
  auto exact = tabulate(300, [&](int i) { return std::pow((long double)base[i], power[i]); });
  expect_near(device_map<T>([] BOTH(T x, T y) { return std::pow(x, y); }, base, power), exact, 16, "pow");
}

CASE(float_maths) { check_maths<float>(); }
CASE(double_maths) { check_maths<double>(); }

CASE(fast_maths) {
  auto in = random_values<float>(300, 0.1, 6, 4);
  auto got = device_map<float>([] __device__(float x) {
    return 8 + __sinf(x) + __cosf(x) + __logf(x) + __fdividef(__expf(-x), x) + rsqrtf(x);
  }, in);
  expect_near(got, tabulate(in.size(), [&](int i) {
    double x = in[i];
    return 8 + std::sin(x) + std::cos(x) + std::log(x) + std::exp(-x) / x + 1 / std::sqrt(x);
  }), 16, "sum");
}
