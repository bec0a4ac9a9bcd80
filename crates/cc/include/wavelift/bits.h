// Reads the bits of one type as another.
#pragma once

#include "../host_defines.h"

namespace __wavelift {

template <class To, class From> WAVELIFT_BOTH To same_bits(const From &from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To to;
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

} // namespace __wavelift
