// Linked with a second build of itself, so that two binaries hold the same kernel and variable.
#include <hip/hip_runtime.h>

template <class T> __device__ T setting;
template <class T> __global__ void get_setting(T *out) { *out = setting<T>; }

#ifdef SECOND
void launch_from_second(int *out) { get_setting<<<1, 1>>>(out); }
#else
#include "api.h"

void launch_from_second(int *out);

CASE(a_template_s_kernel_sees_the_variable_that_the_host_set) {
  Buffer<int> out(2);
  int value = 7;
  MUST(hipMemcpyToSymbol(HIP_SYMBOL(setting<int>), &value, 4));
  get_setting<<<1, 1>>>(out.data);
  launch_from_second(out.data + 1);
  expect_equal(out.read(), {7, 7});
}
#endif
