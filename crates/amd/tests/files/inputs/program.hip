// Templates, which get sections of their own, recursion, shared memory and variables.
#include <hip/hip_runtime.h>

__device__ int weights[4] = {1, 2, 3, 4};
__constant__ float scales[2] = {1.5f, 2};

__device__ __noinline__ int fold(int n) { return n > 1 ? fold(n - 1) * n + weights[n & 3] : 1; }

template <class T> __global__ void spread(T *out, int n) {
  __shared__ int tile[64];
  tile[threadIdx.x] = n;
  __syncthreads();
  out[threadIdx.x] = T(fold(n)) / scales[n & 1] + tile[n] + "text"[n];
}

int main() {
  spread<double><<<1, 64>>>(nullptr, 1);
  spread<float><<<1, 64>>>(nullptr, 1);
}
