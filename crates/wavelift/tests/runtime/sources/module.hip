// The module that messages.hip loads, both as a bundle and as a bare code object.
#include <hip/hip_runtime.h>

__device__ int offset = 100;

extern "C" __global__ __launch_bounds__(256) void scale(char factor, int *values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i * factor + offset;
}
