// Many programs include this only for the release number. There is no driver API.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12000
