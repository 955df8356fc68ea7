#pragma once

// A bank: one more load of each module that holds a variable it names.
//
// Such a load has a copy of every variable of its module. Those that the bank names are its own.
// The others are mirrors: they start with the original's value, and every upload to the original
// reaches them too, through symbols.cpp or, for cbank's constants, through their residence.
//
// A bank's tables never change after its creation, so a scope reads them without a lock.

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/banks/catalog.hpp"
#include "runtime/banks/loads.hpp"
#include "runtime/copies/residence.hpp"

namespace cbank::runtime::banks {

struct loaded_kernel {
  const kernel* declared;
  load* in;
  CUkernel handle;
  CUfunction function;
};

struct loaded_variable {
  variable* declared;
  CUdeviceptr address;
  std::size_t size;
  bool named;
};

class bank : public std::enable_shared_from_this<bank> {
 public:
  /// `enclosing` is the bank of the thread's scope, whose values the new one starts with, or null.
  static std::shared_ptr<bank> create(binary_entry& binary, std::span<const cbank_bank_name> names,
                                      const bank* enclosing);
  /// Ends every bank of a binary that is being unloaded.
  static void close_all(binary_entry& binary);
  static bool any_exists() noexcept;

  bank(binary_entry& of, context& in);
  bank(const bank&) = delete;
  bank& operator=(const bank&) = delete;
  ~bank();

  /// Fails unless the bank is alive and its context is current.
  binding require_usable() const;
  /// Its owner has destroyed it, though scopes still hold it.
  void abandon() noexcept { abandoned_ = true; }

  const loaded_kernel* find_kernel(const void* stub) const noexcept;
  const loaded_variable* find_variable(const void* shadow) const noexcept;
  residence* find_state(const record& constant) const noexcept;
  /// Whether a device address lies in a variable that it names.
  bool holds(CUdeviceptr address) const noexcept;

  /// Gives its load of a kernel the attributes of the original. The caller is inside the gate.
  void copy_attributes(const kernel& original) const;

  binary_entry& binary;
  const std::shared_ptr<context> owner;
  const std::uint64_t id;
  /// What it names, for messages.
  const std::string& label() const noexcept { return label_; }

 private:
  friend class creation;

  void end();

  std::string label_;
  CUdevice device_ = 0;
  std::atomic<bool> abandoned_{false};
  std::vector<std::unique_ptr<load>> loads_;
  std::unordered_map<const void*, loaded_kernel> kernels_;
  std::unordered_map<const void*, loaded_variable> variables_;
  /// cbank's constants and leases have a state of their own here for each named variable.
  std::unordered_map<const record*, std::shared_ptr<residence>> own_states_;
  /// The shared states that list its mirrors, in the order in which they are paused.
  std::vector<std::shared_ptr<residence>> shared_states_;
};

}  // namespace cbank::runtime::banks
