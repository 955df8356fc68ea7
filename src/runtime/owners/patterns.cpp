#include "runtime/owners/patterns.hpp"

#include <cstring>

#include "runtime/base/libraries.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/model/clashes.hpp"
#include "runtime/model/selection.hpp"
#include "runtime/owners/source_files.hpp"
#include "symbols/pattern.hpp"

namespace cbank::runtime {
namespace {

constexpr const char* tables_stay_shared =
    "tables and buffers are shared by all owners. Keep a pointer in a constant instead";
constexpr const char* cure_for_libraries =
    "For a variable of a shared library, put CBANK_ISOLATE in that library, or run the program "
    "under `cbank isolate`";

std::string binary_holding(const void* address) {
  const std::vector<std::string> paths = libraries_holding({address});
  return paths.empty() ? "the executable" : paths.front();
}

std::string name_of(const cbank_binary& binary) {
  return binary_holding(reinterpret_cast<const void*>(binary.cudart.find_address));
}

/// Null if the binary has not registered it.
const variable* registered_in(const cbank_binary& binary, const void* stand_in) {
  const variable* found = catalogue::instance().registered(stand_in);
  while (found != nullptr && found->home->binary != &binary) found = found->twin;
  return found;
}

class variable_chooser {
 public:
  explicit variable_chooser(const cbank_binary& binary) : binary_(binary) {}

  void add_target(const cbank_target& target) {
    const auto require_whole = [&](bool is_whole, const std::string& name) {
      if (!is_whole) fail(errc::invalid_argument, "name ", name, " whole, not a part of it");
    };
    if (const std::optional<selection> part = try_selection(target)) {
      record& constant = *part->constant;
      require_whole(constant.is_table() || part->bytes == constant.size, constant.name());
      if (constant.is_private) {
        for (const variable_ref& copy : catalogue::instance().variables_of(constant).in_files) {
          if (const variable* const in_binary = registered_in(binary_, copy->stand_in))
            add_with_namesakes(*in_binary);
        }
      }
      return add_declared(constant);
    }
    const variable* const plain = registered_in(binary_, target.object);
    if (plain == nullptr) fail_for_unregistered(target.object);
    require_whole(
        target.extent == cbank_any_extent || target.extent * target.element_size >= plain->size,
        plain->name());
    add_with_namesakes(*plain);
  }

  void add_matches(std::string_view given) {
    const symbols::variable_pattern pattern(given);
    const bool is_in_every_file = !pattern.has_file() || pattern.fits_file(name_of(binary_));
    if (!is_in_every_file && files_.empty()) files_ = source_files_of(all_);

    bool has_table = false;
    bool has_match = false;
    std::set<std::string> other_files;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const variable& candidate = *all_[i];
      if (!pattern.fits_name(candidate.name())) continue;
      if (candidate.kind != variable_kind::constant && candidate.is_generated()) continue;
      if (!is_in_every_file && !pattern.fits_file(files_[i])) {
        other_files.insert(files_[i]);
      } else if (constant_of(candidate).is_table()) {
        has_table = true;
      } else {
        has_match = true;
        add(candidate);
      }
    }
    if (has_match) return;
    if (has_table) fail(errc::invalid_argument, tables_stay_shared);
    if (!other_files.empty()) fail_for_other_files(other_files);
    fail(errc::unknown_name, "no variable in ", name_of(binary_),
         " has such a name. `cbank ls` prints the names, with their namespaces. ",
         cure_for_libraries);
  }

  named_variables result;

 private:
  static record& constant_of(const variable& registered) {
    return *catalogue::instance().registered(registered.stand_in)->constant;
  }

  void add_copy(const variable& copy) {
    if (catalogue::instance().registered(copy.stand_in)->twin != nullptr) {
      fail(errc::linking, "several modules have a copy of ", copy.name(),
           " behind one host address, and CUDA can reach only one of them");
    }
    if (!copy.is_unread) result.copies.emplace_back(copy.home->shared_from_this(), &copy);
  }

