// Addresses in static host data that CUDA is given: as a symbol, or in place of a device pointer.
#pragma once

#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "watch/inject/call_sites.hpp"
#include "watch/inject/modules.hpp"

namespace cbank::watch {

class stand_ins {
 public:
  stand_ins(const emitter& emit, binaries& mapped, const modules& loaded, call_sites& sites)
      : emit_(emit), binaries_(mapped), modules_(loaded), sites_(sites) {}

  /// A copy of `length` bytes names this constant by the address of its stand-in.
  void note_upload(std::uint64_t stand_in, const modules::placement& place, std::uint64_t length,
                   id thread);

  /// A host address is used as a device pointer. It is reported, once, if it could be a stand-in's.
  void suspect(std::uint64_t address, misuse how, origin from, id kernel = 0);

 private:
  const emitter& emit_;
  binaries& binaries_;
  const modules& modules_;
  call_sites& sites_;
  std::unordered_map<id, std::uint64_t> longest_;  ///< Of the uploads to each variable.
  std::map<std::uint64_t, modules::placement, std::greater<>> by_address_;
  std::set<std::tuple<std::uint64_t, misuse, id>> reported_;
};

}  // namespace cbank::watch
