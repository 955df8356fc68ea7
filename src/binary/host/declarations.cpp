#include "binary/host/declarations.hpp"

#include <cbank/detail/declaration.hpp>

#include "binary/host/references.hpp"

namespace cbank::binary::host {
namespace {

// Both processors that cbank reads lay a declaration out as this one does.
static_assert(sizeof(void*) == 8);
constexpr std::uint64_t stand_in_offset = offsetof(cbank_declaration, stand_in);

/// `place` is that of the member `stand_in`. The pointers in the result are not relocated.
std::optional<cbank_declaration> declaration_around(const host_image& host, std::uint64_t place) {
  const byte_view bytes = host.bytes_at(place - stand_in_offset);
  if (bytes.size() < sizeof(cbank_declaration)) return {};
  const auto found = load<cbank_declaration>(bytes, 0);
  return found.mark == cbank_declaration_mark ? std::optional(found) : std::nullopt;
}

/// What the pointer at `place` leads to.
std::string_view text_at(const host_image& host, std::uint64_t place) {
  const byte_view text = host.bytes_at(host.pointer_at(place).value_or(0));
  return c_string(text.first(std::min<std::size_t>(text.size(), 4096)));
}

}  // namespace

bool is_in_declaration(const host_image& host, std::uint64_t place) {
  // The initial value can be the stand-in too.
  return declaration_around(host, place) ||
         declaration_around(host, place - offsetof(cbank_declaration, initial) + stand_in_offset);
}

std::optional<library_declaration> declaration_at(const host_image& host, std::uint64_t place) {
  const std::optional<cbank_declaration> found = declaration_around(host, place);
  if (!found) return {};
  const std::uint64_t start = place - stand_in_offset;
  const auto path_at = [&](std::size_t member) {
    return std::string(text_at(host, start + member));
  };
  return library_declaration{{path_at(offsetof(cbank_declaration, file)), found->line},
                             path_at(offsetof(cbank_declaration, unit)),
                             (found->flags & cbank_is_static) != 0,
                             (found->flags & cbank_is_local) != 0,
                             (found->flags & cbank_is_shared) != 0,
                             (found->flags & cbank_in_main_file) != 0};
}

std::vector<placed_declaration> find_declarations(const host_image& host) {
  constexpr std::size_t mark_offset = offsetof(cbank_declaration, mark);
  std::vector<placed_declaration> all;
  for (const host_region& data : host.layout().regions) {
    if (data.code || (!data.writable && !data.may_hold_pointers && !data.relocated)) continue;
    for (std::size_t at = (0 - data.address) % 8;
         at + sizeof(cbank_declaration) <= data.bytes.size(); at += 8) {
      if (load<std::uint64_t>(data.bytes, at + mark_offset) != cbank_declaration_mark) continue;
      const std::uint64_t place = data.address + at + stand_in_offset;
      const std::optional<std::uint64_t> stand_in = host.pointer_at(place);
      const std::optional<library_declaration> declared = declaration_at(host, place);
      if (!stand_in || !declared) continue;
      all.push_back(
          {*stand_in, *declared,
           data.bytes.subspan(at + offsetof(cbank_declaration, flags), sizeof(unsigned))});
    }
  }
  return all;
}

declaration_map all_declarations(const host_image& host) {
  declaration_map all;
  for (const placed_declaration& found : find_declarations(host))
    all.emplace(found.stand_in, found.declared);
  return all;
}

std::vector<std::string_view> isolated_patterns(const host_image& host) {
  std::vector<std::string_view> all;
  for_each_data_pointer(host, [&](std::uint64_t place, std::uint64_t) {
    const byte_view before = host.bytes_at(place - 8);
    if (before.size() < 8 || load<std::uint64_t>(before, 0) != cbank_isolation_mark) return;
    for (; host.pointer_at(place); place += 8) all.push_back(text_at(host, place));
  });
  return all;
}

}  // namespace cbank::binary::host
