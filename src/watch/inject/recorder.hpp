#pragma once

#include <cuda.h>

#include <optional>
#include <span>
#include <string>

#include "watch/inject/call_sites.hpp"
#include "watch/inject/graphs.hpp"
#include "watch/inject/markers.hpp"
#include "watch/inject/modules.hpp"
#include "watch/inject/streams.hpp"
#include "watch/inject/transfer.hpp"

namespace cbank::watch {

/// What the watcher remembers of one host thread.
struct thread_state {
  id thread = 0;
  bool asking_driver = false;  ///< CUPTI reports the watcher's own calls too.
  /// The cubin that the thread's latest call loaded, if it loaded one.
  std::optional<std::uint32_t> loaded_cubin = {};
  /// What the driver did for the runtime's latest copy to a symbol.
  struct {
    bool active = false;
    CUdeviceptr address = 0;
    bool module_failed = false;
  } symbol_copy = {};
};

/// Everything that is known about the process. The caller serialises access.
struct process_state {
  explicit process_state(emitter sink) : emit(std::move(sink)) {}

  emitter emit;
  call_sites sites{emit};
  markers known_markers{emit};
  streams known_streams{emit};
  modules known_modules{emit, known_streams};
  graphs known_graphs{emit, known_modules, known_markers, sites};
};

/// Records what one CUDA call means, by the rules of CUDA's "API synchronization behavior".
struct recorder {
  process_state& process;
  thread_state& thread;
  CUcontext context;  ///< The current one.
  const char* function;
  int result;
  bool per_thread_default;  ///< What stream 0 means to the caller.

  void launch(CUfunction kernel, CUstream stream) const;
  void launch_graph(CUgraphExec graph, CUstream stream) const;

  void copy_async(std::span<const transfer> copies, CUstream stream) const;
  /// A copy without a stream. It may wait before it starts, until it ends, or not at all.
  void copy(const transfer& one) const;
  /// A memset without a stream.
  void fill(const transfer& one) const;

  void mark(action kind, CUevent marker, CUstream stream) const;
  void handshake(CUstream stream, std::span<const transfer> writes = {}) const;

  void wait_for(CUstream stream, bool uncertain = false) const;
  void wait_for(CUevent marker) const;
  void wait_for(CUcontext whole, bool uncertain = false) const;

  /// The call looked up a variable by name.
  void expose(CUmodule module, const char* symbol) const;
  /// The call returned this module, and may have loaded it.
  void identify(CUmodule module) const;

  /// These report a copy that failed, or that ran past its variable.
  void check_copy(const transfer& one) const;
  void check_symbol_copy(const void* symbol, std::size_t offset, std::size_t size) const;

 private:
  [[nodiscard]] CUstream explicit_stream(CUstream stream) const;
  /// Empty for a stream that is being captured.
  [[nodiscard]] std::optional<streams::stream> running(CUstream stream) const;
  [[nodiscard]] events::failed_upload failure(std::string (*name_error)(int)) const;
  void check_write(const modules::placement& place, std::uint64_t offset, std::uint64_t size,
                   std::string (*name_error)(int)) const;
  void submit(id stream, operation step) const;
  void submit_writes(action kind, std::span<const transfer> copies, CUstream stream) const;
};

}  // namespace cbank::watch
