#pragma once

// What the program has loaded, and where the variables are that it has looked up. This is all that
// the layer does for a module until something is uploaded to it.

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "bytes/byte_map.hpp"
#include "runtime/base/driver.hpp"
#include "runtime/fronts/driver/plans.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime::layer {

struct source;

enum class treatment : std::uint8_t {
  undecided,
  shared,
  kept_shared,  ///< By a pattern, so not even a bank takes it.
  per_call,     ///< A thread's value serves the call that has uploaded it.
  named,        ///< By a pattern. It follows the thread wherever that launches.
};

/// Its address is its stand-in, for the catalogue.
struct seen_variable {
  source& home;
  const std::string symbol;
  const isolate::planned_variable* planned = nullptr;
  std::atomic<treatment> treated{treatment::undecided};
  std::atomic<const variable*> registered{nullptr};

  std::atomic<bool> was_uploaded{false};
  std::atomic<bool> was_unseen{false};  ///< An upload came before the runtime knew of it.

  // For telling whether threads contend for it.
  std::atomic<const void*> last_thread{nullptr};
  std::atomic<int> handovers{0};
  std::atomic<std::size_t> last_hash{0};
};

/// A library or a module of the program's.
struct source : std::enable_shared_from_this<source> {
  /// Hold `mutex`.
  seen_variable& variable_named(const std::string& symbol);

  load original;
  const void* image = nullptr;  ///< Null unless it is a compiler's wrapper, which stays in memory.
  std::atomic<bool> has_ended{false};
  std::atomic<bool> has_failed{false};   ///< It should have been isolated, and cannot be.
  std::atomic<bool> has_aliases{false};  ///< The program has asked a library for its module.
  /// Whether a variable of it is in the catalogue, so that all its calls go through the runtime.
  std::atomic<bool> is_adopted{false};
  std::atomic<const void*> first_thread{nullptr};  ///< The first that has uploaded.
  std::atomic<bool> has_several_uploaders{false};

  std::mutex mutex;  ///< Guards the rest. What an adopted source has is read without it.
  std::map<std::string, seen_variable> variables;
  bool is_examined = false;
  std::shared_ptr<const planned_binary> binary;
  const isolate::planned_module* planned = nullptr;
  std::string obstacle;  ///< Why nothing here may be isolated.
  std::vector<seen_variable*> per_call;
  std::vector<cbank_binary*> registrations;
  std::vector<std::pair<void*, std::string>> kernels;
  std::set<std::uint64_t> contexts;  ///< Those in which it is ready for the runtime.
};

using source_ref = std::shared_ptr<source>;

/// A variable's copy in one context.
struct placement {
  seen_variable* of = nullptr;
  byte_range bytes = {};
  context_name in = {};
};

/// The meaning of a kernel's handle, in an adopted source.
struct kernel_handle {
  source* home = nullptr;
  void* stub = nullptr;                ///< Its name in the catalogue.
  std::uint64_t context = no_context;  ///< Of a CUfunction, whose handle goes with it.
};

void note_load(void* handle, int kind, const void* image);
void note_module_of(CUlibrary library, CUmodule loaded);
void note_variable(void* handle, int kind, const char* symbol, byte_range bytes);
void note_kernel(const void* handle, kernel_handle meaning);

// A thread's repeated questions take no lock. What they point to lasts until the program unloads
// it.
placement variable_around(CUdeviceptr address);
kernel_handle kernel_behind(const void* handle);
/// What `note_variable` has last had from this thread, if it still holds in the current context.
std::optional<byte_range> recall_variable(void* handle, const char* symbol);

std::vector<source_ref> adopted_sources();

/// Call before it is unloaded. Returns null for a handle that the layer does not know.
source_ref forget_load(void* handle);
/// Call after a context may have ended. Returns the modules that have gone with it.
std::vector<source_ref> forget_ended_contexts();

}  // namespace cbank::runtime::layer
