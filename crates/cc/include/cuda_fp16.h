// IEEE's 16-bit float, `__half`, and pairs of them.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define WL_ONE __half
#define WL_TWO __half2
#define WL_RAW_ONE __half_raw
#define WL_RAW_TWO __half2_raw
#define WL_NAMED(before, after) before##half##after
#define WL_FRACTION_BITS 10
#define WL_HAS_OPERATORS_OF_ONE !__CUDA_NO_HALF_OPERATORS__
#define WL_HAS_OPERATORS_OF_TWO !__CUDA_NO_HALF2_OPERATORS__
#include "wavelift/narrow_float.h"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
WAVELIFT_BOTH __half2 __half2half2(__half x) { return __half2(x, x); }

#endif
