// An ordinary HIP program: it draws the Mandelbrot set on the GPU, one thread a character.
//
//   hipcc -O2 --offload-arch=gfx803 examples/mandelbrot.hip -o mandelbrot
//   wavelift exec ./mandelbrot
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int columns = 78, rows = 25, limit = 256;

__host__ __device__ int steps_to_escape(int column, int row) {
#pragma clang fp contract(off)  // Fusing differs between host and device, and would move the edge.
  float c_real = -2.1f + 2.8f * column / columns, c_imaginary = -1.2f + 2.4f * row / (rows - 1);
  float real = 0, imaginary = 0;
  int steps = 0;
  for (; steps < limit && real * real + imaginary * imaginary < 4; steps++) {
    float next = real * real - imaginary * imaginary + c_real;
    imaginary = 2 * real * imaginary + c_imaginary;
    real = next;
  }
  return steps;
}

__global__ void draw(int *picture) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < columns && row < rows) picture[row * columns + column] = steps_to_escape(column, row);
}

void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorString(status));
  std::exit(1);
}

int main() {
  hipDeviceProp_t device;
  check(hipGetDeviceProperties(&device, 0));

  std::vector<int> picture(columns * rows);
  size_t bytes = picture.size() * sizeof(int);
  int *on_device;
  check(hipMalloc(&on_device, bytes));
  draw<<<dim3((columns + 15) / 16, (rows + 15) / 16), dim3(16, 16)>>>(on_device);
  check(hipGetLastError());
  check(hipMemcpy(picture.data(), on_device, bytes, hipMemcpyDeviceToHost));
  check(hipFree(on_device));

  int differences = 0;
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      int steps = picture[row * columns + column];
      differences += steps != steps_to_escape(column, row);
      std::putchar(steps == limit ? '@' : " ..::--==++**##"[steps < 30 ? steps / 2 : 14]);
    }
    std::putchar('\n');
  }
  std::printf("Drawn on %s. %d of %zu points differ from the host's.\n", device.name, differences,
              picture.size());
  return differences != 0;
}
