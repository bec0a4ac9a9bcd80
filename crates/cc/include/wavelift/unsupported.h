// Device functions that do not run, declared so that a use gets an error that says so.
#pragma once

#define WAVELIFT_REFUSE(name, what)                  \
  template <class T = void, class... Arguments>      \
  __device__ T name(Arguments...) __attribute__((unavailable("wavelift does not support " what)));
#define WAVELIFT_SHAPE(shape)                                                                  \
  WAVELIFT_REFUSE(tex##shape, "textures") WAVELIFT_REFUSE(tex##shape##Lod, "textures")         \
  WAVELIFT_REFUSE(tex##shape##Grad, "textures")                                                \
  WAVELIFT_REFUSE(surf##shape##read, "surfaces") WAVELIFT_REFUSE(surf##shape##write, "surfaces")
WAVELIFT_SHAPE(1D)
WAVELIFT_SHAPE(2D)
WAVELIFT_SHAPE(3D)
WAVELIFT_SHAPE(1DLayered)
WAVELIFT_SHAPE(2DLayered)
WAVELIFT_SHAPE(Cubemap)
WAVELIFT_SHAPE(CubemapLayered)
WAVELIFT_REFUSE(tex2Dgather, "textures")
#undef WAVELIFT_SHAPE
#undef WAVELIFT_REFUSE

// CUB's headers name this one in a template that few programs use.
template <class T, class Texture> __device__ T tex1Dfetch(Texture, int) {
  static_assert(sizeof(T) == 0, "wavelift does not support textures");
}

// Thrust and CUB name these in code that only a launch from device code would use.
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *arguments, dim3 grid, dim3 block, unsigned shared, cudaStream_t);
__host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
