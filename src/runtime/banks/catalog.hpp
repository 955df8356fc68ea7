#pragma once

// What the compiler has registered with cudart in the binaries that link cbank::banks: modules, and
// their kernels and variables by host address. Nothing calls CUDA under the catalog's lock.

#include <driver_types.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/banks/routes.hpp"
#include "runtime/streams/graph_token.hpp"

namespace cbank::runtime::banks {

class bank;
struct device_module;
struct binary_entry;

struct kernel {
  device_module* home;
  const void* stub;
  const char* symbol;
  std::atomic<std::uint64_t> attributes{0};  ///< A bit for each that the program has set.
  std::atomic<int> cache_preference{-1};     ///< CUDA cannot be asked for this one.
};

/// What the program has done with a variable's original in one context.
struct history {
  bool loaded = false;
  bool written = false;
  bool address_taken = false;
  graph_token graphs;  ///< Those that upload it.
};

class variable {
 public:
  variable(device_module* in, cbank_entity_kind is, const void* host, const char* spelled,
           std::size_t bytes)
      : home(in), kind(is), shadow(host), symbol(spelled), size(bytes) {}

  /// As `cbank ls` prints it.
  const std::string& name() const;
  /// Whether the toolkit's headers or cbank's macros made it. Such a variable holds no state.
  bool is_generated() const;

  template <class Use>
  auto with_history(std::uint64_t context, Use use) {
    const std::scoped_lock lock(mutex_);
    return use(histories_[context]);
  }

  device_module* const home;
  const cbank_entity_kind kind;
  const void* const shadow;
  const char* const symbol;
  const std::size_t size;
  std::atomic<bool> was_ever_loaded{false};  ///< So there is a driver to ask.

 private:
  void read_symbol() const;

  mutable std::once_flag symbol_read_;
  mutable std::string name_;
  mutable bool generated_ = false;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, history> histories_;
};

/// One file's device code, or one device link's.
struct device_module : std::enable_shared_from_this<device_module> {
  binary_entry* binary = nullptr;
  const void* key = nullptr;
  const void* image = nullptr;
  std::deque<kernel> kernels;
  std::deque<variable> variables;
  std::vector<bank*> banks;  ///< Those that have loaded it. The gate guards this.
};

/// A handle that stands for a kernel, from cudart or from a bank.
struct alias {
  const binary_entry* binary;
  const void* stub;
  const void* original;   ///< What names the kernel outside every bank.
  std::uint64_t context;  ///< Of a function, whose handle goes with it. Else `no_context`.
  std::weak_ptr<bank> in;
};

class catalog {
 public:
  static catalog& instance();

  binary_entry& add_binary();
  void add_module(binary_entry& binary, const void* key, const void* image);
  void add_entity(binary_entry& binary, const void* key, cbank_entity_kind kind, const void* host,
                  const char* symbol, std::size_t size);
  void remove(binary_entry& binary);

  std::vector<std::shared_ptr<device_module>> modules_of(const binary_entry& binary);

  /// The linker may have merged the host side of several modules' kernels or variables. cudart then
  /// uses one of them.
  std::vector<kernel*> kernels_at(const void* stub);
  std::vector<variable*> variables_at(const void* shadow);

  void add_alias(const void* handle, alias meaning);
  void remove_alias(const void* handle, std::uint64_t context);
  std::optional<alias> find_alias(const void* handle);

 private:
  std::shared_mutex mutex_;
  std::vector<std::unique_ptr<binary_entry>> binaries_;
  std::unordered_multimap<const void*, kernel*> kernels_;
  std::unordered_multimap<const void*, variable*> variables_;
  std::unordered_map<const void*, alias> aliases_;
};

/// An executable or shared library. Like a record it is never freed: its banks may outlive it.
struct binary_entry {
  cbank_cudart cudart{};
  std::atomic<bool> closed{false};
  /// The catalog guards this.
  std::vector<std::shared_ptr<cbank::runtime::banks::device_module>> modules;
};

inline binary_entry& entry_of(cbank_binary* binary) {
  return *reinterpret_cast<binary_entry*>(binary);
}

}  // namespace cbank::runtime::banks
