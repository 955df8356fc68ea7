#include "runtime/model/name_index.hpp"

#include <cbank/detail/type_id.hpp>

#include <algorithm>

#include "runtime/model/names.hpp"

namespace cbank::runtime {
namespace {

bool has_layout(const record& constant, const char* type, std::size_t size,
                std::size_t entry_size) {
  return constant.size == size && constant.entry_size == entry_size &&
         is_same_type(constant.type, type);
}

layout layout_of(const cbank_declaration& declaration) {
  return {detail::mangled(declaration.type), declaration.size, declaration.entry_size};
}

/// The first record in the ring that starts at `first` for which `wanted` holds, or null.
template <class Wanted>
record* find_namesake(record* first, Wanted wanted) {
  for (record* candidate = first; candidate != nullptr;
       candidate = candidate->namesake != first ? candidate->namesake : nullptr) {
    if (wanted(*candidate)) return candidate;
  }
  return nullptr;
}

void find_rivals(record& constant) {
  record* member = &constant;
  do {
    member->rival = find_namesake(
        member, [&](record& other) { return &other != member && other.declarations != 0; });
    member = member->namesake;
  } while (member != &constant);
}

}  // namespace

void name_index::expect(std::size_t declarations) { public_.expect(declarations); }

std::string name_index::look_ahead(const cbank_declaration& declaration) const {
  std::string name =
      constant_name(declaration.spelled_key != nullptr ? declaration.spelled_key
                                                       : detail::mangled(declaration.key));
  public_.prefetch(name);
  return name;
}

record& name_index::record_for(const cbank_declaration& declaration, std::string name) {
  const bool hidden = (declaration.flags & cbank_is_local) != 0 || is_in_anonymous_namespace(name);
  return hidden ? private_record(std::move(name), layout_of(declaration), origin::macro)
                : public_record(std::move(name), declaration);
}

record& name_index::private_record(std::string name, layout shape, origin made_by) {
  if (const auto known = spare_private_.find(name); known != spare_private_.end()) {
    auto& spare = known->second;
    const auto match = std::find_if(spare.rbegin(), spare.rend(), [&](record* other) {
      return other->made_by == made_by &&
             has_layout(*other, shape.type.c_str(), shape.size, shape.entry_size);
    });
    if (match != spare.rend()) {
      record& constant = **match;
      spare.erase(std::prev(match.base()));
      return constant;
    }
  }
  return *records_.emplace_back(
      std::make_unique<record>(std::move(name), std::move(shape), made_by, true));
}

record& name_index::public_record(std::string name, const cbank_declaration& declaration) {
  record* const first = public_.find(name);
  const auto fits = [&](const record& other) {
    return has_layout(other, detail::mangled(declaration.type), declaration.size,
                      declaration.entry_size);
  };
  if (record* const match = find_namesake(first, fits)) return *match;
  record& fresh = *records_.emplace_back(
      std::make_unique<record>(std::move(name), layout_of(declaration), origin::macro, false));
  if (first != nullptr) {
    std::swap(fresh.namesake, first->namesake);
  } else {
    public_.add_last();
  }
  return fresh;
}

void name_index::note_change(record& constant) {
  if (constant.is_private && constant.declarations == 0) {
    spare_private_[constant.name()].push_back(&constant);
  }
  find_rivals(constant);
}

record* name_index::find(std::string_view name) const {
  return find_namesake(public_.find(name),
                       [](record& candidate) { return candidate.declarations != 0; });
}

}  // namespace cbank::runtime
