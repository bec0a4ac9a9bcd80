// The short vectors, such as `float4`, and `dim3`.
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

#define WAVELIFT_EACH_VECTOR(apply)                                        \
  apply(char, signed char) apply(uchar, unsigned char)                     \
  apply(short, short) apply(ushort, unsigned short)                        \
  apply(int, int) apply(uint, unsigned int)                                \
  apply(long, long) apply(ulong, unsigned long)                            \
  apply(longlong, long long) apply(ulonglong, unsigned long long)          \
  apply(float, float) apply(double, double)

// Vectors of two and four are aligned to their size, up to 16 bytes.
#define WAVELIFT_VECTORS(name, T)                                                           \
  typedef struct name##1 { T x; } name##1;                                                  \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                      \
  typedef struct name##3 { T x, y, z; } name##3;                                            \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;
WAVELIFT_EACH_VECTOR(WAVELIFT_VECTORS)
#undef WAVELIFT_VECTORS

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned int across = 1, unsigned int down = 1, unsigned int deep = 1)
      : x(across), y(down), z(deep) {}
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
