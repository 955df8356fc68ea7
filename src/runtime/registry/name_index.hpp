#pragma once

// Owns the records, and decides by name and type which one a declaration belongs to. The registry's
// lock guards it.

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/registry/enrolment.hpp"
#include "runtime/registry/name_table.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime {

class name_index {
 public:
  /// Call before `record_for`, with at least the number of declarations to come.
  void expect(std::size_t declarations);
  /// The declaration's name, for `record_for`. It starts to fetch what that will need.
  std::string look_ahead(const cbank_enrolment& declaration) const;
  record& record_for(const cbank_enrolment& declaration, std::string name);
  /// Call when a record has gained its first declaration, or lost its last.
  void note_change(record& constant);

  /// A loaded constant that is not private, or null.
  record* find(std::string_view name) const;
  const std::vector<std::unique_ptr<record>>& all() const noexcept { return records_; }

  /// Stands for a variable that cbank does not manage. Null until `add_plain`.
  record* plain(const void* variable) const;
  record& add_plain(const void* variable);

 private:
  record& private_record(std::string name, const cbank_declaration& declaration);
  record& public_record(std::string name, const cbank_declaration& declaration);

  std::vector<std::unique_ptr<record>> records_;
  name_table public_{records_};  ///< The first record of each ring.
  /// Private records whose files were unloaded.
  std::unordered_map<std::string_view, std::vector<record*>> spare_private_;
  std::unordered_map<const void*, record*> plain_;
};

}  // namespace cbank::runtime
