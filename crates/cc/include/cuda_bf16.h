// The upper half of a float, `__nv_bfloat16`, and pairs of them.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

#define WL_ONE __nv_bfloat16
#define WL_TWO __nv_bfloat162
#define WL_RAW_ONE __nv_bfloat16_raw
#define WL_RAW_TWO __nv_bfloat162_raw
#define WL_NAMED(before, after) before##bfloat16##after
#define WL_FRACTION_BITS 7
#define WL_HAS_OPERATORS_OF_ONE !__CUDA_NO_BFLOAT16_OPERATORS__
#define WL_HAS_OPERATORS_OF_TWO !__CUDA_NO_BFLOAT162_OPERATORS__
#include "wavelift/narrow_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
WAVELIFT_BOTH __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return __nv_bfloat162(x, x); }

#endif
