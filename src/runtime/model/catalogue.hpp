#pragma once

// Every module, variable and constant in the process, found by name or by host address.
//
// Files arrive before main, or inside dlopen with the loader's lock held. So a declaration is only
// queued, and the first look-up indexes the queue; and nothing calls CUDA under this lock.
//
// catalogue.cpp has the look-ups, declarations.cpp what cbank's macros and calls add, and
// registrations.cpp what the compiler adds.

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/base/process.hpp"
#include "runtime/model/module.hpp"
#include "runtime/model/name_index.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

struct location {
  record* constant;
  std::size_t offset;
};

/// A constant's variables that have device code, each list by serial.
struct device_variables {
  std::uint64_t version;
  std::vector<variable_ref> in_files = {};
  std::vector<variable_ref> attached = {};
  std::vector<variable_ref> leaving = {};  ///< Those of files and attachments that are ending.
};

/// A kernel as a stub or a handle names it.
struct kernel_name {
  kernel* named = nullptr;
  const void* original = nullptr;         ///< What names it in its module's original load.
  std::uint64_t context = no_context;     ///< Of a CUfunction, whose handle goes with it.
  std::weak_ptr<load> in = {};            ///< If the handle is another load's.
  std::shared_ptr<module> attached = {};  ///< Its module, if that can end at any time.
};

class catalogue {
 public:
  static catalogue& instance();

  /// `file` is written under the lock for the thread sanitizer's sake. It cannot see that the
  /// loader unloads one library before it loads another at the same address.
  void declare(const cbank_declaration& declaration, module*& file);
  /// From now on a file's device copies are only read, to fill others. Returns its constants.
  std::vector<record*> begin_closing(module*& file);
  /// Forgets those copies, and waits for the calls that are using them.
  void close_file(module*& file);
  /// Returns the constants whose last declaration was there.
  std::vector<record*> end_file(module*& file);

  /// Makes a constant that no file declares, for cbank_constant_declare. `initial` may be null.
  record& declare(std::string name, layout shape, const void* initial);
  /// Ends one of those.
  void forget(record& constant);

  void attach(cbank_attachment& fresh);
  /// False if the attachment has gone already, with its constant.
  bool mark_leaving(cbank_attachment& ending);
  void detach(cbank_attachment& ending);

  cbank_binary& add_binary(const cbank_cudart& cudart);
  void add_module(cbank_binary& binary, const void* key, const void* image);
  void add_variable(cbank_binary& binary, const void* key, variable fresh);
  void add_kernel(cbank_binary& binary, const void* key, const void* stub, const char* symbol);
  /// Replaces what the handle meant before, if that was for the same module or another context.
  void add_handle(const void* handle, kernel_name meaning);
  void remove_handle(const void* handle);
  /// Forgets all its modules, and waits for the calls that are writing their plain variables.
  void close_binary(cbank_binary& binary);

  /// The declared constant that holds `address`. Like `require_usable`, it throws if that has
  /// declarations that do not agree.
  std::optional<location> locate(const void* address);
  void require_usable(const record& constant);
  record* find(std::string_view name);
  /// Those that cbank has declared.
  std::vector<record*> loaded();
  /// Unloaded and plain ones too.
  std::vector<record*> known();
  device_variables variables_of(const record& constant);
  /// Whether a file that is not closing declares it.
  bool is_declared_elsewhere(const record& constant);
  /// The initialiser in host code, or nothing.
  std::vector<std::byte> initial_value(const record& constant);

  bool has_binaries() const noexcept { return has_binaries_.load(std::memory_order_relaxed); }
  /// What the compiler has registered there so far.
  std::vector<variable_ref> variables_in(const cbank_binary& binary);
  /// The variable that the compiler has registered with this stand-in, or null. It has a constant.
  const variable* registered(const void* stand_in);
  /// More than one if the linker has merged several modules' stubs, or a module is attached twice.
  std::vector<kernel_name> kernels_named(const void* name);

  /// A plain variable's record, for a lease. Null until `add_plain`, unless it is registered.
  record* plain(const void* stand_in);
  record& add_plain(const void* stand_in);

  /// The cudart of the CUDA file that was loaded first, or null.
  const cbank_cudart* first_cudart();
  /// Changes whenever declarations arrive.
  std::uint64_t arrivals() const noexcept { return arrivals_.load(std::memory_order_acquire); }
  /// Changes whenever a look-up by address may answer otherwise.
  std::uint64_t changes() const noexcept { return changes_.load(std::memory_order_acquire); }

  /// Changes the host value: the same bytes in every stand-in.
  void write_host(record& constant, std::size_t offset, std::span<const std::byte> bytes);
  /// The same for a write to a device, unless the host has a value of its own.
  void follow_on_host(record& constant, std::size_t offset, std::span<const std::byte> bytes);
  void read_host(const record& constant, std::size_t offset, std::span<std::byte> out);

 private:
  /// What is known about one stand-in.
  struct entry {
    std::uint64_t serial = 0;
    record* declared = nullptr;
    unsigned declarations = 0;
    bool is_unread = false;
    variable* registered = nullptr;
  };

  static void check_usable(const record& constant);
  std::shared_lock<std::shared_mutex> read_lock();
  entry& entry_for(const void* stand_in);
  void index_queue();
  std::vector<record*> mark_closing(module*& file, bool is_readable);
  void index(variable& declared, std::string name);
  void withdraw(variable& declared);
  void drop_declaration(record& constant);
  void drop_handles(const module& ending);
  void give_constant(entry& behind);

  std::shared_mutex& mutex_ = locks().catalogue;
  std::vector<variable*> queue_;
  bool mirroring_ = false;  ///< A new stand-in may need the host value, not its initialiser.
  std::uint64_t last_serial_ = 0;
  std::atomic<std::uint64_t> arrivals_{0};
  std::atomic<std::uint64_t> changes_{1};
  std::atomic<bool> has_binaries_{false};
  name_index names_;
  std::vector<std::shared_ptr<module>> files_;  ///< In the order of their arrival.
  std::vector<std::unique_ptr<cbank_binary>> binaries_;
  std::map<std::uintptr_t, entry> by_address_;
  std::unordered_multimap<const void*, kernel_name> kernels_;
  std::unordered_map<const void*, record*> unregistered_;  ///< Plain variables, for leases.
};

}  // namespace cbank::runtime
