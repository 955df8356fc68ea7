#include "runtime/registry/name_index.hpp"

#include <algorithm>
#include <cstdio>

#include "runtime/registry/names.hpp"

namespace cbank::runtime {
namespace {

bool has_type(const record& constant, const cbank_declaration& declaration) {
  return constant.size == declaration.size && constant.entry_size == declaration.entry_size &&
         is_same_type(constant.type, declaration.type);
}

/// The first record in the ring that starts at `first` for which `wanted` holds, or null.
template <class Wanted>
record* find_namesake(record* first, Wanted wanted) {
  for (record* one = first; one != nullptr;
       one = one->namesake != first ? one->namesake : nullptr) {
    if (wanted(*one)) return one;
  }
  return nullptr;
}

void find_rivals(record& constant) {
  record* one = &constant;
  do {
    one->rival = find_namesake(
        one, [&](record& other) { return &other != one && !other.enrolments.empty(); });
    one = one->namesake;
  } while (one != &constant);
}

}  // namespace

void name_index::expect(std::size_t declarations) { public_.expect(declarations); }

std::string name_index::look_ahead(const cbank_enrolment& declaration) const {
  const char* const key = declaration.declared.key;
  std::string name =
      (declaration.details.flags & cbank_has_plain_name) != 0 ? key : constant_name(key);
  public_.prefetch(name);
  return name;
}

record& name_index::record_for(const cbank_enrolment& declaration, std::string name) {
  const bool hidden =
      (declaration.details.flags & cbank_is_local) != 0 || is_in_anonymous_namespace(name);
  return hidden ? private_record(std::move(name), declaration.declared)
                : public_record(std::move(name), declaration.declared);
}

record& name_index::private_record(std::string name, const cbank_declaration& declaration) {
  if (const auto known = spare_private_.find(name); known != spare_private_.end()) {
    auto& spare = known->second;
    const auto match = std::find_if(spare.rbegin(), spare.rend(),
                                    [&](record* other) { return has_type(*other, declaration); });
    if (match != spare.rend()) {
      record& constant = **match;
      spare.erase(std::prev(match.base()));
      return constant;
    }
  }
  return *records_.emplace_back(std::make_unique<record>(std::move(name), declaration, true));
}

record& name_index::public_record(std::string name, const cbank_declaration& declaration) {
  record* const first = public_.find(name);
  if (record* const match =
          find_namesake(first, [&](record& one) { return has_type(one, declaration); })) {
    return *match;
  }
  record& fresh =
      *records_.emplace_back(std::make_unique<record>(std::move(name), declaration, false));
  if (first != nullptr) {
    std::swap(fresh.namesake, first->namesake);
  } else {
    public_.add_last();
  }
  return fresh;
}

void name_index::note_change(record& constant) {
  if (constant.is_private && constant.enrolments.empty()) {
    spare_private_[constant.name()].push_back(&constant);
  }
  find_rivals(constant);
}

record* name_index::find(std::string_view name) const {
  return find_namesake(public_.find(name), [](record& one) { return !one.enrolments.empty(); });
}

record* name_index::plain(const void* variable) const {
  const auto known = plain_.find(variable);
  return known != plain_.end() ? known->second : nullptr;
}

record& name_index::add_plain(const void* variable) {
  record*& known = plain_[variable];
  if (known != nullptr) return *known;
  char name[64];
  std::snprintf(name, sizeof name, "the plain variable at %p", variable);
  cbank_declaration untyped{};
  untyped.type = "";
  known = records_.emplace_back(std::make_unique<record>(name, untyped, true)).get();
  return *known;
}

}  // namespace cbank::runtime
