// Allocations of each kind, copies and fills of each shape, variables, and what pointers tell.
#include "api.h"

__global__ void add(int *values, int amount) { values[global_x()] += amount; }

vector<int> counting(size_t count, int first = 0) {
  return tabulate(count, [&](int i) { return first + i; });
}

CASE(linear_copies) {
  // The larger size is split among threads.
  for (size_t count : {size_t(5), size_t(3) << 20 | 77}) {
    vector<int> source = counting(count), back(count);
    Buffer<int> a(count), b(count), c(count);
    size_t bytes = 4 * count;
    MUST(hipMemcpyHtoD(a.data, source.data(), bytes));
    MUST(hipMemcpyDtoDAsync(b.data, a.data, bytes, 0));
    MUST(hipMemcpyPeer(c.data, 0, b.data, 0, bytes));
    MUST(hipMemcpy(back.data(), c.data, bytes, hipMemcpyDefault));
    expect_equal(back, source);
  }
  int from = 7, to = 0;
  MUST(hipMemcpy(&to, &from, 4, hipMemcpyHostToHost));
  EXPECT(to == 7);
  MUST(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
}

__device__ u8 scratch[16];

// Two bytes go from call to call, and then fills follow them.
CASE(every_other_way_to_copy) {
  Stream stream;
  Buffer<u8> a(16), b(16);
  vector<u8> host(16);
  u8 first[] = {1, 2};
  hip_Memcpy2D rows{};
  rows.srcMemoryType = rows.dstMemoryType = hipMemoryTypeDevice, rows.WidthInBytes = 1, rows.Height = 2;
  rows.srcDevice = a.data + 4, rows.dstDevice = b.data + 4;
  hipMemcpy3DParms box{};
  box.srcPtr = make_hipPitchedPtr(b.data + 4, 1, 1, 1), box.dstPtr = make_hipPitchedPtr(a.data + 6, 1, 1, 1);
  box.extent = make_hipExtent(1, 1, 2), box.kind = hipMemcpyDeviceToDevice;
  MUST(hipMemcpyHtoDAsync(a.data, first, 2, stream));
  MUST(hipMemcpyDtoD(b.data, a.data, 2));
  MUST(hipMemcpyPeerAsync(a.data + 2, 0, b.data, 0, 2, stream));
  MUST(hipMemcpyWithStream(b.data + 2, a.data + 2, 2, hipMemcpyDeviceToDevice, stream));
  MUST(hipMemcpyToSymbol(HIP_SYMBOL(scratch), b.data + 2, 2, 5, hipMemcpyDeviceToDevice));
  MUST(hipMemcpyFromSymbolAsync(a.data + 4, HIP_SYMBOL(scratch), 2, 5, hipMemcpyDeviceToDevice, stream));
  MUST(hipMemcpyParam2DAsync(&rows, stream));
  MUST(hipMemcpy3D(&box));
  MUST(hipMemset2DAsync(a.data + 8, 2, 3, 1, 2, stream));
  MUST(hipMemset3DAsync(make_hipPitchedPtr(a.data + 9, 1, 1, 2), 4, make_hipExtent(1, 1, 2), stream));
  MUST(hipMemsetD16Async(a.data + 12, 0x0605, 1, stream));
  MUST(hipMemsetD8(a.data + 14, 7, 1));
  MUST(hipMemcpyDtoHAsync(host.data(), a.data, 16, stream));
  MUST(hipStreamSynchronize(stream));
  expect_equal(host, {1, 2, 1, 2, 1, 2, 1, 2, 3, 4, 3, 4, 5, 6, 7, 0});
}

CASE(pageable_memory_is_free_to_reuse_at_once) {
  Stream stream;
  Buffer<int> buffer(64);
  vector<int> source = counting(64);
  MUST(hipMemcpyAsync(buffer.data, source.data(), 256, hipMemcpyHostToDevice, stream));
  source.assign(64, -1);
  expect_equal(buffer.read(), counting(64));
}

CASE(fills) {
  Buffer<u8> buffer(16);
  MUST(hipMemset(buffer.data + 1, 0x1ab, 2));
  MUST(hipMemsetD8Async(buffer.data + 3, 5, 1, 0));
  MUST(hipMemsetD16(buffer.data + 4, 0x0102, 2));
  MUST(hipMemsetD32Async(buffer.data + 8, 0x0a0b0c0d, 1, 0));
  expect_equal(buffer.read(), {0, 0xab, 0xab, 5, 2, 1, 2, 1, 13, 12, 11, 10, 0, 0, 0, 0});
  Buffer<u32> large(3 << 20 | 1);
  MUST(hipMemsetD32(large.data, 0x01020304, large.count));
  expect_equal(large.read(), vector<u32>(large.count, 0x01020304));
}

CASE(two_dimensions) {
  u8 *rows;
  size_t pitch;
  MUST(hipMallocPitch((void **)&rows, &pitch, 10, 4));
  EXPECT(pitch >= 10 && pitch % 256 == 0);
  vector<u8> source = tabulate(36, [](int i) { return u8(i); }), back(44, 99);
  MUST(hipMemset2D(rows, pitch, 200, 10, 4));
  MUST(hipMemcpy2DAsync(rows + pitch + 2, pitch, source.data(), 12, 7, 3, hipMemcpyHostToDevice, 0));
  MUST(hipMemcpy2D(back.data(), 11, rows, pitch, 10, 4, hipMemcpyDeviceToHost));
  expect_equal(back, tabulate(44, [](int i) {
    int x = i % 11, y = i / 11;
    return u8(x == 10 ? 99 : y >= 1 && x >= 2 && x < 9 ? (y - 1) * 12 + x - 2 : 200);
  }));

  u8 corner[6] = {};
  hip_Memcpy2D copy{};
  copy.srcMemoryType = hipMemoryTypeDevice, copy.srcDevice = rows, copy.srcPitch = pitch;
  copy.srcXInBytes = 3, copy.srcY = 2;
  copy.dstMemoryType = hipMemoryTypeHost, copy.dstHost = corner, copy.dstPitch = 3, copy.dstXInBytes = 1;
  copy.WidthInBytes = 2, copy.Height = 2;
  MUST(hipMemcpyParam2D(&copy));
  expect_equal(vector<u8>(corner, corner + 6), {0, 13, 14, 0, 25, 26});
  FAILS(hipMemcpy2D(rows, pitch, source.data(), 4, 5, 2, hipMemcpyHostToDevice), hipErrorInvalidPitchValue);
  MUST(hipFree(rows));
}

CASE(three_dimensions) {
  hipExtent whole = make_hipExtent(6, 5, 4);
  hipPitchedPtr box;
  MUST(hipMalloc3D(&box, whole));
  MUST(hipMemset3D(box, 250, whole));
  vector<u8> source = tabulate(120, [](int i) { return u8(i); }), back(120);
  hipMemcpy3DParms in{};
  in.srcPtr = make_hipPitchedPtr(source.data(), 6, 6, 5), in.srcPos = make_hipPos(0, 1, 2);
  in.dstPtr = box, in.dstPos = make_hipPos(3, 2, 1);
  in.extent = make_hipExtent(2, 3, 2), in.kind = hipMemcpyHostToDevice;
  MUST(hipMemcpy3DAsync(&in, 0));
  HIP_MEMCPY3D out{};
  out.srcMemoryType = hipMemoryTypeDevice, out.srcDevice = box.ptr, out.srcPitch = box.pitch, out.srcHeight = 5;
  out.dstMemoryType = hipMemoryTypeHost, out.dstHost = back.data(), out.dstPitch = 6, out.dstHeight = 5;
  out.WidthInBytes = 6, out.Height = 5, out.Depth = 4;
  MUST(hipDrvMemcpy3D(&out));
  expect_equal(back, tabulate(120, [](int i) {
    unsigned x = i % 6 - 3, y = i / 6 % 5 - 2, z = i / 30 - 1;
    return u8(x < 2 && y < 3 && z < 2 ? x + 6 * (y + 1) + 30 * (z + 2) : 250);
  }));
  MUST(hipFree(box.ptr));
}

CASE(memory_that_both_sides_touch) {
  int *pinned, *managed;
  vector<int> own(64);
  MUST(hipHostMalloc(&pinned, 256, hipHostMallocMapped));
  MUST(hipMallocManaged(&managed, 256));
  MUST(hipHostRegister(own.data(), 256, hipHostRegisterMapped));
  for (int *host : {pinned, managed, own.data()}) {
    std::iota(host, host + 64, 0);
    add<<<1, 64>>>((int *)RESULT(void *, hipHostGetDevicePointer(&it, host, 0)), 5);
    MUST(hipDeviceSynchronize());
    expect_equal(vector<int>(host, host + 64), counting(64, 5));
    auto attributes = RESULT(hipPointerAttribute_t, hipPointerGetAttributes(&it, host + 3));
    EXPECT(attributes.memoryType == hipMemoryTypeHost && attributes.hostPointer == host + 3);
    EXPECT(attributes.isManaged == (host == managed));
  }
  EXPECT(RESULT(unsigned, hipHostGetFlags(&it, pinned)) == hipHostMallocMapped);
  FAILS(hipHostRegister(own.data() + 8, 4, 0), hipErrorHostMemoryAlreadyRegistered);
  MUST(hipHostUnregister(own.data()));
  FAILS(hipHostUnregister(own.data()), hipErrorHostMemoryNotRegistered);
  MUST(hipHostFree(pinned));
  MUST(hipFree(managed));
}

CASE(pointer_information) {
  size_t free_before, free_after, total;
  MUST(hipMemGetInfo(&free_before, &total));
  Buffer<u8> buffer(1000);
  MUST(hipMemGetInfo(&free_after, &total));
  EXPECT(free_before - free_after == 1000 && free_before <= total);
  u8 *inside = buffer.data + 999;
  auto attributes = RESULT(hipPointerAttribute_t, hipPointerGetAttributes(&it, inside));
  EXPECT(attributes.memoryType == hipMemoryTypeDevice && attributes.devicePointer == inside);
  EXPECT(!attributes.hostPointer && !attributes.isManaged);
#define ATTRIBUTE(Type, name) RESULT(Type, hipPointerGetAttribute(&it, HIP_POINTER_ATTRIBUTE_##name, inside))
  EXPECT(ATTRIBUTE(hipMemoryType, MEMORY_TYPE) == hipMemoryTypeDevice);
  EXPECT(ATTRIBUTE(void *, DEVICE_POINTER) == inside && ATTRIBUTE(void *, RANGE_START_ADDR) == buffer.data);
  EXPECT(ATTRIBUTE(size_t, RANGE_SIZE) == 1000 && ATTRIBUTE(bool, MAPPED) && !ATTRIBUTE(bool, IS_MANAGED));
  EXPECT(ATTRIBUTE(hipCtx_t, CONTEXT) == RESULT(hipCtx_t, hipCtxGetCurrent(&it)));
  size_t bytes;
  EXPECT(RESULT(void *, hipMemGetAddressRange(&it, &bytes, inside)) == buffer.data && bytes == 1000);
  FAILS(hipPointerGetAttributes(&attributes, &total), hipErrorInvalidValue);
  FAILS(hipPointerGetAttributes(&attributes, inside + 1), hipErrorInvalidValue);
}

CASE(stream_ordered_allocation) {
  Stream stream;
  Pinned gate, result(64);
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned, properties.location = {hipMemLocationTypeDevice, 0};
  hipMemPool_t pool = RESULT(hipMemPool_t, hipMemPoolCreate(&it, &properties));
  MUST(hipDeviceSetMemPool(0, pool));
  wait_for<<<1, 1, 0, stream>>>(gate.data);
  int *values = (int *)RESULT(void *, hipMallocAsync(&it, 256, stream));
  EXPECT(RESULT(u64, hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &it)) == 256);
  MUST(hipMemsetD32Async(values, 3, 64, stream));
  add<<<1, 64, 0, stream>>>(values, 4);
  MUST(hipMemcpyAsync(result.data, values, 256, hipMemcpyDeviceToHost, stream));
  MUST(hipFreeAsync(values, stream));
  gate.set(1);
  MUST(hipStreamSynchronize(stream));
  EXPECT(result[0] == 7 && result[63] == 7);
  EXPECT(RESULT(u64, hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &it)) == 0);
  EXPECT(RESULT(u64, hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemHigh, &it)) == 256);
  u64 threshold = 1ull << 40;
  MUST(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  EXPECT(RESULT(u64, hipMemPoolGetAttribute(pool, hipMemPoolAttrReleaseThreshold, &it)) == threshold);
  void *outlives = RESULT(void *, hipMallocFromPoolAsync(&it, 40, pool, stream));
  MUST(hipMemPoolDestroy(pool));
  EXPECT(RESULT(size_t, hipMemPtrGetInfo(outlives, &it)) == 40);
  MUST(hipFree(outlives));
  EXPECT(RESULT(hipMemPool_t, hipDeviceGetMemPool(&it, 0)) == RESULT(hipMemPool_t, hipDeviceGetDefaultMemPool(&it, 0)));
}

