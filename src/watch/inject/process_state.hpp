// What the watcher remembers of the process and of its threads.
#pragma once

#include <optional>

#include "watch/inject/graphs.hpp"
#include "watch/inject/open_waits.hpp"
#include "watch/inject/streams.hpp"

namespace cbank::watch {

struct thread_state {
  id thread = 0;
  bool asking_driver = false;  ///< CUPTI reports the watcher's own calls too.
  bool waiting = false;        ///< It has an entry in `open_waits`.
  bool heard = false;          ///< A callback has come since this was cleared.
  id capture = 0;              ///< The one that it has begun, and not yet ended.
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
  binaries mapped;
  allocations memory;
  call_sites sites{emit, mapped};
  markers known_markers{emit};
  streams known_streams{emit};
  open_waits waits{emit};
  module_sources sources{mapped};
  modules known_modules{emit, known_streams, sources};
  queued_sources queued{emit, memory};
  uploads copies{known_modules, mapped, memory, queued};
  stand_ins symbols{emit, mapped, known_modules, sites};
  argument_reader arguments{known_modules, memory, symbols};
  captures captured;
  graph_reader nodes{emit, known_modules, known_markers, sites, arguments, memory, captured};
  graphs known_graphs{emit, nodes, known_markers, sites, copies, captured};
};

}  // namespace cbank::watch
