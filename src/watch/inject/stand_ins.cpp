#include "watch/inject/stand_ins.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t most_suspects = 4096;

}  // namespace

void stand_ins::note_upload(std::uint64_t stand_in, const modules::placement& place,
                            std::uint64_t length, id thread) {
  std::uint64_t& longest = longest_[place.variable];
  if (length <= longest) return;
  longest = length;
  by_address_[stand_in] = place;
  binaries_.refresh();
  emit_(events::stand_in{{.thread = thread, .site = sites_.here()},
                         place.variable,
                         length,
                         binaries_.place_of(stand_in)});
}

void stand_ins::suspect(std::uint64_t address, misuse how, origin from, id kernel) {
  if (binaries_.at(address) == nullptr || reported_.size() == most_suspects ||
      !reported_.emplace(address, how, kernel).second) {
    return;
  }
  id variable = 0;
  if (const auto before = by_address_.lower_bound(address); before != by_address_.end()) {
    const auto& [stand_in, place] = *before;
    const modules::placement* now = modules_.at(place.address);
    if (address - stand_in < place.size && now != nullptr && now->variable == place.variable)
      variable = place.variable;
  }
  from.site = sites_.here();
  emit_(events::host_access{from, how, kernel, variable, binaries_.place_of(address)});
}

}  // namespace cbank::watch
