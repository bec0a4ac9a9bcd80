// What the tests of the HIP calls share, beyond check.h.
#pragma once
#include "check.h"

#include <atomic>
#include <thread>

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

#define EXPECT(condition)                                    \
  do {                                                       \
    if (!(condition)) {                                      \
      std::printf("  line %d: %s\n", __LINE__, #condition);  \
      wrong_values++;                                        \
    }                                                        \
  } while (0)

#define FAILS(call, wanted)                                                              \
  do {                                                                                   \
    if (hipError_t status = (call); status != wanted) {                                  \
      std::printf("  line %d: %s gives %s\n", __LINE__, #call, hipGetErrorName(status)); \
      wrong_values++;                                                                    \
    }                                                                                    \
    (void)hipGetLastError();                                                             \
  } while (0)

// The result that a call stores through its argument `&it`.
#define RESULT(Type, call) \
  [&] {                    \
    Type it{};             \
    MUST(call);            \
    return it;             \
  }()

// Words that the host can look at while kernels run.
struct Pinned {
  int *data;
  explicit Pinned(size_t count = 1) {
    MUST(hipHostMalloc(&data, count * sizeof(int)));
    std::fill_n(data, count, 0);
  }
  Pinned(const Pinned &) = delete;
  ~Pinned() { (void)hipHostFree(data); }
  int operator[](size_t index) const { return __atomic_load_n(data + index, __ATOMIC_SEQ_CST); }
  void set(int value) const { __atomic_store_n(data, value, __ATOMIC_SEQ_CST); }
};

struct Stream {
  hipStream_t handle;
  explicit Stream(unsigned flags = 0) { MUST(hipStreamCreateWithFlags(&handle, flags)); }
  Stream(const Stream &) = delete;
  ~Stream() { (void)hipStreamDestroy(handle); }
  operator hipStream_t() const { return handle; }
};

// Adds a decimal digit to a number, which thereby tells the order of the launches.
__global__ void append_digit(int *number, int digit) { *number = *number * 10 + digit; }

// Holds up its stream until the word is set.
__global__ void wait_for(volatile int *word) {
  while (!*word) {}
}
