// The order of work in streams, events, callbacks and host threads.
#include "api.h"

#include <hip/hip_ext.h>

// HIP 5.2 declares this call, but its library lacks it.
#pragma weak hipLaunchHostFunc

// Gives work that wrongly does not wait the time to run.
void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

CASE(a_launch_returns_before_its_kernel_ends) {
  Stream stream;
  Pinned gate, number;
  wait_for<<<1, 1, 0, stream>>>(gate.data);
  for (int digit : {1, 2, 3}) append_digit<<<1, 1, 0, stream>>>(number.data, digit);
  linger();
  FAILS(hipStreamQuery(stream), hipErrorNotReady);
  EXPECT(number[0] == 0);
  gate.set(1);
  MUST(hipStreamSynchronize(stream));
  MUST(hipStreamQuery(stream));
  EXPECT(number[0] == 123);
}

CASE(a_kernel_can_wait_for_a_later_stream) {
  Stream first, second;
  Pinned gate;
  wait_for<<<3, 64, 0, first>>>(gate.data);
  append_digit<<<1, 1, 0, second>>>(gate.data, 1);
  MUST(hipStreamSynchronize(first));
  EXPECT(gate[0] == 1);
}

CASE(the_default_stream_orders_all_but_non_blocking_streams) {
  Stream before, after, apart(hipStreamNonBlocking);
  Pinned gate, number;
  wait_for<<<1, 1, 0, before>>>(gate.data);
  append_digit<<<1, 1, 0, before>>>(number.data, 2);
  append_digit<<<1, 1>>>(number.data, 3);
  append_digit<<<1, 1, 0, after>>>(number.data, 4);
  append_digit<<<1, 1, 0, apart>>>(number.data, 1);
  MUST(hipStreamSynchronize(apart));
  linger();
  gate.set(1);
  MUST(hipDeviceSynchronize());
  EXPECT(number[0] == 1234);
  EXPECT(RESULT(unsigned, hipStreamGetFlags(apart, &it)) == hipStreamNonBlocking);
}

