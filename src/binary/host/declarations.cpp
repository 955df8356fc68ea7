#include "binary/host/declarations.hpp"

#include <cbank/detail/abi.hpp>

namespace cbank::binary::host {
namespace {

/// The end of a record. Its first member, the initial value, can be the stand-in too.
struct record_tail {
  std::uint64_t file;
  std::uint32_t line;
  std::uint32_t flags;
  std::uint64_t mark;
};
constexpr std::uint64_t first_member_to_last = 120;

std::optional<record_tail> tail_before(const host_image& host, std::uint64_t place) {
  const byte_view bytes = host.bytes_at(place - sizeof(record_tail));
  if (bytes.size() < sizeof(record_tail)) return {};
  const auto tail = load<record_tail>(bytes, 0);
  return tail.mark == cbank_trim_mark ? std::optional(tail) : std::nullopt;
}

}  // namespace

bool is_in_declaration(const host_image& host, std::uint64_t place) {
  return tail_before(host, place) || tail_before(host, place + first_member_to_last);
}

std::optional<library_declaration> declaration_at(const host_image& host, std::uint64_t place) {
  const std::optional<record_tail> tail = tail_before(host, place);
  if (!tail) return {};
  const byte_view file = host.bytes_at(host.pointer_at(place - sizeof *tail).value_or(0));
  return library_declaration{
      {std::string(c_string(file.first(std::min<std::size_t>(file.size(), 4096)))), tail->line},
      (tail->flags & cbank_is_local) != 0,
      (tail->flags & cbank_is_shared) != 0,
      (tail->flags & cbank_in_main_file) != 0};
}

declaration_map all_declarations(const host_image& host) {
  declaration_map all;
  for (const host_region& data : host.layout().regions) {
    if (data.code || (!data.writable && !data.may_hold_pointers && !data.relocated)) continue;
    for (std::size_t at = (0 - data.address) % 8; at + 16 <= data.bytes.size(); at += 8) {
      if (load<std::uint64_t>(data.bytes, at) != cbank_trim_mark) continue;
      const std::uint64_t place = data.address + at + 8;
      const auto declared = declaration_at(host, place);
      if (declared) all.emplace(host.pointer_at(place).value_or(0), *declared);
    }
  }
  return all;
}

}  // namespace cbank::binary::host
