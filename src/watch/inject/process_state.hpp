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
  bool got_callback = false;   ///< A callback has come since this was cleared.
  id capture = 0;              ///< The stream capture that it has open, or 0.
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
  uploads known_uploads{known_modules, mapped, memory, queued};
  stand_ins known_stand_ins{emit, mapped, known_modules, sites};
  argument_reader arguments{known_modules, memory, known_stand_ins};
  captures captured;
  graph_reader nodes{emit, known_modules, known_markers, sites, arguments, memory, captured};
  graphs known_graphs{emit, nodes, known_markers, sites, known_uploads, captured};
};

}  // namespace cbank::watch
