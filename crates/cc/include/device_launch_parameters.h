// An older name for a part of the runtime header.
#include "cuda_runtime.h"