  void add_declared(record& constant) {
    if (!result.constants.insert(&constant).second) return;
    with_name_of(constant, [&] {
      if (constant.is_table()) fail(errc::invalid_argument, tables_stay_shared);
      for (const variable_ref& copy : catalogue::instance().variables_of(constant).in_files) {
        if (const variable* const in_binary = registered_in(binary_, copy->stand_in))
          add_copy(*in_binary);
      }
    });
  }

  void add(const variable& copy) {
    if (copy.kind == variable_kind::managed) {
      fail(errc::bank, copy.name(),
           " is __managed__, and the host has only one of it. Leave it out, and its module's "
           "kernels take turns");
    }
    record& constant = constant_of(copy);
    if (constant.made_by != origin::plain) return add_declared(constant);
    if (result.constants.insert(&constant).second) add_copy(copy);
  }

  /// Without -rdc, each file that includes a variable's header has a copy.
  void add_with_namesakes(const variable& copy) {
    add(copy);
    std::optional<std::string> name;
    for (const variable_ref& other : all_) {
      if (other->size != copy.size || other->kind != copy.kind || other.get() == &copy) continue;
      if (!name) name = copy.name();
      const bool is_namesake =
          std::strcmp(other->symbol, copy.symbol) == 0 || other->name() == *name;
      if (is_namesake && !constant_of(*other).is_table()) add(*other);
    }
  }

  [[noreturn]] void fail_for_unregistered(const void* address) const {
    const std::string binary_name = name_of(binary_);
    const bool is_in_library = !libraries_holding({address}).empty();
    if (catalogue::instance().registered(address) != nullptr ||
        (is_in_library && binary_holding(address) != binary_name)) {
      fail(errc::linking, "a name belongs to ", binary_holding(address),
           ", and a bank covers only the binary that makes it, which is ", binary_name, ". ",
           cure_for_libraries);
    }
    fail(errc::not_enrolled, "a name is no __constant__ or __device__ variable that ", binary_name,
         " has registered with CUDA. Name a variable whole, and put text in cbank::matching");
  }

  [[noreturn]] void fail_for_other_files(const std::set<std::string>& files) const {
    if (files.contains("")) {
      fail(errc::unknown_name, name_of(binary_),
           " has a variable of that name, but does not say from which file. Leave the file out of "
           "the pattern, or do not strip the binary");
    }
    std::string list;
    for (const std::string& file : files) list += text(list.empty() ? "" : ", ", file);
    fail(errc::unknown_name, "that file has no such variable. These have: ", printable(list));
  }

  const cbank_binary& binary_;
  const std::vector<variable_ref> all_ = catalogue::instance().variables_in(binary_);
  std::vector<std::string> files_;  ///< Of `all_`, once a pattern has needed them.
};

}  // namespace

std::string named_variables::label() const {
  constexpr std::size_t long_enough = 400;
  std::set<std::string_view> distinct;
  for (const record* constant : constants) distinct.insert(constant->name());
  std::string names;
  std::size_t left = distinct.size();
  for (const std::string_view name : distinct) {
    if (names.size() > long_enough) return text(names, " and ", left, " more");
    names += text(names.empty() ? "" : ", ", name);
    --left;
  }
  return names;
}

named_variables choose_variables(const cbank_binary& binary,
                                 std::span<const cbank_bank_name> names) {
  variable_chooser chosen(binary);
  for (const cbank_bank_name& name : names) {
    if (name.pattern == nullptr) {
      chosen.add_target(name.target);
    } else {
      with_subject([&] { return text("matching(\"", printable(name.pattern), "\")"); },
                   [&] { chosen.add_matches(name.pattern); });
    }
  }
  return std::move(chosen.result);
}

std::uint64_t require_no_foreign_copy(const cbank_binary& binary, const record& constant) {
  const device_variables found = catalogue::instance().variables_of(constant);
  for (const variable_ref& copy : found.in_files) {
    if (registered_in(binary, copy->stand_in) != nullptr) continue;
    fail(errc::linking, "a bank covers one executable or shared library, and the copy in ",
         place_of(*copy), " belongs to another, whose kernels would not see the bank's value");
  }
  return found.version;
}

}  // namespace cbank::runtime
