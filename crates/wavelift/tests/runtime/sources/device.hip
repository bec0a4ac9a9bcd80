// The device's properties and limits, occupancy, cooperative launches, device malloc and reset.
#include "api.h"

#include <hip/hip_cooperative_groups.h>

// HIP 5.2 lacks this call, which later versions have.
extern "C" __attribute__((weak)) hipError_t hipDeviceSetLimit(int limit, size_t value);

hipDeviceProp_t properties() { return RESULT(hipDeviceProp_t, hipGetDeviceProperties(&it, 0)); }

CASE(properties_describe_gfx803) {
  hipDeviceProp_t device = properties();
  EXPECT(RESULT(int, hipGetDeviceCount(&it)) == 1 && RESULT(int, hipRuntimeGetVersion(&it)) == HIP_VERSION);
  EXPECT(!std::strcmp(device.gcnArchName, "gfx803") && device.gcnArch == 803 && device.major == 8);
  EXPECT(device.warpSize == 64 && device.maxThreadsPerBlock == 1024 && device.sharedMemPerBlock == 65536);
  EXPECT(device.arch.hasDoubles && device.arch.hasWarpShuffle && device.arch.has3dGrid && !device.arch.hasSurfaceFuncs);
  EXPECT(RESULT(int, hipDeviceGetAttribute(&it, hipDeviceAttributeMultiprocessorCount, 0)) == device.multiProcessorCount);
  char name[5];
  MUST(hipDeviceGetName(name, sizeof name, 0));
  EXPECT(!std::strcmp(name, "wave"));
  FAILS(hipGetDeviceProperties(&device, 1), hipErrorInvalidDevice);
}

CASE(the_driver_s_calls_agree_with_the_properties) {
  hipDeviceProp_t device = properties();
  MUST(hipInit(0));
  hipCtx_t context = RESULT(hipCtx_t, hipCtxCreate(&it, 0, RESULT(hipDevice_t, hipDeviceGet(&it, 0))));
  MUST(hipCtxPushCurrent(context));
  EXPECT(RESULT(hipCtx_t, hipCtxPopCurrent(&it)) == context);
  int major, minor;
  MUST(hipDeviceComputeCapability(&major, &minor, 0));
  EXPECT(major == device.major && minor == device.minor);
  EXPECT(RESULT(size_t, hipDeviceTotalMem(&it, 0)) == device.totalGlobalMem);
  char bus[20];
  MUST(hipDeviceGetPCIBusId(bus, sizeof bus, 0));
  EXPECT(RESULT(int, hipDeviceGetByPCIBusId(&it, bus)) == RESULT(int, hipGetDevice(&it)));
  MUST(hipSetDeviceFlags(hipDeviceScheduleYield | hipDeviceMapHost));
  EXPECT(RESULT(unsigned, hipGetDeviceFlags(&it)) == hipDeviceScheduleYield);
  FAILS(hipDeviceEnablePeerAccess(1, 0), hipErrorInvalidDevice);
  MUST(hipCtxDestroy(context));
}

__global__ __launch_bounds__(128) void with_shared_memory(int *out) {
  __shared__ int words[5000];
  words[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = words[*out];
}

CASE(attributes_and_occupancy_follow_the_kernel) {
  auto attributes = RESULT(hipFuncAttributes, hipFuncGetAttributes(&it, (void *)with_shared_memory));
  EXPECT(attributes.maxThreadsPerBlock == 128 && attributes.sharedSizeBytes == 20000);
  auto resident = [](size_t added) {
    return RESULT(int, hipOccupancyMaxActiveBlocksPerMultiprocessor(&it, with_shared_memory, 64, added));
  };
  EXPECT(resident(0) == 3 && resident(20000) == 1 && resident(50000) == 0);
  int blocks, threads;
  MUST(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, with_shared_memory, 0, 0));
  EXPECT(threads == 128 && blocks == 3 * properties().multiProcessorCount);
}

