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

#include "runtime/registry/record.hpp"

struct cbank_enrolment {
  cbank_declaration declared;
  cbank_record* constant = nullptr;  ///< Null while it is queued.
  std::uint64_t serial = 0;          ///< Equal for declarations that share a shadow; never reused.
};

namespace cbank::runtime {

struct location {
  record* constant;
  std::size_t offset;
};

/// A declaration in a file that has device code. Its pointers last only while that file is loaded.
struct device_declaration {
  std::uint64_t serial;
  const void* shadow;
  const void* probe;
  const cbank_module* module;
};

struct device_declarations {
  std::uint64_t version;
  std::vector<device_declaration> all;  ///< By serial.
};

class registry {
 public:
  static registry& instance();

  cbank_enrolment* enrol(const cbank_declaration& declaration);
  void withdraw(cbank_enrolment* enrolment);
  /// Forgets a file's device copies, and waits for the calls that are writing them.
  void close(const cbank_module* module);

  /// The constant that holds `address`. Like `require_usable`, it throws if that has two types.
  std::optional<location> locate(const void* address);
  void require_usable(const record& constant);

  record* find(std::string_view name);
  std::vector<record*> loaded();
  /// Unloaded ones too.
  std::vector<record*> known();
  device_declarations declarations_of(const record& constant);

  /// The CUDA file that was loaded first, or null.
  const cbank_module* first_module();
  /// Changes whenever declarations arrive.
  std::uint64_t arrivals() const noexcept { return arrivals_.load(std::memory_order_acquire); }

  /// Changes the host value: the same bytes in every shadow.
  void write_shadows(record& constant, std::size_t offset, std::span<const std::byte> bytes);
  void read_shadow(const record& constant, std::size_t offset, std::span<std::byte> out);

 private:
  struct shadow {
    record* constant;
    std::uint64_t serial;
    std::size_t users;
  };

  std::shared_lock<std::shared_mutex> read_lock();
  void index_queue();
  void index(cbank_enrolment& enrolment);
  record& record_for(const cbank_declaration& declaration);
  void find_rivals(const record& constant);
  void forget(cbank_enrolment& enrolment);

  std::shared_mutex mutex_;
  std::vector<cbank_enrolment*> queue_;
  bool mirroring_ = false;  ///< Some shadow may need more than its own file's initialiser.
  std::uint64_t last_serial_ = 0;
  std::atomic<std::uint64_t> arrivals_{0};
  std::vector<std::unique_ptr<record>> records_;
  /// A public name has one record for each type. A private one lists only records free for reuse.
  std::unordered_map<std::string_view, std::vector<record*>> by_key_;
  std::map<std::uintptr_t, shadow> by_address_;
  std::unordered_map<const cbank_module*, std::vector<cbank_enrolment*>> by_module_;
  std::unordered_multimap<std::string_view, record*> by_name_;
  std::size_t named_ = 0;  ///< How many of `records_` are in `by_name_`.
};

}  // namespace cbank::runtime
