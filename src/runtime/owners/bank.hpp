#pragma once

// A bank: an owner of some variables, which threads enter, with a load of its own for each module.

#include <string>
#include <unordered_map>

#include "runtime/owners/ledger.hpp"
#include "runtime/owners/patterns.hpp"

namespace cbank::runtime {

class bank {
 public:
  /// In the current context.
  bank(cbank_binary& maker, std::span<const cbank_bank_name> names);
  /// The same, but it takes loads from the pool as it needs them.
  bank(cbank_binary& maker, const named_variables& chosen);
  bank(const bank&) = delete;
  bank& operator=(const bank&) = delete;
  /// Waits for its work. A graph keeps its values and its loads.
  ~bank();

  /// Fails unless this thread can use the bank now.
  void require_usable() const;
  /// The constants that it names in a module.
  std::span<record* const> names_in(const module& code) const noexcept;

  cbank_binary& binary;
  std::string label;
  std::shared_ptr<ledger> books;
  const std::shared_ptr<owner> values = std::make_shared<owner>();
  std::atomic<bool> was_entered{false};
  std::atomic<bool> is_abandoned{false};  ///< The program has destroyed it inside a scope.

 private:
  /// Returns the sites of its variables.
  std::set<std::shared_ptr<site>> start(const named_variables& chosen);
  template <class Work>
  void end_on_failure(Work work);
  void start_values(record& constant, bool& has_waited);
  void take_home(const std::shared_ptr<site>& where);
  void end();

  CUdevice device_ = 0;
  std::unordered_map<const module*, std::vector<record*>> names_;
};

}  // namespace cbank::runtime
