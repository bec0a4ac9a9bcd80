// `make_float4` and its kin.
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define WAVELIFT_MAKERS(name, T)                                                                  \
  WAVELIFT_BOTH name##1 make_##name##1(T x) { name##1 v = {x}; return v; }                        \
  WAVELIFT_BOTH name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; }                \
  WAVELIFT_BOTH name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; }        \
  WAVELIFT_BOTH name##4 make_##name##4(T x, T y, T z, T w) { name##4 v = {x, y, z, w}; return v; }
WAVELIFT_EACH_VECTOR(WAVELIFT_MAKERS)
#undef WAVELIFT_MAKERS

#endif
