// Graphs that are built by hand and by stream capture.
#include "api.h"

using Node = hipGraphNode_t;

// The parameters of a node that appends a digit.
struct Digit : hipKernelNodeParams {
  int *number, digit;
  void *arguments[2] = {&number, &digit};
  Digit(int *number, int digit) : hipKernelNodeParams{}, number(number), digit(digit) {
    func = (void *)append_digit, kernelParams = arguments, gridDim = blockDim = dim3(1);
  }
  operator const hipKernelNodeParams *() const { return this; }
};

hipGraph_t new_graph() { return RESULT(hipGraph_t, hipGraphCreate(&it, 0)); }

Node add_digit(hipGraph_t graph, vector<Node> after, int *number, int digit) {
  return RESULT(Node, hipGraphAddKernelNode(&it, graph, after.data(), after.size(), Digit(number, digit)));
}

hipGraphExec_t instantiate(hipGraph_t graph) {
  return RESULT(hipGraphExec_t, hipGraphInstantiate(&it, graph, nullptr, nullptr, 0));
}

// The number that one launch makes of zero.
int run(hipGraphExec_t executable, const Pinned &number) {
  Stream stream;
  number.set(0);
  MUST(hipGraphLaunch(executable, stream));
  MUST(hipStreamSynchronize(stream));
  return number[0];
}

CASE(nodes_of_each_kind_run_in_the_order_of_their_edges) {
  Pinned number;
  Buffer<int> device(1);
  hipGraph_t graph = new_graph(), child = new_graph();
  add_digit(child, {add_digit(child, {}, device.data, 3)}, device.data, 4);
  hipHostNodeParams call{[](void *data) { *(int *)data = *(int *)data * 10 + 5; }, number.data};
  hipMemsetParams fill{device.data, 4, 1, 0, 1, 1};
  // They are added in the opposite order.
  vector<Node> nodes{
      RESULT(Node, hipGraphAddHostNode(&it, graph, nullptr, 0, &call)),
      RESULT(Node, hipGraphAddMemcpyNode1D(&it, graph, nullptr, 0, number.data, device.data, 4, hipMemcpyDeviceToHost)),
      RESULT(Node, hipGraphAddChildGraphNode(&it, graph, nullptr, 0, child)),
      RESULT(Node, hipGraphAddEmptyNode(&it, graph, nullptr, 0)),
      add_digit(graph, {}, device.data, 2),
      RESULT(Node, hipGraphAddMemsetNode(&it, graph, nullptr, 0, &fill))};
  MUST(hipGraphAddDependencies(graph, &nodes[1], &nodes[0], 5));
  expect_equal(tabulate(6, [&](int i) { return int(RESULT(hipGraphNodeType, hipGraphNodeGetType(nodes[i], &it))); }),
               {hipGraphNodeTypeHost, hipGraphNodeTypeMemcpy, hipGraphNodeTypeGraph, hipGraphNodeTypeEmpty,
                hipGraphNodeTypeKernel, hipGraphNodeTypeMemset});
  size_t room = 1;
  EXPECT(RESULT(Node, hipGraphGetRootNodes(graph, &it, &room)) == nodes[5]);
  EXPECT(RESULT(Node, hipGraphNodeGetDependentNodes(nodes[4], &it, &room)) == nodes[3]);
  EXPECT(RESULT(size_t, hipGraphGetEdges(graph, nullptr, nullptr, &it)) == 5);
  EXPECT(RESULT(hipMemsetParams, hipGraphMemsetNodeGetParams(nodes[5], &it)).elementSize == 4);

  hipGraphExec_t executable = instantiate(graph);
  MUST(hipGraphDestroy(graph));
  MUST(hipGraphDestroy(child));
  EXPECT(run(executable, number) == 12345 && run(executable, number) == 12345);
  MUST(hipGraphExecDestroy(executable));
  FAILS(hipGraphLaunch(executable, 0), hipErrorInvalidValue);
}

