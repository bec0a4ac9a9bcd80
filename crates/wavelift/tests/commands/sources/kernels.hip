// The kernels that the tests of `run` and `info` use, and a program that goes wrong as it is told.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>

extern "C" __global__ void saxpy(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

extern "C" __global__ __launch_bounds__(64) void add_index(unsigned *values) {
  values[threadIdx.x] += threadIdx.x;
}

extern "C" __global__ void reverse(unsigned short *out) {
  extern __shared__ unsigned short staged[];
  int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
  staged[thread] = blockIdx.y * threads + thread;
  __syncthreads();
  out[blockIdx.y * threads + thread] = staged[threads - 1 - thread];
}

__global__ void add_scalars(double *out, signed char a, unsigned short b, long long c, double d) {
  *out = a + b + c + d;
}

// One thread of one block strays by `distance` elements.
extern "C" __global__ void stray_store(int *values, long long distance) {
  values[threadIdx.x + (blockIdx.x == 2 && threadIdx.x == 71 ? distance : 0)] = 7;
}

extern "C" __global__ void stray_load(int *values, long long distance) {
  values[threadIdx.x] = values[threadIdx.x + (blockIdx.x == 2 && threadIdx.x == 71 ? distance : 0)] + 1;
}

extern "C" __global__ void stray_atomic(int *values, long long distance) {
  atomicAdd(&values[threadIdx.x + (blockIdx.x == 2 && threadIdx.x == 71 ? distance : 0)], 1);
}

extern "C" __global__ void graphics(int *, long long reached) {
  if (reached && blockIdx.x == 2 && threadIdx.x >= 71) asm volatile("exp mrt0 v0, v0, v0, v0");
}

int on_host[128];

// Usage: PROGRAM store|load|atomic|graphics none|host|null|past|freed [abort|STATUS]
int main(int argc, char **argv) {
  std::string access = argv[1], target = argv[2], ending = argc > 3 ? argv[3] : "0";
  auto kernel = access == "store" ? stray_store : access == "load" ? stray_load : access == "atomic" ? stray_atomic : graphics;
  int *values, *freed;
  if (hipError_t status = hipMalloc(&values, 128 * sizeof(int))) return std::puts(hipGetErrorName(status)), 0;
  if (hipMalloc(&freed, 4096) || hipFree(freed)) return 9;
  int *address = target == "host" ? on_host : target == "null" ? nullptr : target == "past" ? values + 128
               : target == "freed" ? freed : values + 71;
  kernel<<<4, 128>>>(values, (intptr_t(address) - intptr_t(values + 71)) / 4);
  hipError_t launched = hipGetLastError(), finished = hipDeviceSynchronize();
  std::printf("launch %s, host memory %s\n", launched || finished ? "failed" : "succeeded", on_host[0] ? "changed" : "untouched");
  std::fflush(stdout);
  if (ending == "abort") std::abort();
  return std::stoi(ending);
}
