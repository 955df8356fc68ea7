#pragma once

// Owns the records, and decides by name and type which one a declaration belongs to. The
// catalogue's lock guards it.

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/model/module.hpp"
#include "runtime/model/name_table.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

class name_index {
 public:
  /// Call before `record_for`, with at least the number of declarations to come.
  void expect(std::size_t declarations);
  /// Returns the declaration's name for `record_for`, and prefetches that name's slot.
  std::string look_ahead(const cbank_declaration& declaration) const;
  record& record_for(const cbank_declaration& declaration, std::string name);
  /// A record that no other declaration will share.
  record& private_record(std::string name, layout shape, origin made_by);
  /// Call when a record has gained its first declaration, or lost its last.
  void note_change(record& constant);

  /// A loaded constant that is not private, or null.
  record* find(std::string_view name) const;
  const std::vector<std::unique_ptr<record>>& all() const noexcept { return records_; }

 private:
  record& public_record(std::string name, const cbank_declaration& declaration);

  std::vector<std::unique_ptr<record>> records_;
  name_table public_{records_};  ///< The first record of each ring.
  /// Private records whose files were unloaded.
  std::unordered_map<std::string_view, std::vector<record*>> spare_private_;
};

}  // namespace cbank::runtime
