#pragma once

// Every declaration in the process, found by name or by the address of its shadow.
//
// Enrolment runs before main, or inside dlopen with the loader's lock held. So it only queues the
// declaration, and the first look-up indexes the queue; and nothing calls CUDA under this lock.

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
#include "runtime/registry/attachment.hpp"
#include "runtime/registry/enrolment.hpp"
#include "runtime/registry/name_index.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime {

struct location {
  record* constant;
  std::size_t offset;
};

/// A declaration in a file that has device code. Its pointers last only while that file is loaded.
using device_declaration = cbank_enrolment;

struct device_declarations {
  std::uint64_t version;
  // Each by serial.
  std::vector<device_declaration> all = {};
  std::vector<std::shared_ptr<cbank_attachment>> attached = {};
  std::vector<std::shared_ptr<cbank_attachment>> leaving = {};
};

class registry {
 public:
  static registry& instance();

  /// Puts it at the head of its file's list. That happens under the lock, since the thread
  /// sanitizer does not see the loader order one library's end before another's start at the same
  /// address.
  void enrol(const cbank_enrolment& declaration, cbank_enrolment*& file);
  /// Returns the constant if this was its last declaration.
  record* withdraw(cbank_enrolment* enrolment);
  /// Forgets a file's device copies, and waits for the calls that are writing them.
  void close(const cbank_module* module);

  void add(const std::shared_ptr<cbank_attachment>& fresh);
  /// False if the attachment has gone already, with its constant.
  bool mark_leaving(cbank_attachment& ending);
  void remove(const cbank_attachment& ending);

  /// The constant that holds `address`. Like `require_usable`, it throws if that has two types.
  std::optional<location> locate(const void* address);
  /// Whether `cbank trim` has marked the copy behind a shadow.
  bool is_unread(const void* object);
  void require_usable(const record& constant);

  record* find(std::string_view name);
  std::vector<record*> loaded();
  /// Unloaded ones too.
  std::vector<record*> known();
  device_declarations declarations_of(const record& constant);

  /// The initialiser in host code, or nothing.
  std::vector<std::byte> initial_value(const record& constant);

  /// Stands for a variable that cbank does not manage, in a lease. Null until `add_plain`.
  record* plain(const void* variable);
  record& add_plain(const void* variable);

  /// The CUDA file that was loaded first, or null.
  const cbank_module* first_module();
  /// Changes whenever declarations arrive.
  std::uint64_t arrivals() const noexcept { return arrivals_.load(std::memory_order_acquire); }

  /// Changes whenever a declaration comes or goes, and so whenever `locate` may answer otherwise.
  std::uint64_t changes() const noexcept { return changes_.load(std::memory_order_acquire); }

  /// Changes the host value: the same bytes in every shadow.
  void write_shadows(record& constant, std::size_t offset, std::span<const std::byte> bytes);
  void read_shadow(const record& constant, std::size_t offset, std::span<std::byte> out);

 private:
  struct shadow {
    record* constant;
    std::uint64_t serial;
    unsigned users;
    bool unread;
  };

  class write_lock;

  std::shared_lock<std::shared_mutex> read_lock();
  void index_queue();
  void index(cbank_enrolment& enrolment, std::string name);
  void look_for_merge(record& constant, const cbank_enrolment& arrival);
  void forget(cbank_enrolment& enrolment);

  std::shared_mutex& mutex_ = locks().registry;
  std::string warnings_;  ///< Printed once the lock is free.
  std::vector<cbank_enrolment*> queue_;
  bool mirroring_ = false;  ///< Some shadow may need more than its own file's initialiser.
  std::uint64_t last_serial_ = 0;
  std::atomic<std::uint64_t> arrivals_{0};
  std::atomic<std::uint64_t> changes_{1};
  name_index names_;
  std::map<std::uintptr_t, shadow> by_address_;
  std::unordered_map<const cbank_module*, std::vector<cbank_enrolment*>> by_module_;
};

}  // namespace cbank::runtime
