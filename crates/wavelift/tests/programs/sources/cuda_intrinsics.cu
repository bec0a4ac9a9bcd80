// flags: -O2
// flags: -G
// CUDA's integer and float intrinsics, its maths, atomics and kinds of variable.
#include <cfenv>
#include <complex>

#include "check.h"

#define EXPECT(T, expression, want) \
  expect_equal(device_map<T>([] __device__(u32 zero) { return expression; }, vector<u32>(1)), {T(want)}, #expression)

// `zero` keeps clang from folding the calls.
CASE(integers) {
  EXPECT(int, __clz(zero), 32);
  EXPECT(int, __ffsll(zero + (1ll << 40)), 41);
  EXPECT(u32, __brev(zero + 0x00000103), 0xc0800000);
  EXPECT(int, __mul24(zero + 0x7fffffff, 5), -5);
  EXPECT(u64, __umul64hi(zero + ~0ull, 3), 2);
  EXPECT(int, __rhadd(zero + INT_MAX, INT_MAX - 1), INT_MAX);
  EXPECT(u32, __sad(zero - 3, 4, 10), 17);
  EXPECT(u32, __byte_perm(zero + 0x33221100, 0x77665544, 0x0572), 0x00557722);
  EXPECT(u32, __funnelshift_l(zero + 0x80000000, 1, 33), 3);
  EXPECT(u32, __funnelshift_rc(zero, 9, 40), 9);
  EXPECT(u32, __fns(zero + 0xaaaaaaaa, 2, 2), 5);
  EXPECT(u32, __fns(zero + 0xaaaaaaaa, 2, -2), ~0u);
  EXPECT(u32, __vaddss4(zero + 0x7f80ff01, 0x01ff0102), 0x7f800003);
  EXPECT(u32, __vsubus2(zero + 0x00010005, 0x00020003), 0x00000002);
  EXPECT(u32, __vcmplts4(zero + 0xff010000, 0x00000100), 0xff00ff00);
  EXPECT(u32, __vabsss4(zero + 0x80ff7f00), 0x7f017f00);
  EXPECT(u32, __vsadu4(zero + 0x00ff0102, 0xff000201), 512);
  EXPECT(int, __dp4a(int(zero + 0x01ff0203), 0x04050607, 100), 132);
  EXPECT(u32, min(int(zero) - 1, 7u), 7);
}

template <class Device, class Host> void expect_rounded(const char *name, int mode, Device on_device, Host on_host) {
  auto a = random_values<float>(200, -1e6, 1e6, 1), b = random_values<float>(200, -9, 9, 2);
  std::fesetround(mode);
  auto want = tabulate(a.size(), [&](int i) {
    volatile float x = a[i], y = b[i];
    volatile auto result = on_host(x, y);
    return result;
  });
  std::fesetround(FE_TONEAREST);
  expect_equal(device_map<typename decltype(want)::value_type>(on_device, a, b), want, name);
}
#define ROUNDED(mode, on_device, on_host) \
  expect_rounded(#on_device, mode, [] __device__(float a, float b) { return on_device; }, [](float a, float b) { return on_host; })

CASE(rounding) {
  ROUNDED(FE_TOWARDZERO, __fadd_rz(a, b), a + b);
  ROUNDED(FE_DOWNWARD, __fsub_rd(a, b), a - b);
  ROUNDED(FE_UPWARD, __fmul_ru(a, b), a * b);
  ROUNDED(FE_DOWNWARD, __ddiv_rd(a, b), double(a) / b);
  ROUNDED(FE_UPWARD, __frcp_ru(b), 1 / b);
  ROUNDED(FE_TONEAREST, __float2int_rn(b), int(lrintf(b)));
  ROUNDED(FE_UPWARD, __double2ll_ru(a), llrint(a));
  EXPECT(int, __float2int_rz(zero + 1e20f), INT_MAX);
}

#define NEAR(T, ulps, low, high, call, exact)                                                  \
  {                                                                                            \
    auto in = random_values<T>(200, low, high, 3);                                             \
    auto want = tabulate(in.size(), [&](int i) { long double x = in[i]; return exact; });      \
    expect_near(device_map<T>([] __device__(T x) { return call; }, in), want, ulps, #call);    \
  }

// crates/cc measures the accuracy. This shows that the names and overloads lead to those functions.
CASE(maths) {
  NEAR(float, 2, -80, 80, std::exp(x), expl(x));
  NEAR(float, 1, 0, 100, logf(x), logl(x));
  NEAR(float, 2, -1e5, 1e5, sin(x), sinl(x));
  NEAR(float, 4, 0, 9, pow(x, 3), x * x * x);
  NEAR(float, 2, 0, 9, rsqrt(x), 1 / sqrtl(x));
  NEAR(float, 4, -1, 1, __expf(x), expl(x));
  NEAR(float, 0.5, -99, 99, remainderf(x, 0.7f), remainderl(x, 0.7f));
  NEAR(double, 2, -1e200, 1e200, cos(x), cosl(x));
  NEAR(double, 2, 0, 9, std::pow(x, 2.5), powl(x, 2.5));
  NEAR(double, 2, -9, 9, atan2(x, -1.0), atan2l(x, -1));
  NEAR(double, 5, -5, 25, erfc(x), erfcl(x));
  NEAR(double, 10, -9, 99, tgamma(x), tgammal(x));
  NEAR(double, 0.5, -9, 9, ldexp(x, -1070), ldexpl(x, -1070));
  NEAR(double, 2, 1, 9, (std::complex<double>(x, 1) * std::complex<double>(2, x)).imag(), x * x + 2);
}

struct Totals {
  int least = 1000, bits = 0;
  unsigned up = 0, down = 0, swapped = 0;
  u64 most = 0;
  float sum = 0;
  double wide_sum = 0;
};

__global__ void accumulate(Totals *totals) {
  int i = global_x();
  atomicMin(&totals->least, 100 - i);
  atomicOr_block(&totals->bits, 1 << i % 20);
  atomicInc(&totals->up, 6);
  atomicDec(&totals->down, 6);
  atomicMax_system(&totals->most, u64(i) << 40);
  atomicAdd(&totals->sum, 0.5f);
  atomicAdd(&totals->wide_sum, i);
  for (unsigned seen = 0, found; (found = atomicCAS(&totals->swapped, seen, seen + 3)) != seen;) seen = found;
}

CASE(atomics) {
  Buffer<Totals> totals(1);
  accumulate<<<3, 50>>>(totals.data);
  Totals got = totals.read()[0];
  expect_equal<double>({1. * got.least, 1. * got.bits, 1. * got.up, 1. * got.down, 1. * got.most, got.sum, got.wide_sum, 1. * got.swapped},
                       {-49, 0xfffff, 150 % 7, 7 - 150 % 7, 149 * 0x1p40, 75, 149 * 75, 450});
}

__constant__ int factors[4];
__device__ int offset = 1000;
__managed__ int managed[3] = {5, 6, 7};

__global__ void use_variables(int4 *out, int *alias) {
  extern __shared__ int exchanged[];
  exchanged[threadIdx.x] = factors[threadIdx.x] + offset;
  __syncthreads();
  if (threadIdx.x > 0) return;
  *out = make_int4(exchanged[3], managed[0], managed[1], __isShared(exchanged) + 2 * __isGlobal(exchanged));
  managed[2] += *alias;
}

CASE(variables) {
  int values[] = {1, 2, 3, 4};
  MUST(cudaMemcpyToSymbol(factors, values, sizeof values));
  managed[1] += 10;
  Buffer<int4> out(1);
  use_variables<<<1, 4, sizeof values>>>(out.data, &managed[1]);
  int4 got = out.read()[0];
  expect_equal<int>({got.x, got.y, got.z, got.w, managed[2]}, {1004, 5, 16, 1, 23});
}

static_assert(alignof(char4) == 4 && alignof(float2) == 8 && alignof(float3) == 4 && alignof(double4) == 16);
