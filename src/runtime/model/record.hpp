#pragma once

// The one object that stands for a constant, and its state in each context.

#include <cbank/detail/abi.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/base/failure.hpp"
#include "runtime/model/module.hpp"

namespace cbank::runtime {

/// What the device store keeps about one constant in one CUDA context.
struct context_state : std::enable_shared_from_this<context_state> {
  virtual ~context_state() = default;

  /// Returns when every call that is using the constant there now has finished with it.
  virtual void wait_for_users() = 0;

  std::uint64_t context = 0;  ///< Its id.
};

constexpr std::uint64_t no_context = ~std::uint64_t{0};

/// A table's bytes in a module or a stand-in: `cbank::detail::descriptor`.
struct descriptor {
  std::uintptr_t data = 0;
  std::size_t length = 0;

  bool operator==(const descriptor&) const = default;
};

/// What decides whether two declarations of a name are one constant.
struct layout {
  std::string type;  ///< Mangled. Empty if no C++ type is known.
  std::size_t size = 0;
  std::size_t entry_size = 0;
};

enum class origin : std::uint8_t {
  macro,  ///< CBANK_CONSTANT and its kin.
  call,   ///< cbank_constant_declare.
  plain,  ///< A variable that cbank has not declared.
};

}  // namespace cbank::runtime

/// One constant or table, whatever its number of copies. Records are never freed, so a handle
/// never dangles; a library that is loaded again gets its old records back.
struct cbank_record {
  cbank_record(std::string qualified, cbank::runtime::layout first, cbank::runtime::origin made,
               bool hidden)
      : type(std::move(first.type)),
        size(first.size),
        entry_size(first.entry_size),
        made_by(made),
        is_private(hidden),
        name_(std::move(qualified)) {}

  bool is_table() const noexcept { return entry_size != 0; }
  const std::string& name() const noexcept { return name_; }

  const std::string type;
  const std::size_t size;
  const std::size_t entry_size;
  const cbank::runtime::origin made_by;
  const bool is_private;  ///< To one file, whatever else has its name.

  /// Changes whenever a copy comes or goes.
  std::atomic<std::uint64_t> version{1};
  /// Changes when the last declaration goes, and with it the constant's value.
  std::atomic<std::uint64_t> generation{0};

  /// Whether it can outlast the modules that hold its copies. Where it has none, a spare copy keeps
  /// its value.
  std::atomic<bool> takes_modules{false};

  /// Whether it has had owners, in any context.
  std::atomic<bool> was_named{false};
  /// Whether each thread has its own value.
  std::atomic<bool> is_isolated{false};

  // Guarded by the catalogue.
  std::size_t declarations = 0;  ///< It is loaded while it has any. A call counts as one.
  std::vector<cbank::runtime::variable*> variables;
  /// Its declarations, but only one of those that `are_interchangeable`.
  std::vector<const cbank::runtime::variable*> sources;
  std::string clash;                 ///< Why its declarations are not one constant, or empty.
  std::vector<std::byte> own_bytes;  ///< The host value of one that a call has made.
  /// The initialiser, once a stand-in may have lost it, or if a call has given one.
  std::vector<std::byte> first_value;
  std::vector<std::byte> followed;  ///< Under CBANK_SHARE, what cbank has put in the stand-ins.
  /// The records of one public name, one for each type, form a ring. This is the next.
  cbank_record* namesake = this;
  const cbank_record* rival = nullptr;  ///< A loaded constant of the same name and another type.
  bool host_written = false;
  bool has_own_host_value = false;  ///< Until then it follows the writes to devices.

  std::mutex states_mutex;
  std::vector<std::shared_ptr<cbank::runtime::context_state>> states;
  /// One of `states`, which is found without the lock. Most programs have one context.
  std::atomic<std::uint64_t> first_context{cbank::runtime::no_context};
  std::atomic<cbank::runtime::context_state*> first_state{nullptr};

 private:
  const std::string name_;
};

namespace cbank::runtime {

using record = cbank_record;

/// Runs `work`, and names `constant` in any failure.
template <class Work>
decltype(auto) with_name_of(const record& constant, Work&& work) {
  return with_subject([&] { return constant.name(); }, std::forward<Work>(work));
}

/// "a, b, c", for a message about a sorted range of constants.
template <class Constants>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a view, or a few pointers on failure.
std::string names_of(Constants constants) {
  constexpr std::size_t long_enough = 200;
  std::string names;
  const record* previous = nullptr;
  for (const record* constant : constants) {
    if (constant == previous) continue;
    if (names.size() > long_enough) return names + ", ...";
    names += text(previous != nullptr ? ", " : "", constant->name());
    previous = constant;
  }
  return names;
}

/// The constant's state in a context, or null. It lasts as long as the context.
context_state* find_state(record& constant, std::uint64_t context);

/// Adds `fresh`, unless another thread was first, and returns the state that the context now has.
context_state& add_state(record& constant, std::shared_ptr<context_state> fresh);

std::vector<std::shared_ptr<context_state>> states_of(record& constant);
bool has_device_state(record& constant);

void drop_state(record& constant, std::uint64_t context);

/// Waits until every call that is using the constant now has finished with it.
void drain(record& constant);

}  // namespace cbank::runtime
