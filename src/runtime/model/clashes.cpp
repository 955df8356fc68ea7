#include "runtime/model/clashes.hpp"

#include <cbank/detail/type_id.hpp>

#include <algorithm>
#include <cstring>

#include "runtime/base/failure.hpp"
#include "runtime/base/libraries.hpp"
#include "runtime/model/names.hpp"
#include "symbols/one_source.hpp"

namespace cbank::runtime {
namespace {

constexpr const char* make_private =
    "declare each with CBANK_LOCAL, or give each a namespace of its own";

symbols::declaration_site site_of(const variable& copy) {
  const cbank_declaration& declared = *copy.declared;
  return {declared.file, declared.unit, declared.line, (declared.flags & cbank_in_main_file) != 0,
          (declared.flags & cbank_is_shared) != 0};
}

symbols::nearness nearness_of(const variable& first, const variable& second) {
  if (first.stand_in == second.stand_in) return symbols::nearness::one_stand_in;
  return libraries_holding({first.stand_in}) == libraries_holding({second.stand_in})
             ? symbols::nearness::one_binary
             : symbols::nearness::two_binaries;
}

bool initialisers_differ(const record& constant, const variable& first, const variable& second) {
  const cbank_declaration& a = *first.declared;
  const cbank_declaration& b = *second.declared;
  // nvcc keeps the initialiser from CBANK_SHARE.
  if ((a.flags & b.flags & cbank_has_no_pointer) == 0 ||
      ((a.flags | b.flags) & cbank_is_shared) != 0)
    return false;
  // In a C++ file, the host value has replaced the initialiser once it is set.
  const auto initial = [&](const variable& copy) {
    const bool is_lost = constant.host_written && !constant.first_value.empty() &&
                         copy.constant != nullptr && copy.declared->initial == copy.stand_in;
    return is_lost ? constant.first_value.data() : copy.declared->initial;
  };
  return std::memcmp(initial(first), initial(second), constant.size) != 0;
}

std::string describe_type(const cbank_declaration& declared) {
  return text(printable(type_name(detail::mangled(declared.type))), " (",
              declared.entry_size != 0 ? declared.entry_size : declared.size, " bytes)");
}

}  // namespace

std::string place_of(const variable& copy) {
  const std::vector<std::string> library = libraries_holding({copy.stand_in});
  const std::string binary =
      library.empty() ? "the program"
                      : printable(library.front().substr(library.front().rfind('/') + 1));
  if (copy.declared == nullptr) return text("a file of ", binary);
  return text(printable(copy.declared->file), ":", copy.declared->line,
              library.empty() ? "" : text(" of ", binary));
}

void note_source(record& constant, const variable& arrival) {
  if (arrival.declared == nullptr || arrival.declared->initial == nullptr) return;
  if (!constant.clash.empty()) return;
  const auto places = [&](const variable& other) {
    return text("in ", place_of(other), " and in ", place_of(arrival));
  };
  const symbols::declaration_site site = site_of(arrival);
  const bool is_new = std::ranges::none_of(constant.sources, [&](const variable* known) {
    return symbols::are_interchangeable(site_of(*known), site);
  });
  for (const variable* known : constant.sources) {
    if (!is_new || symbols::have_one_source(site_of(*known), site, nearness_of(*known, arrival)))
      continue;
    constant.clash = text("this name is declared twice, ", places(*known),
                          ". If they are unrelated, ", make_private,
                          ". If not, declare it once in a header, rebuild both files, and if need "
                          "be give that header "
                          "one path with -ffile-prefix-map");
    return;
  }
  if (!constant.sources.empty() && initialisers_differ(constant, *constant.sources[0], arrival)) {
    constant.clash = text("this name is declared with two initialisers, ",
                          places(*constant.sources[0]), ". If they are unrelated, ", make_private,
                          ". If not, build both files with one initialiser");
  }
  if (is_new) constant.sources.push_back(&arrival);
}

void forget_source(record& constant, const variable& gone) {
  if (constant.clash.empty() && std::ranges::count(constant.sources, &gone) == 0) return;
  constant.clash.clear();
  constant.sources.clear();
  for (const variable* left : constant.variables) note_source(constant, *left);
}

std::string type_conflict(const variable& first, const variable& second) {
  return text("this name is declared with two types, ", describe_type(*first.declared), " and ",
              describe_type(*second.declared), ", in ", place_of(first), " and in ",
              place_of(second), ". If they are unrelated, ", make_private);
}

}  // namespace cbank::runtime
