// flags: -O2
// half, bfloat16 and the warp matrix functions.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "check.h"

// The values of a format, in order, from the definition of its bits.
vector<double> values_of(int fraction_bits) {
  int bias = (1 << (14 - fraction_bits)) - 1, unit = 1 << fraction_bits;
  return tabulate((2 * bias + 1) * unit + 1, [&](int bits) {
    return std::ldexp(bits % unit + (bits < unit ? 0 : unit), std::max(bits / unit, 1) - bias - fraction_bits);
  });
}

enum Direction { nearest, toward_zero, down, up };

u16 rounded(const vector<double> &values, long double x, Direction direction) {
  long double size = fabsl(x);
  size_t below = std::upper_bound(values.begin(), values.end() - 1, size) - values.begin() - 1;
  long double middle = (values[below] + values[below + 1]) / 2;
  bool is_away = direction == nearest ? size > middle || (size == middle && below % 2)
                                      : direction == (x < 0 ? down : up) && size != values[below];
  return std::signbit(x) << 15 | (below + is_away);
}

template <class Function> void expect_conversion(const char *name, const vector<double> &values, Direction direction, Function convert) {
  // Each of some values, the middle between it and the next, and the neighbours of both.
  auto in = tabulate(3000, [&](int i) {
    size_t bits = i < 48 ? values.size() - 2 - i / 12 : i < 96 ? i / 12 - 4 : scramble(i / 12) % (values.size() - 1);
    float x = i % 2 ? values[bits] : (values[bits] + values[bits + 1]) / 2;
    return (i % 3 ? std::nextafter(x, i % 3 == 1 ? 0.0f : INFINITY) : x) * (i / 6 % 2 ? -1 : 1);
  });
  auto want = tabulate(in.size(), [&](int i) { return rounded(values, in[i], direction); });
  auto bits = [=] BOTH(float x) { return same_bits<u16>(convert(x)); };
  expect_equal(device_map<u16>(bits, in), want, name);
  expect_equal(tabulate(in.size(), [&](int i) { return bits(in[i]); }), want, name);
}
#define CONVERSION(direction, function) expect_conversion(#function, values, direction, [] BOTH(float x) { return function(x); })

template <class T> void expect_arithmetic(const vector<double> &values) {
  auto a = random_values<u16>(2000, 0, values.size() - 1, 1), b = random_values<u16>(2000, 1, values.size() - 1, 2);
  auto expect = [&](const char *name, auto on_device, auto exact) {
    auto bits = [=] __device__(u16 x, u16 y) { return same_bits<u16>(on_device(same_bits<T>(x), same_bits<T>(y))); };
    expect_equal(device_map<u16>(bits, a, b), tabulate(a.size(), [&](int i) { return rounded(values, exact(values[a[i]], values[b[i]]), nearest); }), name);
  };
  expect("difference", [] __device__(T x, T y) { return x - y; }, [](long double x, long double y) { return x - y; });
  expect("quotient", [] __device__(T x, T y) { return x / y; }, [](long double x, long double y) { return x / y; });
  expect("maximum", [] __device__(T x, T y) { return __hmax(x, y); }, [](long double x, long double y) { return fmaxl(x, y); });
  expect("fused", [] __device__(T x, T y) { return __hfma(x, y, -y); }, [](long double x, long double y) {
    // Where long double would lose the 1, it still decides a tie.
    return x > 0x1p50 ? nextafterl(x * y, 0) : (x - 1) * y;
  });
}

CASE(halves) {
  auto values = values_of(10);
  CONVERSION(nearest, __float2half), CONVERSION(nearest, __double2half), CONVERSION(toward_zero, __float2half_rz);
  CONVERSION(down, __float2half_rd), CONVERSION(up, __float2half_ru);
  expect_arithmetic<half>(values);
  values.back() = INFINITY;
  expect_equal(tabulate(values.size(), [](int bits) { return double(__ushort_as_half(bits)); }), values, "widened");
}

CASE(bfloat16) {
  auto values = values_of(7);
  CONVERSION(nearest, __float2bfloat16), CONVERSION(down, __float2bfloat16_rd);
  expect_arithmetic<nv_bfloat16>(values);
  // Both lie just past a tie, by less than a double can hold.
  expect_equal<float>({__ll2bfloat16_rn((257ll << 54) + 1), __hfma(nv_bfloat16(1.5f), nv_bfloat16(131.0f), nv_bfloat16(0x1p-100f))},
                      {258 * 0x1p54f, 197});
}

__global__ void add_pairs(half2 *sum) {
  half2 own = __floats2half2_rn(1, threadIdx.x);
  atomicAdd(sum, __lowhigh2highlow(__shfl_xor_sync(~0u, own * own, 1)) * __floats2half2_rn(0, 0.5f) + own);
}

CASE(pairs) {
  Buffer<half2> sum(1);
  add_pairs<<<1, 32>>>(sum.data);
  float2 got = __half22float2(sum.read()[0]);
  expect_equal<float>({got.x, got.y}, {32, 31 * 16 + 16});
}

namespace wmma = nvcuda::wmma;
constexpr int stride = 48;

template <int M, int N, int K, class Kind, class LayoutB, class T, class Sum>
__global__ void multiply(const T *a, const T *b, Sum *c) {
  wmma::fragment<wmma::matrix_a, M, N, K, Kind, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Kind, LayoutB> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
  wmma::load_matrix_sync(left, a, stride);
  wmma::load_matrix_sync(right, b, stride);
  wmma::load_matrix_sync(sum, c, stride, wmma::mem_col_major);
  for (int i = 0; i < sum.num_elements; i++) sum.x[i] *= 2;
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, stride, wmma::mem_col_major);
}

template <int M, int N, int K, class T, class Sum, class LayoutB, class Kind = T> void expect_product(const char *name) {
  auto a = random_values<int>(32 * stride, -9, 9, 1), b = random_values<int>(32 * stride, -9, 9, 2);
  auto c = random_values<int>(32 * stride, -9, 9, 3);
  Buffer<T> left({a.begin(), a.end()}), right({b.begin(), b.end()});
  Buffer<Sum> sum({c.begin(), c.end()});
  multiply<M, N, K, Kind, LayoutB><<<1, 32>>>(left.data, right.data, sum.data);
  for (int row = 0; row < M; row++)
    for (int column = 0; column < N; column++) {
      c[column * stride + row] *= 2;
      for (int k = 0; k < K; k++)
        c[column * stride + row] += a[row * stride + k] * b[std::is_same_v<LayoutB, wmma::row_major> ? k * stride + column : column * stride + k];
    }
  expect_equal(sum.read(), vector<Sum>(c.begin(), c.end()), name);
}

CASE(matrices) {
  expect_product<16, 16, 16, half, float, wmma::col_major>("half");
  expect_product<32, 8, 16, nv_bfloat16, float, wmma::row_major>("bfloat16");
  expect_product<8, 32, 16, signed char, int, wmma::col_major>("bytes");
  expect_product<16, 16, 8, float, float, wmma::row_major, wmma::precision::tf32>("tf32");
  expect_product<8, 8, 4, double, double, wmma::col_major>("double");
}