// Each round moves every value by one block, which is right only if all blocks wait for each other.
__global__ void rotate(int *values, int rounds) {
  auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; round++) {
    int value = values[(grid.thread_rank() + blockDim.x) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = value + grid.is_valid();
    grid.sync();
  }
}

CASE(all_blocks_that_occupancy_promises_can_cooperate) {
  for (int threads : {64, 200, 1024}) {
    int blocks = properties().multiProcessorCount * RESULT(int, hipOccupancyMaxActiveBlocksPerMultiprocessor(&it, rotate, threads, 0));
    int count = blocks * threads, rounds = 2;
    Buffer<int> values(tabulate(count, [](int i) { return i; }));
    void *arguments[] = {&values.data, &rounds};
    MUST(hipLaunchCooperativeKernel((void *)rotate, blocks, threads, arguments, 0, 0));
    expect_equal(values.read(), tabulate(count, [&](int i) { return (i + 2 * threads) % count + 2; }));
  }
}

__device__ NOINLINE int sum_down(int n) {
  volatile int frame[32];
  frame[n & 31] = n;
  return n == 0 ? 0 : sum_down(n - 1) + frame[n & 31];
}

__global__ void recurse(int *n) { *n = sum_down(*n); }

CASE(the_stack_limit_makes_room_for_deep_recursion) {
  const int stack_size = 0;
  MUST(hipDeviceSetLimit(stack_size, 200000));
  EXPECT(RESULT(size_t, hipDeviceGetLimit(&it, hipLimit_t(stack_size))) == 200000);
  Buffer<int> n(vector<int>{1000});
  recurse<<<1, 1>>>(n.data);
  EXPECT(n.read()[0] == 500500);
  EXPECT(RESULT(size_t, hipDeviceGetLimit(&it, hipLimitMallocHeapSize)) > 0);
}

// Small blocks come from slabs, and large ones straight from the host.
BOTH int words_of(int thread) { return thread % 5 == 4 ? 2000 : 1 + thread % 3 * 9; }

__global__ void allocate(int **blocks, size_t word_bytes) {
  int me = global_x(), *block = blocks[me] = (int *)malloc(word_bytes * words_of(me));
  for (int i = 0; block && i < words_of(me); i++) block[i] = me;
}

__global__ void add_up_and_free(int **blocks, int *sums) {
  int me = global_x();
  for (int i = 0; i < words_of(me); i++) sums[me] += blocks[me][i];
  free(blocks[me]);
}

CASE(device_malloc_lasts_between_launches) {
  Buffer<int *> blocks(140);
  for (int round = 0; round < 2; round++) {
    Buffer<int> sums(140);
    allocate<<<2, 70>>>(blocks.data, 4);
    add_up_and_free<<<2, 70>>>(blocks.data, sums.data);
    expect_equal(sums.read(), tabulate(140, [](int i) { return i * words_of(i); }));
  }
  allocate<<<1, 1>>>(blocks.data, size_t(1) << 60);
  EXPECT(blocks.read()[0] == nullptr);
}

__device__ int launches = 5;
__global__ void count_launch() { launches++; }

CASE(a_reset_frees_everything_and_restores_variables) {
  void *memory = RESULT(void *, hipMalloc(&it, 100));
  hipStream_t stream = RESULT(hipStream_t, hipStreamCreate(&it));
  count_launch<<<1, 1, 0, stream>>>();
  MUST(hipDeviceReset());
  hipPointerAttribute_t attributes;
  FAILS(hipPointerGetAttributes(&attributes, memory), hipErrorInvalidValue);
  FAILS(hipStreamQuery(stream), hipErrorInvalidHandle);
  count_launch<<<1, 1>>>();
  EXPECT(RESULT(int, hipMemcpyFromSymbol(&it, HIP_SYMBOL(launches), 4)) == 6);
}
