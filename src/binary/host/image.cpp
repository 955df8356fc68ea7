#include "binary/host/image.hpp"

#include <algorithm>

namespace cbank::binary {
namespace {

template <class T>
void sort_unless_sorted(std::vector<T>& items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
}

}  // namespace

host_image::host_image(const processor& cpu, host_layout layout)
    : cpu_(cpu), layout_(std::move(layout)), absolute_(std::ranges::count(layout_.bases, 0) > 0) {
  std::ranges::sort(layout_.regions, {}, &host_region::address);
  sort_unless_sorted(layout_.pointers);
  sort_unless_sorted(layout_.functions);
  sort_unless_sorted(layout_.variables);
  sort_unless_sorted(layout_.exported);
  sort_unless_sorted(layout_.constructors);
  // Constructors start the search for registrations, so they must be known even without unwind
  // data.
  std::ranges::copy(layout_.constructors, std::back_inserter(layout_.function_starts));
  sort_unless_sorted(layout_.function_starts);
}

const host_region* host_image::region_at(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(layout_.regions, address, {}, &host_region::address);
  if (next == layout_.regions.begin() || address - next[-1].address >= next[-1].bytes.size()) {
    return nullptr;
  }
  return &next[-1];
}

byte_view host_image::bytes_at(std::uint64_t address) const {
  const host_region* home = region_at(address);
  return home == nullptr ? byte_view{} : home->bytes.subspan(address - home->address);
}

bool host_image::is_code(std::uint64_t address) const {
  const host_region* home = region_at(address);
  return home != nullptr && home->code;
}

bool host_image::is_read_only(std::uint64_t address) const {
  const host_region* home = region_at(address);
  return home != nullptr && !home->writable;
}

bool host_image::is_exported(std::uint64_t address) const {
  return std::ranges::binary_search(layout_.exported, address);
}

std::optional<std::uint64_t> host_image::pointer_at(std::uint64_t address) const {
  const auto found = std::ranges::lower_bound(layout_.pointers, address, {}, &host_pointer::place);
  if (found != layout_.pointers.end() && found->place == address) return found->target;
  if (bytes_at(address).size() < 8 || !(absolute_ || region_at(address)->may_hold_pointers))
    return {};
  const auto target = load<std::uint64_t>(bytes_at(address), 0);
  if (target == 0 || target < layout_.begin || target >= layout_.end) return {};
  return target;
}

host_function host_image::function_at(std::uint64_t address) const {
  const host_region* home = region_at(address);
  if (home == nullptr || !home->code) return {address};
  const std::vector<std::uint64_t>& starts = layout_.function_starts;
  const auto next = std::ranges::upper_bound(starts, address);
  const std::uint64_t begin = std::max(next == starts.begin() ? 0 : next[-1], home->address);
  const byte_view rest = home->bytes.subspan(begin - home->address);
  return {begin, next == starts.end() ? rest : rest.first(std::min(rest.size(), *next - begin))};
}

bool host_image::starts_function(std::uint64_t address) const {
  return std::ranges::binary_search(layout_.function_starts, address);
}

std::string_view host_image::name_of(std::uint64_t function) const {
  const auto found = std::ranges::lower_bound(layout_.functions, host_symbol{function});
  return found != layout_.functions.end() && found->address == function ? found->name : "";
}

std::uint64_t host_image::size_of(std::uint64_t variable) const {
  const auto found = std::ranges::lower_bound(layout_.variables, host_variable{variable});
  return found != layout_.variables.end() && found->address == variable ? found->size : 0;
}

}  // namespace cbank::binary