__device__ int totals[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int shared_count = 40;
__device__ int *pointer_to_total = &totals[3];

__global__ void use_variables() {
  for (int &total : totals) total *= factor;
  shared_count += *pointer_to_total;
}

CASE(variables) {
  int ten = 10, back[3];
  MUST(hipMemcpyToSymbol(HIP_SYMBOL(factor), &ten, 4));
  MUST(hipMemcpyToSymbolAsync(HIP_SYMBOL(totals), &ten, 4, 8, hipMemcpyHostToDevice, 0));
  shared_count += 2;
  use_variables<<<1, 1>>>();
  MUST(hipMemcpyFromSymbol(back, HIP_SYMBOL(totals), 12, 4));
  EXPECT(back[0] == 20 && back[1] == 100 && back[2] == 40 && shared_count == 82);
  EXPECT(RESULT(size_t, hipGetSymbolSize(&it, HIP_SYMBOL(totals))) == 16);
  MUST(hipMemcpyDtoH(back, RESULT(void *, hipGetSymbolAddress(&it, HIP_SYMBOL(totals))), 4));
  EXPECT(back[0] == 10);
  FAILS(hipMemcpyToSymbol(HIP_SYMBOL(ten), &ten, 4), hipErrorInvalidSymbol);
}

CASE(hints_check_their_arguments) {
  u8 *managed;
  MUST(hipMallocManaged(&managed, 100));
  for (hipMemoryAdvise advice : {hipMemAdviseSetReadMostly, hipMemAdviseUnsetReadMostly, hipMemAdviseSetPreferredLocation,
                                 hipMemAdviseUnsetPreferredLocation, hipMemAdviseSetAccessedBy, hipMemAdviseUnsetAccessedBy,
                                 hipMemAdviseSetCoarseGrain, hipMemAdviseUnsetCoarseGrain})
    MUST(hipMemAdvise(managed, 100, advice, 0));
  MUST(hipMemPrefetchAsync(managed, 100, hipCpuDeviceId, 0));
  MUST(hipDeviceSetCacheConfig(hipFuncCachePreferEqual));
  MUST(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte));
  MUST(hipFuncSetCacheConfig((void *)add, hipFuncCachePreferShared));
  FAILS(hipMemAdvise(managed + 1, 100, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  FAILS(hipMemAdvise(managed, 100, hipMemAdviseSetAccessedBy, 3), hipErrorInvalidDevice);
  FAILS(hipMemPrefetchAsync(nullptr, 100, 0, 0), hipErrorInvalidValue);
  FAILS(hipFuncSetCacheConfig(managed, hipFuncCachePreferShared), hipErrorInvalidDeviceFunction);
  MUST(hipFree(managed));
}

CASE(wrong_calls_return_errors) {
  void *memory = &memory;
  FAILS(hipMalloc(&memory, size_t(1) << 60), hipErrorOutOfMemory);
  EXPECT(!memory);
  FAILS(hipMalloc(nullptr, 4), hipErrorInvalidValue);
  FAILS(hipMemcpy(&memory, &memory, 4, hipMemcpyKind(7)), hipErrorInvalidMemcpyDirection);
  FAILS(hipMemcpy(nullptr, &memory, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  FAILS(hipMallocPitch(&memory, (size_t *)nullptr, 4, 4), hipErrorInvalidValue);
  FAILS(hipMemset2D(&memory, -1, 0, -1, -1), hipErrorInvalidValue);
  MUST(hipFree(nullptr));
}
