#include "binary/host/flow/trace.hpp"

#include <algorithm>

namespace cbank::binary::host {

input_set call::inputs_of(std::size_t argument, std::uint64_t bytes) const {
  const value& given = arguments.at(argument);
  input_set all = given.inputs;
  if (given.kind != form::stack) return all;
  for (const slot& slot : frame) {
    if (slot.overlaps(static_cast<std::int64_t>(given.number), bytes)) all |= slot.held.inputs;
  }
  return all;
}

std::uint64_t call::literals_of(std::size_t argument, std::uint64_t bytes) const {
  const value& given = arguments.at(argument);
  if (given.kind == form::number || given.kind == form::address) return given.number;
  std::uint64_t hash = 0;
  for (const slot& part : frame) {
    if (given.kind == form::stack && part.held.kind == form::number &&
        part.overlaps(static_cast<std::int64_t>(given.number), bytes)) {
      hash = hash_with(hash, part.held.number);
    }
  }
  return hash;
}

value call::word_at(const value& pointer, std::uint64_t offset) const {
  if (!pointer.is(form::stack)) return {};
  const auto place = static_cast<std::int64_t>(pointer.number + offset);
  const auto found = std::ranges::lower_bound(frame, place, {}, &slot::offset);
  return found != frame.end() && found->offset == place ? found->held : value{};
}

std::uint32_t trace::block_at(std::uint64_t site) const {
  const auto next = std::ranges::upper_bound(blocks, site, {}, &block::begin);
  return static_cast<std::uint32_t>(std::max<std::ptrdiff_t>(next - blocks.begin() - 1, 0));
}

const call* trace::call_at(std::uint64_t site) const {
  const auto found = std::ranges::lower_bound(calls, site, {}, &call::site);
  return found != calls.end() && found->site == site ? &*found : nullptr;
}

sites_after::sites_after(const trace& code, std::uint64_t from, std::uint64_t avoided)
    : sites_after(code, from, avoided, false) {}

sites_after::sites_after(const trace& code, std::uint64_t from, std::uint64_t avoided,
                         bool inclusive)
    : code_(code),
      first_(inclusive ? from : from + 1),
      home_(code.block_at(from)),
      avoided_(avoided),
      entered_(code.blocks.size()) {
  const std::uint32_t closed = avoided == 0 ? ~0U : code.block_at(avoided);
  if (closed == home_ && avoided >= first_) return;
  for (std::vector<std::uint32_t> pending = code.blocks[home_].next; !pending.empty();) {
    const std::uint32_t reached = pending.back();
    pending.pop_back();
    if (entered_[reached]) continue;
    entered_[reached] = true;
    if (reached != closed)
      std::ranges::copy(code.blocks[reached].next, std::back_inserter(pending));
  }
}

bool sites_after::contains(std::uint64_t site) const {
  const std::uint32_t home = code_.block_at(site);
  const bool past = avoided_ != 0 && site > avoided_ && code_.block_at(avoided_) == home;
  if (home == home_ && site >= first_ && !(past && avoided_ >= first_)) return true;
  return entered_[home] && !past;
}

bool follows_directly(const trace& code, std::uint64_t from, std::uint64_t to,
                      std::span<const std::uint64_t> barriers) {
  const sites_after later(code, from, to);
  return later.contains(to) && std::ranges::none_of(barriers, [&](std::uint64_t site) {
           return later.contains(site) && sites_after(code, site, from).contains(to);
         });
}

}  // namespace cbank::binary::host
