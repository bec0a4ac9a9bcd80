// Integer intrinsics, and the overloads of `min` and `max`.
#pragma once

#include "../vector_types.h"

WAVELIFT_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
WAVELIFT_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
WAVELIFT_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
WAVELIFT_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
WAVELIFT_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
WAVELIFT_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
WAVELIFT_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
WAVELIFT_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

WAVELIFT_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
WAVELIFT_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
WAVELIFT_DEVICE long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
WAVELIFT_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
WAVELIFT_DEVICE int __mul24(int a, int b) {
  return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8);
}
WAVELIFT_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

WAVELIFT_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
WAVELIFT_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
WAVELIFT_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
WAVELIFT_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
WAVELIFT_DEVICE unsigned __sad(int a, int b, unsigned sum) { return sum + (a < b ? unsigned(b) - a : unsigned(a) - b); }
WAVELIFT_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a < b ? b - a : a - b); }

WAVELIFT_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
WAVELIFT_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) >> (shift < 32 ? shift : 32);
}
WAVELIFT_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
WAVELIFT_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

WAVELIFT_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    unsigned selector = selectors >> 4 * i;
    result |= ((selector & 4 ? high : low) >> 8 * (selector & 3) & 0xff) << 8 * i;
  }
  return result;
}

// The position of the `offset`th set bit of `mask`, counted from `base` in the direction of its sign.
WAVELIFT_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  int step = offset > 0 ? 1 : -1;
#pragma nounroll
  for (unsigned position = base; position < 32; position += step)
    if (mask >> position & 1 && (offset -= step) == 0) return position;
  return ~0u;
}

WAVELIFT_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
WAVELIFT_DEVICE long labs(long x) { return x < 0 ? 0ul - x : x; }
WAVELIFT_DEVICE long long llabs(long long x) { return labs(x); }

#define WAVELIFT_ORDER(least, most, Result, A, B)                                          \
  WAVELIFT_BOTH Result least(A a, B b) { return (Result)a < (Result)b ? a : b; }           \
  WAVELIFT_BOTH Result most(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define WAVELIFT_ORDERS(T)                                                                 \
  WAVELIFT_ORDER(min, max, T, T, T) WAVELIFT_ORDER(min, max, unsigned T, unsigned T, unsigned T) \
  WAVELIFT_ORDER(min, max, unsigned T, T, unsigned T) WAVELIFT_ORDER(min, max, unsigned T, unsigned T, T)
WAVELIFT_ORDERS(int)
WAVELIFT_ORDERS(long)
WAVELIFT_ORDERS(long long)
WAVELIFT_ORDER(umin, umax, unsigned, unsigned, unsigned)
WAVELIFT_ORDER(llmin, llmax, long long, long long, long long)
WAVELIFT_ORDER(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
#undef WAVELIFT_ORDER
#undef WAVELIFT_ORDERS

#define WAVELIFT_ORDER(Result, A, B, suffix)                                       \
  WAVELIFT_BOTH Result min(A a, B b) { return __builtin_fmin##suffix(a, b); }      \
  WAVELIFT_BOTH Result max(A a, B b) { return __builtin_fmax##suffix(a, b); }
WAVELIFT_ORDER(float, float, float, f)
WAVELIFT_ORDER(double, double, double, )
WAVELIFT_ORDER(double, float, double, )
WAVELIFT_ORDER(double, double, float, )
#undef WAVELIFT_ORDER
