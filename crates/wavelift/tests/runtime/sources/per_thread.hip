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
