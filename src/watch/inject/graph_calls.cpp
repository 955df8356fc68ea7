// Building, updating and launching graphs.
#include "watch/inject/call_table.hpp"
#include "watch/inject/node_params.hpp"

namespace cbank::watch {
namespace {

void add_building(call_table& table) {
  on_success([](const recorder& r,
                const auto&) { r.thread.capture = r.process.known_streams.capture_began(); },
             CBANK_CALL_PTSZ(cuStreamBeginCapture), CBANK_CALL_PTSZ(cuStreamBeginCapture_v2),
             CBANK_CALL_PTSZ(cuStreamBeginCaptureToGraph));
  on_success([](const recorder& r, const auto&) { r.process.known_streams.capture_ended(); },
             CBANK_CALL_PTSZ(cuStreamEndCapture));
  // These two errors end the capture too, though only experiment shows it for the second.
  on_failure(
      [](const recorder& r, const auto&) {
        if (r.result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
            r.result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
          r.process.known_streams.capture_ended();
      },
      CBANK_CALL_PTSZ(cuStreamEndCapture));
  on_entry([](const recorder& r, const auto&) { r.thread.capture = 0; },
           CBANK_CALL_PTSZ(cuStreamEndCapture));
  on_success([](const recorder& r,
                const auto& p) { r.process.nodes.note_source(transfer_of_box(*p.copyParams)); },
             CBANK_CALL(cuGraphAddMemcpyNode));
  on_success([](const recorder& r,
                const auto& p) { r.process.nodes.note_source(transfer_of_box(*p.nodeParams)); },
             CBANK_CALL(cuGraphMemcpyNodeSetParams));
  on_success([](const recorder& r,
                const auto& p) { r.process.nodes.note_node(*p.phGraphNode, *p.nodeParams); },
             CBANK_CALL(cuGraphAddNode), CBANK_CALL(cuGraphAddNode_v2));
  on_success(
      [](const recorder& r, const auto& p) { r.process.nodes.note_node(p.hNode, *p.nodeParams); },
      CBANK_CALL(cuGraphNodeSetParams));
  on_entry([](const recorder& r, const auto& p) { r.process.nodes.note_end(p.hGraph); },
           CBANK_CALL(cuGraphDestroy));
}

void instantiate(const recorder& r, CUgraphExec handle, CUgraph graph) {
  // A context's end destroys its graphs unannounced, so the handle may have been seen before.
  r.process.known_graphs.destroy(handle);
  r.process.known_graphs.read(handle, graph, r.context);
  cuuint64_t flags = 0;
  cuGraphExecGetFlags(handle, &flags);
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
    r.process.emit(
        events::blind_spot{.feature = "graphs that the device launches", .writes = true});
  }
}

/// Handles calls that change one node of an executable graph to what `read` gives.
template <class Read, class... Params>
void on_node_update(Read read, call<Params>... calls) {
  on_success(
      [=](const recorder& r, const auto& p) {
        r.process.known_graphs.set(p.hGraphExec, p.hNode, read(p), r.context);
      },
      calls...);
}

void add_updates(call_table& table) {
  on_success([](const recorder& r,
                const auto& p) { r.process.known_graphs.read(p.hGraphExec, p.hGraph, r.context); },
             CBANK_CALL(cuGraphExecUpdate), CBANK_CALL(cuGraphExecUpdate_v2));
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.known_graphs.enable(p.hGraphExec, p.hNode, p.isEnabled != 0);
      },
      CBANK_CALL(cuGraphNodeSetEnabled));
  on_node_update([](const auto& p) { return *p.nodeParams; }, CBANK_CALL(cuGraphExecNodeSetParams));
  on_node_update([](const auto& p) { return params_of(*p.nodeParams); },
                 CBANK_CALL(cuGraphExecKernelNodeSetParams),
                 CBANK_CALL(cuGraphExecKernelNodeSetParams_v2),
                 CBANK_CALL(cuGraphExecBatchMemOpNodeSetParams));
  on_node_update([](const auto& p) { return params_of(*p.copyParams); },
                 CBANK_CALL(cuGraphExecMemcpyNodeSetParams));
  on_node_update([](const auto& p) { return params_of(*p.memsetParams); },
                 CBANK_CALL(cuGraphExecMemsetNodeSetParams));
  on_node_update([](const auto& p) { return params_of(p.childGraph); },
                 CBANK_CALL(cuGraphExecChildGraphNodeSetParams));
  on_node_update([](const auto& p) { return params_of(CU_GRAPH_NODE_TYPE_EVENT_RECORD, p.event); },
                 CBANK_CALL(cuGraphExecEventRecordNodeSetEvent));
  on_node_update([](const auto& p) { return params_of(CU_GRAPH_NODE_TYPE_WAIT_EVENT, p.event); },
                 CBANK_CALL(cuGraphExecEventWaitNodeSetEvent));
}

}  // namespace

void add_graph_calls(call_table& table) {
  add_building(table);
  add_updates(table);
  on_success([](const recorder& r, const auto& p) { instantiate(r, *p.phGraphExec, p.hGraph); },
             CBANK_CALL(cuGraphInstantiate), CBANK_CALL(cuGraphInstantiate_v2),
             CBANK_CALL(cuGraphInstantiateWithFlags),
             CBANK_CALL_PTSZ(cuGraphInstantiateWithParams));
  on_success([](const recorder& r, const auto& p) { r.launch_graph(p.hGraph, p.hStream); },
             CBANK_CALL_PTSZ(cuGraphLaunch));
  on_entry([](const recorder& r, const auto& p) { r.process.known_graphs.destroy(p.hGraphExec); },
           CBANK_CALL(cuGraphExecDestroy));
}

}  // namespace cbank::watch
