// Cases whose output the test looks at, each run alone. MODULE names a build of module.hip.
#include "api.h"

#include <cassert>
#include <csignal>
#include <dlfcn.h>
#include <fstream>
#include <hip/hip_ext.h>
#include <sstream>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

CASE(modules) {
  std::string image{std::istreambuf_iterator<char>(std::ifstream(std::getenv("MODULE")).rdbuf()), {}};
  hipModule_t from_file = RESULT(hipModule_t, hipModuleLoad(&it, std::getenv("MODULE")));
  hipModule_t from_memory = RESULT(hipModule_t, hipModuleLoadData(&it, image.data()));
  image.assign(image.size(), 0);
  size_t bytes;
  MUST(hipMemsetD32(RESULT(void *, hipModuleGetGlobal(&it, &bytes, from_memory, "offset")), 7, 1));
  EXPECT(bytes == 4);

  Buffer<int> values(128);
  struct { char factor; int *values; } packed{3, values.data};
  void *separate[] = {&packed.factor, &packed.values};
  hipFunction_t scale = RESULT(hipFunction_t, hipModuleGetFunction(&it, from_file, "scale"));
  EXPECT(RESULT(int, hipFuncGetAttribute(&it, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, scale)) == 256);
  MUST(hipModuleLaunchKernel(scale, 2, 1, 1, 64, 1, 1, 0, 0, separate, nullptr));
  MUST(hipModuleUnload(from_file));
  expect_equal(values.read(), tabulate(128, [](int i) { return 3 * i + 100; }));
  FAILS(hipModuleLaunchKernel(scale, 2, 1, 1, 64, 1, 1, 0, 0, separate, nullptr), hipErrorInvalidDeviceFunction);

  bytes = sizeof packed;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes, HIP_LAUNCH_PARAM_END};
  scale = RESULT(hipFunction_t, hipModuleGetFunction(&it, from_memory, "scale"));
  MUST(hipExtModuleLaunchKernel(scale, 128, 1, 1, 32, 1, 1, 0, 0, nullptr, extra));
  expect_equal(values.read(), tabulate(128, [](int i) { return 3 * i + 7; }));
}

CASE(wrong_modules) {
  hipModule_t module;
  hipFunction_t function;
  FAILS(hipModuleLoad(&module, "absent.co"), hipErrorFileNotFound);
  FAILS(hipModuleLoadData(&module, "plain text"), hipErrorInvalidImage);
  FAILS(hipModuleLoad(&module, std::getenv("FOREIGN_MODULE")), hipErrorNoBinaryForGpu);
  MUST(hipModuleLoad(&module, std::getenv("MODULE")));
  FAILS(hipModuleGetFunction(&function, module, "scael"), hipErrorNotFound);
}

__global__ __launch_bounds__(64) void narrow() {}

CASE(wrong_launches) {
  auto launch = [](dim3 grid, dim3 block, size_t shared) { return hipLaunchKernel((void *)narrow, grid, block, nullptr, shared, 0); };
  FAILS(launch(1, dim3(64, 32), 0), hipErrorInvalidConfiguration);
  FAILS(launch(1, 65, 0), hipErrorLaunchFailure);
  FAILS(launch(1, 1, 70000), hipErrorInvalidValue);
  FAILS(launch(0, 1, 0), hipErrorInvalidValue);
  FAILS(launch(1 << 26, 64, 0), hipErrorInvalidConfiguration);
  FAILS(hipLaunchCooperativeKernel((void *)narrow, 100000, 64, nullptr, 0, 0), hipErrorCooperativeLaunchTooLarge);
  MUST(launch(1, 64, 0));
}

