// Launches, events and waits.
#include "watch/inject/call_table.hpp"

namespace cbank::watch {
namespace {

void add_launches(call_table& table) {
  on_success(
      [](const recorder& r, const auto& p) { r.launch(p.f, p.hStream, {p.kernelParams, p.extra}); },
      CBANK_CALL_PTSZ(cuLaunchKernel));
  on_success([](const recorder& r, const auto& p) { r.launch(p.f, p.hStream, {p.kernelParams}); },
             CBANK_CALL_PTSZ(cuLaunchCooperativeKernel));
  on_success(
      [](const recorder& r, const auto& p) { r.launch(p.f, *p.config, {p.kernelParams, p.extra}); },
      CBANK_CALL_PTSZ(cuLaunchKernelEx));
  on_success([](const recorder& r, const auto& p) { r.launch(p.f, p.hStream); },
             CBANK_CALL(cuLaunchGridAsync));
  on_success([](const recorder& r, const auto& p) { r.launch(p.f, CUstream{}); },
             CBANK_CALL(cuLaunch), CBANK_CALL(cuLaunchGrid));
  on_success(
      [](const recorder& r, const auto& p) {
        for (const auto& launch : std::span(p.launchParamsList, p.numDevices)) {
          r.launch(launch.function, launch.hStream, {launch.kernelParams});
        }
      },
      CBANK_CALL(cuLaunchCooperativeKernelMultiDevice));
}

void add_events(call_table& table) {
  on_success([](const recorder& r, const auto& p) { r.mark(action::record, p.hEvent, p.hStream); },
             CBANK_CALL_PTSZ(cuEventRecord), CBANK_CALL_PTSZ(cuEventRecordWithFlags));
  on_success([](const recorder& r, const auto& p) { r.mark(action::wait, p.hEvent, p.hStream); },
             CBANK_CALL_PTSZ(cuStreamWaitEvent));
  on_success(
      [](const recorder& r, const auto& p) { r.process.known_markers.find(p.event).shared = true; },
      CBANK_CALL(cuIpcGetEventHandle));
  on_success([](const recorder& r,
                const auto& p) { r.process.known_markers.find(*p.phEvent).shared = true; },
             CBANK_CALL(cuIpcOpenEventHandle));
}

void add_host_waits(call_table& table) {
  on_entry([](const recorder& r, const auto& p) { r.begin_wait(p.hStream); },
           CBANK_CALL_PTSZ(cuStreamSynchronize), CBANK_CALL_PTSZ(cuStreamQuery));
  on_entry([](const recorder& r, const auto& p) { r.begin_wait(p.hEvent); },
           CBANK_CALL(cuEventSynchronize), CBANK_CALL(cuEventQuery));
  on_entry([](const recorder& r, const auto& p) { r.begin_wait(p.ctx); },
           CBANK_CALL(cuCtxSynchronize_v2));
  // A query succeeds only when the work is complete.
  on_success([](const recorder& r, const auto& p) { r.wait_for(p.hStream); },
             CBANK_CALL_PTSZ(cuStreamSynchronize), CBANK_CALL_PTSZ(cuStreamQuery));
  on_success([](const recorder& r, const auto& p) { r.wait_for(p.hEvent); },
             CBANK_CALL(cuEventSynchronize), CBANK_CALL(cuEventQuery));
  on_success(
      [](const recorder& r, const auto& p) {
        r.wait_for(p.hStart);
        r.wait_for(p.hEnd);
      },
      CBANK_CALL(cuEventElapsedTime), CBANK_CALL(cuEventElapsedTime_v2));
  on_success([](const recorder& r, const auto& p) { r.wait_for(p.ctx); },
             CBANK_CALL(cuCtxSynchronize_v2));
  // It has no parameters, and so no type for them.
  table.driver[CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize] = {
      .on_entry = [](const recorder& r, const void*) { r.begin_wait(r.context); },
      .on_success = [](const recorder& r, const void*) { r.wait_for(r.context); }};
}

void add_unmodelled(call_table& table) {
  on_success([](const recorder& r, const auto& p) { r.handshake(p.hStream); },
             CBANK_CALL_PTSZ(cuLaunchHostFunc), CBANK_CALL_PTSZ(cuStreamAddCallback));
  // Graphics work follows an unmap and precedes a map, so it can order two streams.
  on_success([](const recorder& r, const auto& p) { r.handshake(p.hStream); },
             CBANK_CALL_PTSZ(cuGraphicsMapResources), CBANK_CALL_PTSZ(cuGraphicsUnmapResources));
  on_success([](const recorder& r, const auto& p) { r.handshake(p.stream); },
             CBANK_CALL_PTSZ(cuStreamWaitValue32), CBANK_CALL_PTSZ(cuStreamWaitValue32_v2),
             CBANK_CALL_PTSZ(cuStreamWaitValue64), CBANK_CALL_PTSZ(cuStreamWaitValue64_v2),
             CBANK_CALL_PTSZ(cuSignalExternalSemaphoresAsync),
             CBANK_CALL_PTSZ(cuWaitExternalSemaphoresAsync));
  on_success(
      [](const recorder& r, const auto& p) {
        const transfer write{on_device(p.addr), {}, sizeof p.value};
        r.handshake(p.stream, {&write, 1});
      },
      CBANK_CALL_PTSZ(cuStreamWriteValue32), CBANK_CALL_PTSZ(cuStreamWriteValue32_v2),
      CBANK_CALL_PTSZ(cuStreamWriteValue64), CBANK_CALL_PTSZ(cuStreamWriteValue64_v2));
  on_success([](const recorder& r,
                const auto& p) { r.handshake(p.stream, transfers_of({p.paramArray, p.count})); },
             CBANK_CALL_PTSZ(cuStreamBatchMemOp), CBANK_CALL_PTSZ(cuStreamBatchMemOp_v2));
  on_success([](const recorder& r,
                const auto&) { r.process.emit(events::blind_spot{"events on whole contexts"}); },
             CBANK_CALL(cuCtxRecordEvent), CBANK_CALL(cuCtxWaitEvent));
  on_success(
      [](const recorder& r, const auto&) { r.process.emit(events::blind_spot{"green contexts"}); },
      CBANK_CALL(cuGreenCtxCreate));
}

void add_lifetimes(call_table& table) {
  on_success([](const recorder& r, const auto& p) { r.process.known_streams.context(*p.pctx); },
             CBANK_CALL(cuDevicePrimaryCtxRetain), CBANK_CALL(cuCtxCreate_v2),
             CBANK_CALL(cuCtxCreate_v3), CBANK_CALL(cuCtxCreate_v4));
  // On entry, since another thread can be given the same handle before the call returns.
  on_entry([](const recorder& r, const auto& p) { r.process.known_streams.end_stream(p.hStream); },
           CBANK_CALL(cuStreamDestroy), CBANK_CALL(cuStreamDestroy_v2));
  on_entry([](const recorder& r, const auto& p) { r.process.known_markers.end(p.hEvent); },
           CBANK_CALL(cuEventDestroy), CBANK_CALL(cuEventDestroy_v2));
}

}  // namespace

void add_stream_calls(call_table& table) {
  add_launches(table);
  add_events(table);
  add_host_waits(table);
  add_unmodelled(table);
  add_lifetimes(table);
}

}  // namespace cbank::watch
