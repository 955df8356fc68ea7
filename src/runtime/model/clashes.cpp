#include "runtime/model/clashes.hpp"

#include <cbank/detail/type_id.hpp>

#include <cstring>
#include <string_view>

#include "runtime/base/failure.hpp"
#include "runtime/base/libraries.hpp"
#include "runtime/model/names.hpp"
#include "symbols/one_source.hpp"

namespace cbank::runtime {
namespace {

constexpr const char* make_private =
    "declare each with CBANK_LOCAL, or give each a namespace of its own";

symbols::declaration_site site_of(const cbank_declaration& declared) {
  return {declared.file, (declared.flags & cbank_in_main_file) != 0,
          (declared.flags & cbank_is_shared) != 0};
}

bool initialisers_differ(const cbank_declaration& first, const cbank_declaration& second) {
  return (first.flags & second.flags & cbank_has_no_pointer) != 0 &&
         std::memcmp(first.initial, second.initial, first.size) != 0;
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

std::string merge_warning(const record& constant, const variable& first, const variable& second) {
  const bool related = symbols::have_one_source(site_of(*first.declared), site_of(*second.declared),
                                                first.stand_in == second.stand_in);
  // In a C++ file, the host value has replaced the initialiser once it is set.
  const bool differ =
      !constant.host_written && initialisers_differ(*first.declared, *second.declared);
  if (related && !differ) return {};
  return text("cbank: warning: ", constant.name(), " is declared in ", place_of(first), " and in ",
              place_of(second), differ ? ", with different initialisers" : "",
              ". They are one constant, and a set writes both. If they are unrelated, ",
              make_private, "; if not, declare it once, in a header",
              differ ? ", with one initialiser" : "", ". CBANK_QUIET=1 hides this warning.\n");
}

std::string type_conflict(const variable& first, const variable& second) {
  return text("this name is declared with two types, ", describe_type(*first.declared), " and ",
              describe_type(*second.declared), ", in ", place_of(first), " and in ",
              place_of(second), ". If they are unrelated, ", make_private);
}

}  // namespace cbank::runtime
