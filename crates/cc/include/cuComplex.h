// Complex numbers as vectors of two.
#pragma once

#include <math.h>

#include "vector_functions.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// `f` ends the names of the functions.
#define WAVELIFT_COMPLEX(Complex, T, f)                                                                  \
  WAVELIFT_BOTH Complex make_##Complex(T real, T imaginary) { return make_##T##2(real, imaginary); }     \
  WAVELIFT_BOTH T cuCreal##f(Complex z) { return z.x; }                                                  \
  WAVELIFT_BOTH T cuCimag##f(Complex z) { return z.y; }                                                  \
  WAVELIFT_BOTH T cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }                                    \
  WAVELIFT_BOTH Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                       \
  WAVELIFT_BOTH Complex cuCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); } \
  WAVELIFT_BOTH Complex cuCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); } \
  WAVELIFT_BOTH Complex cuCmul##f(Complex a, Complex b) {                                                \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                 \
  }                                                                                                      \
  WAVELIFT_BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  WAVELIFT_BOTH Complex cuCdiv##f(Complex a, Complex b) {                                                \
    T size = cuCabs##f(b);                                                                               \
    Complex turned = cuCmul##f(a, make_##Complex(b.x / size, -b.y / size));                              \
    return make_##Complex(turned.x / size, turned.y / size);                                             \
  }
WAVELIFT_COMPLEX(cuFloatComplex, float, f)
WAVELIFT_COMPLEX(cuDoubleComplex, double, )
#undef WAVELIFT_COMPLEX

WAVELIFT_BOTH cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
WAVELIFT_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
WAVELIFT_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return make_float2((float)z.x, (float)z.y); }