CASE(wrong_copies) {
  Buffer<int> buffer(4);
  int host[8] = {};
  for (int i = 0; i < 3; i++) FAILS(hipMemcpy(buffer.data + 1, host, 16, hipMemcpyHostToDevice), hipErrorInvalidValue);
  FAILS(hipMemcpy(host, (void *)4096, 4, hipMemcpyDefault), hipErrorInvalidValue);
  void *freed = RESULT(void *, hipMalloc(&it, 32));
  MUST(hipFree(freed));
  FAILS(hipMemcpy(freed, buffer.data, 4, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipFree(freed), hipErrorInvalidValue);
}

CASE(waiting_in_a_callback) {
  hipError_t inside = hipSuccess;
  auto callback = [](hipStream_t, hipError_t, void *data) { *(hipError_t *)data = hipDeviceSynchronize(); };
  MUST(hipStreamAddCallback(0, callback, &inside, 0));
  MUST(hipDeviceSynchronize());
  EXPECT(inside == hipErrorIllegalState);
}

__global__ void print_formats(const char *text, int *length) {
  *length = printf("%d %5u %llx %c %.2f %e %s|%-4s|%%\n", -7, 8u, 1ull << 40, 'x', 2.5f, 1e100, text, "ab");
}

CASE(printf_formats) {
  std::string text(100, 't');
  Buffer<char> buffer(vector<char>(text.c_str(), text.c_str() + 101));
  Buffer<int> length(1);
  std::printf("before\n");
  print_formats<<<1, 1>>>(buffer.data, length.data);
  std::printf("%d\n", length.read()[0]);
}

__global__ void print_threads() {
  if (global_x() % 3) printf("thread %d\n", global_x());
}

// Nothing waits for the kernel but the program's end.
CASE(printf_from_many_threads) {
  print_threads<<<20, 150>>>();
  std::exit(0);
}

static struct Late {
  bool launches = false;
  ~Late() {
    if (launches) print_threads<<<1, 2>>>();
  }
} late;

CASE(launch_from_a_static_destructor) { late.launches = true; }

CASE(waiting_for_a_signal) {
  Buffer<int> number(1);
  append_digit<<<64, 1>>>(number.data, 0);
  MUST(hipDeviceSynchronize());
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  kill(getpid(), SIGTERM);
  int caught = 0;
  EXPECT(sigwait(&signals, &caught) == 0 && caught == SIGTERM);
}

CASE(read_only_memory) {
  auto pages = [](int protection) { return (int *)mmap(nullptr, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); };
  FAILS(hipHostRegister(pages(PROT_NONE), 4096, 0), hipErrorInvalidValue);
  int *constant = pages(PROT_READ);
  MUST(hipHostRegister(constant, 4096, 0));
  append_digit<<<1, 1>>>(constant, 1);
  FAILS(hipDeviceSynchronize(), hipErrorIllegalAddress);
  MUST(hipDeviceReset());
}

template <class Child> void expect_of_child(Child child) {
  if (fork() == 0) child(), std::exit(wrong_values);
  int status = -1;
  wait(&status);
  EXPECT(status == 0);
}

CASE(forks) {
  expect_of_child([] { print_threads<<<1, 2>>>(); });
  Pinned gate;
  wait_for<<<1, 1>>>(gate.data);
  expect_of_child([] { FAILS(hipDeviceSynchronize(), hipErrorNotInitialized); });
  gate.set(1);
}

__global__ void insist(int limit) { assert(global_x() < limit); }

CASE(failed_assertion) {
  insist<<<2, 64>>>(128);
  MUST(hipDeviceSynchronize());
  insist<<<2, 64>>>(127);
  FAILS(hipDeviceSynchronize(), hipErrorLaunchFailure);
  MUST(hipDeviceReset());
}

CASE(a_fault_stops_all_streams_until_a_reset) {
  {
    Stream spinning, faulting;
    Pinned never, number;
    wait_for<<<1, 1, 0, spinning>>>(never.data);
    append_digit<<<1, 1, 0, faulting>>>(nullptr, 1);
    append_digit<<<1, 1, 0, faulting>>>(number.data, 2);
    FAILS(hipDeviceSynchronize(), hipErrorIllegalAddress);
    FAILS(hipGetLastError(), hipErrorIllegalAddress);
    FAILS(hipMemset(number.data, 1, 4), hipErrorIllegalAddress);
    EXPECT(number[0] == 0);
  }
  MUST(hipDeviceReset());
  Buffer<int> number(1);
  append_digit<<<1, 1>>>(number.data, 3);
  EXPECT(number.read()[0] == 3);
}

// Calls each function that NAMES lists, twice.
CASE(unsupported) {
  std::istringstream names(std::getenv("NAMES"));
  for (std::string name; names >> name;) {
    auto function = (hipError_t(*)())dlsym(RTLD_DEFAULT, name.c_str());
    for (int i = 0; i < 2; i++) {
      (void)function();
      FAILS(hipGetLastError(), hipErrorNotSupported);
    }
  }
  hipIpcMemHandle_t handle;
  FAILS(hipIpcGetMemHandle(&handle, nullptr), hipErrorNotSupported);
}