CASE(a_change_reaches_only_what_it_names) {
  Pinned number;
  hipGraph_t graph = new_graph();
  Node first = add_digit(graph, {}, number.data, 1), second = add_digit(graph, {first}, number.data, 2);
  hipGraph_t clone = RESULT(hipGraph_t, hipGraphClone(&it, graph));
  hipGraphExec_t executable = instantiate(graph);
  MUST(hipGraphKernelNodeSetParams(first, Digit(number.data, 7)));
  EXPECT(*(int *)RESULT(hipKernelNodeParams, hipGraphKernelNodeGetParams(first, &it)).kernelParams[1] == 7);
  MUST(hipGraphExecKernelNodeSetParams(executable, second, Digit(number.data, 8)));
  EXPECT(run(executable, number) == 18 && run(instantiate(clone), number) == 12);

  Node culprit;
  hipGraphExecUpdateResult result;
  MUST(hipGraphExecUpdate(executable, graph, &culprit, &result));
  EXPECT(result == hipGraphExecUpdateSuccess && run(executable, number) == 72);
  MUST(hipGraphDestroyNode(RESULT(Node, hipGraphNodeFindInClone(&it, first, clone))));
  FAILS(hipGraphExecUpdate(executable, clone, &culprit, &result), hipErrorGraphExecUpdateFailure);
  EXPECT(result == hipGraphExecUpdateErrorTopologyChanged && run(instantiate(clone), number) == 2);
}

__device__ int pair[2];

CASE(copy_nodes_take_new_parameters) {
  Pinned number, sources(2);
  Buffer<int> device(1);
  sources.data[0] = 5, sources.data[1] = 6;
  hipMemcpy3DParms out{};
  out.srcPtr = make_hipPitchedPtr(device.data, 4, 4, 1), out.dstPtr = make_hipPitchedPtr(number.data, 4, 4, 1);
  out.extent = make_hipExtent(4, 1, 1), out.kind = hipMemcpyDeviceToHost;
  hipGraph_t graph = new_graph();
  Node in = RESULT(Node, hipGraphAddMemcpyNodeToSymbol(&it, graph, nullptr, 0, pair, sources.data, 4, 4, hipMemcpyHostToDevice));
  Node across = RESULT(Node, hipGraphAddMemcpyNodeFromSymbol(&it, graph, &in, 1, device.data, pair, 4, 4, hipMemcpyDeviceToDevice));
  Node last = RESULT(Node, hipGraphAddMemcpyNode(&it, graph, &across, 1, &out));
  EXPECT(RESULT(hipMemcpy3DParms, hipGraphMemcpyNodeGetParams(last, &it)).dstPtr.ptr == number.data);
  hipGraphExec_t executable = RESULT(hipGraphExec_t, hipGraphInstantiateWithFlags(&it, graph, 0));
  EXPECT(run(executable, number) == 5);
  MUST(hipGraphExecMemcpyNodeSetParamsToSymbol(executable, in, pair, sources.data + 1, 4, 4, hipMemcpyHostToDevice));
  EXPECT(run(executable, number) == 6);
  FAILS(hipGraphExecKernelNodeSetParams(executable, in, Digit(number.data, 1)), hipErrorInvalidValue);
  MUST(hipGraphRemoveDependencies(graph, &across, &last, 1));
  EXPECT(RESULT(size_t, hipGraphNodeGetDependencies(last, nullptr, &it)) == 0);
}

