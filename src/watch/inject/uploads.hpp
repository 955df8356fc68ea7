// What a transfer writes to variables, and what its bytes are: a digest, and any pointers.
#pragma once

#include <string_view>
#include <vector>

#include "watch/inject/allocations.hpp"
#include "watch/inject/binaries.hpp"
#include "watch/inject/modules.hpp"
#include "watch/inject/queued_sources.hpp"
#include "watch/inject/transfer.hpp"

namespace cbank::watch {

/// When a host source is read, which says how far its present bytes can be trusted.
enum class source_state {
  unknown,    ///< It must not be read.
  unsettled,  ///< Of a graph's copy, and another node may fill it.
  captured,   ///< Of a graph's copy, before any launch.
  replayed,   ///< Of a graph's copy, at a launch. It may be unmapped.
  current,    ///< Of a copy that is being queued in a stream now.
};

class uploads {
 public:
  uploads(const modules& loaded, const binaries& mapped, allocations& known, queued_sources& queued)
      : modules_(loaded), binaries_(mapped), allocations_(known), queued_(queued) {}

  void add_writes(std::vector<variable_write>& writes, const transfer& copy, source_state state,
                  const origin& from);

  /// As `side.kind()`, but it asks the driver only if it must.
  [[nodiscard]] memory kind_of(const transfer::side& side) const;

 private:
  void inspect(variable_write& write, std::uint64_t source, source_state state, bool read_at_once,
               const origin& from);
  void find_pointers(variable_write& write, std::string_view bytes);
  void add_pointer(variable_write& write, std::uint64_t offset, std::uint64_t address);
  [[nodiscard]] bool is_vtable(std::uint64_t address) const;

  const modules& modules_;
  const binaries& binaries_;
  allocations& allocations_;
  queued_sources& queued_;
};

}  // namespace cbank::watch