CASE(events_order_streams_and_tell_the_time) {
  Stream first, second;
  Pinned gate, number;
  hipEvent_t start = RESULT(hipEvent_t, hipEventCreate(&it)), stop = RESULT(hipEvent_t, hipEventCreate(&it));
  hipEvent_t untimed = RESULT(hipEvent_t, hipEventCreateWithFlags(&it, hipEventDisableTiming));
  MUST(hipEventRecord(start, first));
  wait_for<<<1, 1, 0, first>>>(gate.data);
  append_digit<<<1, 1, 0, first>>>(number.data, 1);
  MUST(hipEventRecord(stop, first));
  MUST(hipStreamWaitEvent(second, stop, 0));
  append_digit<<<1, 1, 0, second>>>(number.data, 2);
  MUST(hipEventRecord(untimed, second));
  linger();
  float milliseconds;
  FAILS(hipEventQuery(untimed), hipErrorNotReady);
  FAILS(hipEventElapsedTime(&milliseconds, start, stop), hipErrorNotReady);
  gate.set(1);
  MUST(hipEventSynchronize(untimed));
  EXPECT(number[0] == 12 && RESULT(float, hipEventElapsedTime(&it, start, stop)) >= 5);
  FAILS(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
  for (hipEvent_t event : {start, stop, untimed}) MUST(hipEventDestroy(event));
  FAILS(hipEventRecord(start, first), hipErrorInvalidHandle);
}

CASE(a_callback_takes_its_place_in_the_stream) {
  Stream stream;
  Pinned number;
  append_digit<<<1, 1, 0, stream>>>(number.data, 1);
  auto callback = [](hipStream_t, hipError_t status, void *data) {
    linger();
    *(int *)data = *(int *)data * 10 + (status == hipSuccess ? 2 : 9);
  };
  MUST(hipStreamAddCallback(stream, callback, number.data, 0));
  append_digit<<<1, 1, 0, stream>>>(number.data, 3);
  MUST(hipLaunchHostFunc(stream, [](void *data) { *(int *)data = *(int *)data * 10 + 4; }, number.data));
  MUST(hipStreamSynchronize(stream));
  EXPECT(number[0] == 1234);
}

CASE(other_ways_to_launch) {
  Stream stream;
  Pinned number;
  int *pointer = number.data, digit = 1;
  MUST(hipConfigureCall(1, 1, 0, stream));
  MUST(hipSetupArgument(&pointer, 8, 0));
  MUST(hipSetupArgument(&digit, 4, 8));
  MUST(hipLaunchByPtr((void *)append_digit));
  FAILS(hipLaunchByPtr((void *)append_digit), hipErrorMissingConfiguration);
  hipEvent_t start = RESULT(hipEvent_t, hipEventCreate(&it)), stop = RESULT(hipEvent_t, hipEventCreate(&it));
  hipExtLaunchKernelGGL(append_digit, dim3(1), dim3(1), 0, stream, start, stop, 0, pointer, 2);
  MUST(hipEventSynchronize(stop));
  EXPECT(number[0] == 12 && RESULT(float, hipEventElapsedTime(&it, start, stop)) > 0);
}

CASE(a_stream_waits_for_a_value) {
  Stream first, second;
  Pinned word, number;
  MUST(hipStreamWaitValue32(first, word.data, 0x30, hipStreamWaitValueGte, 0xf0));
  append_digit<<<1, 1, 0, first>>>(number.data, 2);
  MUST(hipStreamWriteValue32(second, word.data, 0x12f, 0));
  linger();
  append_digit<<<1, 1, 0, second>>>(number.data, 1);
  MUST(hipStreamWriteValue32(second, word.data, 0x40, 0));
  MUST(hipStreamSynchronize(first));
  EXPECT(number[0] == 12);
}

CASE(a_destroyed_stream_finishes_its_work) {
  Pinned gate, number;
  int least, greatest;
  MUST(hipDeviceGetStreamPriorityRange(&least, &greatest));
  hipStream_t stream = RESULT(hipStream_t, hipStreamCreateWithPriority(&it, 0, greatest - 5));
  EXPECT(RESULT(int, hipStreamGetPriority(stream, &it)) == greatest && greatest < least);
  wait_for<<<1, 1, 0, stream>>>(gate.data);
  append_digit<<<1, 1, 0, stream>>>(number.data, 1);
  MUST(hipStreamDestroy(stream));
  FAILS(hipStreamSynchronize(stream), hipErrorInvalidHandle);
  gate.set(1);
  MUST(hipDeviceSynchronize());
  EXPECT(number[0] == 1);
}

CASE(each_thread_has_a_stream_and_a_last_error_of_its_own) {
  Pinned gate;
  wait_for<<<1, 1, 0, hipStreamPerThread>>>(gate.data);
  EXPECT(hipSetDevice(9) == hipErrorInvalidDevice);
  std::thread([&] {
    MUST(hipPeekAtLastError());
    append_digit<<<1, 1, 0, hipStreamPerThread>>>(gate.data, 1);
    MUST(hipStreamSynchronize(hipStreamPerThread));
  }).join();
  EXPECT(hipPeekAtLastError() == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
  MUST(hipGetLastError());
  MUST(hipStreamSynchronize(hipStreamPerThread));
}

__global__ void count_up(int *own, int *all) { atomicAdd(own, 1), atomicAdd(all, 1); }

CASE(host_threads_work_at_once) {
  Buffer<int> all(1);
  std::atomic<int> right{0};
  vector<std::thread> threads;
  for (int thread = 0; thread < 6; thread++)
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 10; round++) {
        Stream stream;
        Buffer<int> own(1);
        for (int i = 0; i < 5; i++) count_up<<<3, 70, 0, thread % 2 ? stream.handle : 0>>>(own.data, all.data);
        right += own.read()[0] == 5 * 210;
      }
    });
  for (auto &thread : threads) thread.join();
  EXPECT(right == 60 && all.read()[0] == 60 * 5 * 210);
}