CASE(a_node_can_be_added_by_hand_during_a_capture) {
  Stream stream;
  Pinned number;
  MUST(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
  append_digit<<<1, 1, 0, stream>>>(number.data, 1);
  hipStreamCaptureStatus state;
  hipGraph_t graph;
  const Node *last;
  size_t count;
  MUST(hipStreamGetCaptureInfo_v2(stream, &state, nullptr, &graph, &last, &count));
  Node added = add_digit(graph, {last, last + count}, number.data, 2);
  MUST(hipStreamUpdateCaptureDependencies(stream, &added, 1, hipStreamSetCaptureDependencies));
  append_digit<<<1, 1, 0, stream>>>(number.data, 3);
  EXPECT(RESULT(hipGraph_t, hipStreamEndCapture(stream, &it)) == graph);
  EXPECT(RESULT(size_t, hipGraphGetEdges(graph, nullptr, nullptr, &it)) == 2);
  EXPECT(run(instantiate(graph), number) == 123);
}

CASE(a_capture_forks_and_joins_and_runs_nothing) {
  Stream main, side;
  Pinned number;
  Buffer<int> device(1);
  hipEvent_t fork = RESULT(hipEvent_t, hipEventCreate(&it)), join = RESULT(hipEvent_t, hipEventCreate(&it));
  MUST(hipStreamBeginCapture(main, hipStreamCaptureModeGlobal));
  MUST(hipMemsetAsync(device.data, 0, 4, main));
  MUST(hipEventRecord(fork, main));
  MUST(hipStreamWaitEvent(side, fork, 0));
  EXPECT(RESULT(hipStreamCaptureStatus, hipStreamIsCapturing(side, &it)) == hipStreamCaptureStatusActive);
  append_digit<<<1, 1, 0, side>>>(device.data, 1);
  append_digit<<<1, 1, 0, main>>>(number.data, 9);
  MUST(hipEventRecord(join, side));
  MUST(hipStreamWaitEvent(main, join, 0));
  MUST(hipMemcpyAsync(number.data, device.data, 4, hipMemcpyDeviceToHost, main));
  append_digit<<<1, 1, 0, main>>>(number.data, 2);
  hipGraph_t graph = RESULT(hipGraph_t, hipStreamEndCapture(main, &it));
  MUST(hipDeviceSynchronize());
  EXPECT(number[0] == 0);
  EXPECT(RESULT(hipStreamCaptureStatus, hipStreamIsCapturing(side, &it)) == hipStreamCaptureStatusNone);
  EXPECT(RESULT(size_t, hipGraphGetNodes(graph, nullptr, &it)) == 5);
  EXPECT(RESULT(size_t, hipGraphGetEdges(graph, nullptr, nullptr, &it)) == 5);
  EXPECT(run(instantiate(graph), number) == 12);
}

CASE(a_capture_refuses_what_a_graph_cannot_hold) {
  Stream main, side;
  Pinned number;
  hipGraph_t graph;
  void *memory;
  FAILS(hipStreamEndCapture(main, &graph), hipErrorIllegalState);
  FAILS(hipStreamBeginCapture(0, hipStreamCaptureModeGlobal), hipErrorStreamCaptureUnsupported);

  MUST(hipStreamBeginCapture(main, hipStreamCaptureModeGlobal));
  FAILS(hipMalloc(&memory, 4), hipErrorStreamCaptureUnsupported);
  EXPECT(RESULT(hipStreamCaptureStatus, hipStreamIsCapturing(main, &it)) == hipStreamCaptureStatusInvalidated);
  FAILS(hipStreamEndCapture(main, &graph), hipErrorStreamCaptureInvalidated);

  MUST(hipStreamBeginCapture(main, hipStreamCaptureModeRelaxed));
  MUST(hipMalloc(&memory, 4));
  hipEvent_t fork = RESULT(hipEvent_t, hipEventCreate(&it));
  MUST(hipEventRecord(fork, main));
  MUST(hipStreamWaitEvent(side, fork, 0));
  append_digit<<<1, 1, 0, side>>>(number.data, 1);
  FAILS(hipStreamEndCapture(main, &graph), hipErrorStreamCaptureUnjoined);
  EXPECT(!graph);
}

CASE(event_nodes_order_a_graph_with_other_streams) {
  Stream before, stream, after;
  Pinned gate, number;
  hipEvent_t ready = RESULT(hipEvent_t, hipEventCreate(&it)), done = RESULT(hipEvent_t, hipEventCreate(&it));
  hipGraph_t graph = new_graph();
  Node middle = add_digit(graph, {RESULT(Node, hipGraphAddEventWaitNode(&it, graph, nullptr, 0, ready))}, number.data, 2);
  Node last = RESULT(Node, hipGraphAddEventRecordNode(&it, graph, &middle, 1, done));
  EXPECT(RESULT(hipGraphNodeType, hipGraphNodeGetType(last, &it)) == hipGraphNodeTypeEventRecord);
  wait_for<<<1, 1, 0, before>>>(gate.data);
  append_digit<<<1, 1, 0, before>>>(number.data, 1);
  MUST(hipEventRecord(ready, before));
  MUST(hipGraphLaunch(instantiate(graph), stream));
  MUST(hipStreamWaitEvent(after, done, 0));
  append_digit<<<1, 1, 0, after>>>(number.data, 3);
  gate.set(1);
  MUST(hipStreamSynchronize(after));
  EXPECT(number[0] == 123);
}
