// Collects what device functions do with variables, and sums it up for each kernel.
#pragma once

#include <map>
#include <span>
#include <string_view>

#include "binary/model/image.hpp"

namespace cbank::binary {

/// What one device function does with the variables of its image.
struct use_set {
  std::map<std::uint32_t, use> uses;
  bool may_read_any = false;

  use& of(std::uint32_t variable);
  void add(const use& more);
  void add(const use_set& more);
  bool empty() const { return uses.empty() && !may_read_any; }
};

/// Records the accesses that code makes, by variable or by place in the bank.
class use_recorder {
 public:
  explicit use_recorder(std::span<const variable> variables);

  const variable& at(std::uint32_t index) const { return variables_[index]; }

  /// A read of bytes at a fixed place in the bank.
  void read_bank(use_set& into, std::uint64_t offset, std::uint64_t size) const;

  /// A read at `offset` plus something computed.
  void index_bank(use_set& into, std::uint64_t offset, std::uint64_t size, bool divergent) const;

  /// An address at or near `offset` went where it cannot be followed.
  void lose_bank(use_set& into, std::uint64_t offset) const;

  /// The same, for an address within a variable.
  void lose(use_set& into, std::uint32_t index) const;

 private:
  /// The first constant that ends after `offset`.
  std::vector<std::uint32_t>::const_iterator first_after(std::uint64_t offset) const;

  std::span<const variable> variables_;
  std::vector<std::uint32_t> bank_;  ///< Defined constants, by offset.
};

struct device_function {
  std::string_view symbol = {};
  bool is_root = false;  ///< A kernel, or a function that another unit may call.
  bool address_taken = false;
  bool calls_indirectly = false;
  std::vector<std::uint32_t> callees = {};
  use_set own = {};
};

/// Gives each root the uses of everything that it calls, and drops the roots that have none.
std::vector<kernel> close_over_calls(std::span<const device_function> functions,
                                     std::span<const variable> variables);

/// Copies a set into a kernel, with its byte ranges sorted and joined.
void assign(kernel& target, use_set&& all);

}  // namespace cbank::binary
