#include "runtime/registry/clashes.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "runtime/base/failure.hpp"
#include "runtime/base/libraries.hpp"
#include "runtime/base/process.hpp"
#include "runtime/registry/names.hpp"

namespace cbank::runtime {
namespace {

constexpr const char* make_private =
    "declare each with CBANK_LOCAL, or give each a namespace of its own";

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// Short enough for two to fit in a message, and harmless in a terminal.
std::string shown(std::string_view path) {
  constexpr std::size_t longest = 120;
  std::string out =
      path.size() > longest ? text("...", path.substr(path.size() - longest)) : std::string(path);
  std::ranges::replace_if(out, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
  return out;
}

bool both(const cbank_enrolment& first, const cbank_enrolment& second, unsigned flag) {
  return (first.details.flags & second.details.flags & flag) != 0;
}

bool have_one_source(const cbank_enrolment& first, const cbank_enrolment& second) {
  // CBANK_SHARE of one object adds nothing to what the linker has merged.
  if (first.declared.object == second.declared.object && both(first, second, cbank_is_shared)) {
    return true;
  }
  return !both(first, second, cbank_in_main_file) &&
         last_part(first.details.file) == last_part(second.details.file);
}

bool initialisers_differ(const cbank_enrolment& first, const cbank_enrolment& second) {
  return both(first, second, cbank_has_no_pointer) &&
         std::memcmp(first.declared.initial, second.declared.initial, first.declared.size) != 0;
}

std::string describe_type(const cbank_declaration& declared) {
  return text(shown(type_name(declared.type)), " (",
              declared.entry_size != 0 ? declared.entry_size : declared.size, " bytes)");
}

}  // namespace

std::string place_of(const cbank_enrolment& declaration) {
  const std::vector<std::string> library = libraries_holding({declaration.declared.object});
  const std::string binary = library.empty() ? "the program" : shown(last_part(library.front()));
  if (declaration.details.file == nullptr) return text("a file of ", binary);
  return text(shown(declaration.details.file), ":", declaration.details.line,
              library.empty() ? "" : text(" of ", binary));
}

bool is_placed_definition(const cbank_enrolment& declaration) {
  return declaration.details.file != nullptr && declaration.declared.initial != nullptr;
}

std::string merge_warning(const record& constant, const cbank_enrolment& first,
                          const cbank_enrolment& second) {
  const bool related = have_one_source(first, second);
  // In a C++ file, the host value has replaced the initialiser once it is set.
  const bool differ = !constant.host_written && initialisers_differ(first, second);
  if (related && !differ) return {};
  return text("cbank: warning: ", constant.name(), " is declared in ", place_of(first), " and in ",
              place_of(second), differ ? ", with different initialisers" : "",
              ". They are one constant, and a set writes both. If they are unrelated, ",
              make_private, "; if not, declare it once, in a header",
              differ ? ", with one initialiser" : "", ". CBANK_QUIET=1 hides this warning.\n");
}

std::string type_conflict(const cbank_enrolment& first, const cbank_enrolment& second) {
  return text("this name is declared with two types, ", describe_type(first.declared), " and ",
              describe_type(second.declared), ", in ", place_of(first), " and in ",
              place_of(second), ". If they are unrelated, ", make_private);
}

void print_warnings(const std::string& lines) {
  if (!lines.empty() && !is_set("CBANK_QUIET", "1")) std::fputs(lines.c_str(), stderr);
}

}  // namespace cbank::runtime
