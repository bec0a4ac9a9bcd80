// Built with -fgpu-default-stream=per-thread, so the null stream is the calling thread's own.
#include "api.h"

// HIP 5.2 declares this call, but its library lacks it.
#pragma weak hipEventRecord_spt

CASE(threads_do_not_wait_for_each_other) {
  Pinned gate;
  Buffer<int> number(1);
  wait_for<<<1, 1>>>(gate.data);
  FAILS(hipStreamQuery(0), hipErrorNotReady);
  std::thread([&] {
    MUST(hipStreamQuery(0));
    MUST(hipMemset(number.data, 0, 4));
    append_digit<<<1, 1>>>(number.data, 7);
    MUST(hipMemcpy(gate.data, number.data, 4, hipMemcpyDeviceToHost));
  }).join();
  MUST(hipStreamSynchronize(0));
  EXPECT(gate[0] == 7);
}

__device__ u8 variable[4];

CASE(copies_and_fills_pass_another_thread_s_work) {
  Pinned gate;
  Buffer<u8> buffer(8);
  vector<u8> host(4);
  wait_for<<<1, 1>>>(gate.data);
  std::thread([&] {
    MUST(hipMemset3D(make_hipPitchedPtr(buffer.data, 2, 2, 2), 1, make_hipExtent(2, 2, 2)));
    MUST(hipMemset2D(buffer.data, 3, 2, 1, 2));
    MUST(hipMemcpy2D(buffer.data + 5, 1, buffer.data, 3, 1, 2, hipMemcpyDeviceToDevice));
    MUST(hipMemcpyToSymbol(HIP_SYMBOL(variable), buffer.data + 4, 3, 1, hipMemcpyDeviceToDevice));
    MUST(hipMemcpyFromSymbol(host.data(), HIP_SYMBOL(variable), 4, 0, hipMemcpyDeviceToHost));
  }).join();
  gate.set(1);
  expect_equal(host, {0, 1, 2, 2});
}

CASE(an_event_stands_for_the_thread_s_work) {
  Pinned gate, number;
  hipEvent_t event = RESULT(hipEvent_t, hipEventCreate(&it));
  wait_for<<<1, 1>>>(gate.data);
  append_digit<<<1, 1>>>(number.data, 1);
  MUST(hipEventRecord(event, 0));
  FAILS(hipEventQuery(event), hipErrorNotReady);
  gate.set(1);
  MUST(hipEventSynchronize(event));
  EXPECT(number[0] == 1);
}
