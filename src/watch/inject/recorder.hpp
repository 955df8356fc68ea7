// Records what one CUDA call means, by the rules of CUDA's "API synchronization behavior".
#pragma once

#include <cuda.h>

#include <optional>
#include <span>
#include <string>

#include "watch/inject/process_state.hpp"

namespace cbank::watch {

std::string driver_error_name(int error);

struct recorder {
  process_state& process;
  thread_state& thread;
  CUcontext context;  ///< The current one.
  const char* function;
  int result;
  bool per_thread_default;  ///< What stream 0 means to the caller.

  void launch(CUfunction kernel, CUstream stream, kernel_arguments given = {}) const;
  /// With attributes, some of which record events.
  void launch(CUfunction kernel, const CUlaunchConfig& config, kernel_arguments given) const;
  void launch_graph(CUgraphExec graph, CUstream stream) const;

  void copy_async(std::span<const transfer> copies, CUstream stream) const;
  /// A copy without a stream. It may wait before it starts, until it ends, or not at all.
  void copy(const transfer& copied) const;
  /// A memset without a stream.
  void fill(const transfer& filled) const;

  void mark(action kind, CUevent marker, CUstream stream) const;
  void handshake(CUstream stream, std::span<const transfer> writes = {}) const;

  /// The call is about to wait.
  void begin_wait(CUstream stream) const;
  void begin_wait(CUevent marker) const;
  void begin_wait(CUcontext waited) const;

  void wait_for(CUstream stream, bool uncertain = false) const;
  void wait_for(CUevent marker) const;
  void wait_for(CUcontext waited, bool uncertain = false) const;

  /// The call frees memory, in a stream or at once.
  void release(std::uint64_t address, std::uint64_t most = ~std::uint64_t{0}) const;
  void release_async(std::uint64_t address, CUstream stream) const;

  /// The call looked up a variable by name.
  void expose(CUmodule module, const char* symbol) const;
  /// The call returned this module, and may have loaded it.
  void identify(CUmodule module) const;

  /// These report PTX that has too many constants.
  void check_code(std::string_view text) const;
  void check_code(const void* code) const;
  void check_code_in(const char* path) const;

  /// These report a copy that failed, or that ran past its variable.
  void check_copy(const transfer& copied) const;
  void check_symbol_copy(const void* symbol, std::size_t offset, std::size_t size) const;

 private:
  [[nodiscard]] CUstream explicit_stream(CUstream stream) const;
  /// Empty for a stream that is being captured.
  [[nodiscard]] std::optional<streams::stream> running(CUstream stream) const;
  [[nodiscard]] events::failed_upload failure(std::string (*name_error)(int)) const;
  void check_write(const modules::placement& place, std::uint64_t offset, std::uint64_t size,
                   std::string (*name_error)(int)) const;
  void submit(id stream, operation step) const;
  void begin_wait(scope on, id target) const;
  void report_wait(scope on, id target, bool uncertain) const;
  void capture_copies(std::span<const transfer> copies, CUstream stream) const;
  void add_writes(operation& step, const transfer& copied, const origin& from) const;
  void order_streams(id first, id second) const;
  void submit_writes(action kind, std::span<const transfer> copies, CUstream stream) const;
};

}  // namespace cbank::watch
