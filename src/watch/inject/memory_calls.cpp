// Calls that allocate and free.
#include "watch/inject/call_table.hpp"

namespace cbank::watch {
namespace {

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void add_pinning(call_table& table) {
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.memory.add_pinned({address_of(*p.pp), address_of(*p.pp) + p.bytesize}, false);
      },
      CBANK_CALL(cuMemHostAlloc), CBANK_CALL(cuMemAllocHost_v2));
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.memory.add_pinned({address_of(p.p), address_of(p.p) + p.bytesize}, true);
      },
      CBANK_CALL(cuMemHostRegister), CBANK_CALL(cuMemHostRegister_v2));
  on_success(
      [](const recorder& r, const auto& p) { r.process.memory.give_to_device(address_of(p.p)); },
      CBANK_CALL(cuMemHostGetDevicePointer_v2));
}

}  // namespace

void add_memory_calls(call_table& table) {
  add_pinning(table);
  // On entry, since another thread can be given the same memory before the call returns.
  on_entry([](const recorder& r, const auto& p) { r.release(p.dptr); }, CBANK_CALL(cuMemFree_v2),
           CBANK_CALL(cuIpcCloseMemHandle));
  on_entry([](const recorder& r, const auto& p) { r.release(address_of(p.p)); },
           CBANK_CALL(cuMemFreeHost), CBANK_CALL(cuMemHostUnregister));
  on_entry([](const recorder& r, const auto& p) { r.release(p.ptr, p.size); },
           CBANK_CALL(cuMemUnmap));
  on_entry([](const recorder& r, const auto& p) { r.release_async(p.dptr, p.hStream); },
           CBANK_CALL_PTSZ(cuMemFreeAsync));

  // Freeing "may perform implicit synchronization". So do the others here, by experiment or by
  // their documentation.
  on_success([](const recorder& r, const auto&) { r.wait_for(r.context, true); },
             CBANK_CALL(cuMemFree_v2), CBANK_CALL(cuMemFreeHost), CBANK_CALL(cuMemHostUnregister),
             CBANK_CALL(cuIpcCloseMemHandle), CBANK_CALL(cuArrayDestroy),
             CBANK_CALL(cuMipmappedArrayDestroy), CBANK_CALL(cuModuleUnload),
             CBANK_CALL(cuLibraryUnload), CBANK_CALL(cuCtxSetLimit));
  // These give the device nothing to do, so they are recorded as a wait for no event.
  on_success([](const recorder& r, const auto& p) { r.mark(action::wait, nullptr, p.hStream); },
             CBANK_CALL_PTSZ(cuMemAllocAsync), CBANK_CALL_PTSZ(cuMemAllocFromPoolAsync),
             CBANK_CALL_PTSZ(cuMemFreeAsync), CBANK_CALL_PTSZ(cuStreamAttachMemAsync),
             CBANK_CALL_PTSZ(cuGraphUpload));
  // These touch no variable, but in the legacy stream they order the blocking streams around them.
  on_success([](const recorder& r, const auto& p) { r.copy_async({}, p.hStream); },
             CBANK_CALL_PTSZ(cuMemPrefetchAsync), CBANK_CALL_PTSZ(cuMemPrefetchAsync_v2),
             CBANK_CALL_PTSZ(cuMemPrefetchBatchAsync), CBANK_CALL_PTSZ(cuMemDiscardBatchAsync),
             CBANK_CALL_PTSZ(cuMemDiscardAndPrefetchBatchAsync),
             CBANK_CALL_PTSZ(cuMemMapArrayAsync));
  on_success([](const recorder& r, const auto& p) { r.copy_async({}, p.stream); },
             CBANK_CALL_PTSZ(cuMemBatchDecompressAsync));
}

}  // namespace cbank::watch
