// Textures and surfaces do not run. Their types are here since CUB's headers name them, and the calls
// that would make one are errors that say so.
#pragma once

#include "driver_types.h"

#define WAVELIFT_NO_TEXTURES __attribute__((error("wavelift does not support textures or surfaces")))

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeMipmappedArray, cudaResourceTypeLinear, cudaResourceTypePitch2D };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaChannelFormatKind { cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat };

struct cudaChannelFormatDesc {
  int x, y, z, w;
  enum cudaChannelFormatKind f;
};

struct cudaResourceDesc {
  enum cudaResourceType resType;
  union {
    struct {
      void *devPtr;
      struct cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
  } res;
};

struct cudaTextureDesc {
  enum cudaTextureReadMode readMode;
};

#ifdef __cplusplus
template <class T> WAVELIFT_NO_TEXTURES cudaChannelFormatDesc cudaCreateChannelDesc();
#endif
WAVELIFT_NO_TEXTURES cudaError_t cudaCreateTextureObject(cudaTextureObject_t *, const struct cudaResourceDesc *,
                                                         const struct cudaTextureDesc *, const void *);
WAVELIFT_NO_TEXTURES cudaError_t cudaDestroyTextureObject(cudaTextureObject_t);

#undef WAVELIFT_NO_TEXTURES
