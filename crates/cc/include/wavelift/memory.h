// Loads and stores with cache hints, address spaces, and the C library's copies.
#pragma once

#include "bits.h"

namespace __wavelift {

template <class T> struct Exactly {
  using Type = T;
};

// A load that is made anew each time, as programs that poll with it expect.
template <class T> WAVELIFT_DEVICE T load_anew(const T *address) {
  using Word = std::conditional<alignof(T) % 8 == 0, long, typename std::conditional<alignof(T) % 4 == 0, int, char>::type>;
  typename Word::type words[sizeof(T) / sizeof(typename Word::type)];
#pragma unroll
  for (unsigned i = 0; i < sizeof words / sizeof *words; i++)
    words[i] = reinterpret_cast<const volatile typename Word::type *>(address)[i];
  return same_bits<T>(words);
}

} // namespace __wavelift

#define WAVELIFT_LOAD(name, result) \
  template <class T> WAVELIFT_DEVICE T name(const T *address) { return result; }
WAVELIFT_LOAD(__ldg, *address)
WAVELIFT_LOAD(__ldca, *address)
WAVELIFT_LOAD(__ldcs, *address)
WAVELIFT_LOAD(__ldlu, *address)
WAVELIFT_LOAD(__ldcg, __wavelift::load_anew(address))
WAVELIFT_LOAD(__ldcv, __wavelift::load_anew(address))
#undef WAVELIFT_LOAD

#define WAVELIFT_STORE(name)                                                                        \
  template <class T> WAVELIFT_DEVICE void name(T *address, typename __wavelift::Exactly<T>::Type value) { \
    *address = value;                                                                               \
  }
WAVELIFT_STORE(__stwb)
WAVELIFT_STORE(__stcg)
WAVELIFT_STORE(__stcs)
WAVELIFT_STORE(__stwt)
#undef WAVELIFT_STORE

#define WAVELIFT_SPACE(Name, name, builtin, number)                                         \
  WAVELIFT_DEVICE unsigned __is##Name(const void *address) { return builtin(address); }     \
  WAVELIFT_DEVICE size_t __cvta_generic_to_##name(const void *address) {                    \
    return (size_t)(const __attribute__((address_space(number))) void *)address;            \
  }                                                                                         \
  WAVELIFT_DEVICE void *__cvta_##name##_to_generic(size_t address) {                        \
    return (void *)(__attribute__((address_space(number))) void *)address;                  \
  }
WAVELIFT_SPACE(Global, global, __nvvm_isspacep_global, 1)
WAVELIFT_SPACE(Shared, shared, __nvvm_isspacep_shared, 3)
WAVELIFT_SPACE(Constant, constant, __nvvm_isspacep_const, 4)
WAVELIFT_SPACE(Local, local, __nvvm_isspacep_local, 5)
#undef WAVELIFT_SPACE

WAVELIFT_DEVICE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
WAVELIFT_DEVICE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

namespace std {
using ::memcpy;
using ::memset;
} // namespace std
