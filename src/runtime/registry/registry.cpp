#include "runtime/registry/registry.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "runtime/base/immortal.hpp"
#include "runtime/registry/names.hpp"

namespace cbank::runtime {
namespace {

std::byte* shadow_of(const cbank_enrolment& enrolment) {
  return static_cast<std::byte*>(const_cast<void*>(enrolment.declared.object));
}

std::uintptr_t address_of(const cbank_enrolment& enrolment) {
  return reinterpret_cast<std::uintptr_t>(enrolment.declared.object);
}

/// Comparing first leaves the pages of a large zero shadow untouched.
void fill_shadow(const cbank_enrolment& enrolment, const void* value) {
  if (std::memcmp(shadow_of(enrolment), value, enrolment.declared.size) == 0) return;
  std::memcpy(shadow_of(enrolment), value, enrolment.declared.size);
}

/// Registrars are destroyed in reverse order, so the search ends at once.
void remove_recent(std::vector<cbank_enrolment*>& list, const cbank_enrolment* enrolment) {
  const auto found = std::ranges::find(list | std::views::reverse, enrolment);
  list.erase(std::prev(found.base()));
}

bool has_type(const record& constant, const cbank_declaration& declaration) {
  return constant.type == declaration.type && constant.size == declaration.size &&
         constant.entry_size == declaration.entry_size;
}

std::string describe_type(const record& constant) {
  return text(type_name(constant.type.c_str()), " (",
              constant.is_table() ? constant.entry_size : constant.size, " bytes)");
}

void check_usable(const record& constant) {
  about(constant, [&] {
    if (constant.enrolments.empty()) {
      fail(errc::not_enrolled, "the library that declared it has been unloaded");
    }
    if (constant.rival != nullptr) {
      fail(errc::type_conflict, "this name is declared with two types, ", describe_type(constant),
           " and ", describe_type(*constant.rival), ". Give one of them a namespace");
    }
  });
}

/// Gives a new shadow the constant's host value.
void share_host_value(const record& constant, const cbank_enrolment& arrival) {
  const void* const initial = arrival.declared.initial;
  if (!constant.enrolments.empty() && (constant.host_written || initial == nullptr)) {
    fill_shadow(arrival, shadow_of(*constant.enrolments.front()));
  } else if (initial != nullptr) {
    fill_shadow(arrival, initial);
    // Files that only declare the constant may have arrived before its definition.
    for (const cbank_enrolment* earlier : constant.enrolments) {
      if (earlier->declared.initial != nullptr) break;
      fill_shadow(*earlier, initial);
    }
  }
}

}  // namespace

registry& registry::instance() { return immortal<registry>(); }

cbank_enrolment* registry::enrol(const cbank_declaration& declaration) {
  auto enrolment = std::make_unique<cbank_enrolment>(cbank_enrolment{.declared = declaration});
  const std::unique_lock lock(mutex_);
  queue_.push_back(enrolment.get());
  // `cbank::value` reads a shadow without a call, so it must be right from here on.
  mirroring_ = mirroring_ || declaration.initial == nullptr;
  if (mirroring_) {
    index_queue();
  } else {
    fill_shadow(*enrolment, declaration.initial);
  }
  return enrolment.release();
}

void registry::withdraw(cbank_enrolment* enrolment) {
  const std::unique_ptr<cbank_enrolment> owner(enrolment);
  const std::unique_lock lock(mutex_);
  if (enrolment->constant == nullptr) {
    remove_recent(queue_, enrolment);
  } else {
    forget(*enrolment);
  }
}

void registry::close(const cbank_module* module) {
  std::vector<record*> affected;
  {
    const std::unique_lock lock(mutex_);
    index_queue();
    const auto closing = by_module_.extract(module);
    if (!closing) return;
    for (cbank_enrolment* enrolment : closing.mapped()) {
      enrolment->declared.module = nullptr;
      ++enrolment->constant->version;
      affected.push_back(enrolment->constant);
    }
  }
  for (record* constant : affected) drain(*constant);
}

std::shared_lock<std::shared_mutex> registry::read_lock() {
  std::shared_lock lock(mutex_);
  while (!queue_.empty()) {
    lock.unlock();
    {
      const std::unique_lock writing(mutex_);
      index_queue();
    }
    lock.lock();
  }
  return lock;
}

void registry::index_queue() {
  if (queue_.empty()) return;
  for (cbank_enrolment* enrolment : queue_) {
    // It is indexed already if an earlier pass ran out of memory further on.
    if (enrolment->constant == nullptr) index(*enrolment);
  }
  queue_.clear();
  ++arrivals_;
}

void registry::index(cbank_enrolment& enrolment) {
  record& constant = record_for(enrolment.declared);
  shadow& entry =
      by_address_.try_emplace(address_of(enrolment), shadow{&constant, ++last_serial_, 0})
          .first->second;
  if (mirroring_) share_host_value(constant, enrolment);
  constant.enrolments.push_back(&enrolment);
  if (enrolment.declared.module != nullptr) {
    by_module_[enrolment.declared.module].push_back(&enrolment);
  }
  ++entry.users;
  enrolment.serial = entry.serial;
  enrolment.constant = &constant;
  ++constant.version;
  if (constant.enrolments.size() == 1) find_rivals(constant);
}

record& registry::record_for(const cbank_declaration& declaration) {
  const bool hidden = is_private(declaration.key);
  if (const auto known = by_key_.find(declaration.key); known != by_key_.end()) {
    auto& records = known->second;
    const auto match =
        std::ranges::find_if(records, [&](record* other) { return has_type(*other, declaration); });
    if (match != records.end()) {
      record& constant = **match;
      if (hidden) records.erase(match);
      return constant;
    }
  }
  record& constant = *records_.emplace_back(std::make_unique<record>(declaration));
  if (!hidden) by_key_[constant.key].push_back(&constant);
  return constant;
}

void registry::find_rivals(const record& constant) {
  if (is_private(constant.key)) return;
  const auto& records = by_key_.at(constant.key);
  for (record* one : records) {
    const auto other = std::ranges::find_if(
        records, [&](record* next) { return next != one && !next->enrolments.empty(); });
    one->rival = other != records.end() ? *other : nullptr;
  }
}

void registry::forget(cbank_enrolment& enrolment) {
  record& constant = *enrolment.constant;
  remove_recent(constant.enrolments, &enrolment);
  ++constant.version;
  const auto entry = by_address_.find(address_of(enrolment));
  if (--entry->second.users == 0) by_address_.erase(entry);
  if (const auto open = by_module_.find(enrolment.declared.module); open != by_module_.end()) {
    remove_recent(open->second, &enrolment);
    if (open->second.empty()) by_module_.erase(open);
  }
  if (!constant.enrolments.empty()) return;
  constant.host_written = false;
  ++constant.generation;
  drop_state(constant, host_place);
  if (is_private(constant.key)) by_key_[constant.key].push_back(&constant);
  find_rivals(constant);
}

std::optional<location> registry::locate(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  const auto lock = read_lock();
  const auto after = by_address_.upper_bound(wanted);
  if (after == by_address_.begin()) return std::nullopt;
  const auto& [begin, entry] = *std::prev(after);
  if (wanted - begin >= entry.constant->size) return std::nullopt;
  check_usable(*entry.constant);
  return location{entry.constant, wanted - begin};
}

void registry::require_usable(const record& constant) {
  const auto lock = read_lock();
  check_usable(constant);
}

record* registry::find(std::string_view name) {
  const std::unique_lock lock(mutex_);
  index_queue();
  for (; named_ < records_.size(); ++named_) {
    record& constant = *records_[named_];
    if (!is_private(constant.key)) by_name_.emplace(constant.name(), &constant);
  }
  const auto [first, last] = by_name_.equal_range(name);
  for (const auto& [known, constant] : std::ranges::subrange(first, last)) {
    if (constant->enrolments.empty()) continue;
    check_usable(*constant);
    return constant;
  }
  return nullptr;
}

std::vector<record*> registry::loaded() {
  const auto lock = read_lock();
  std::vector<record*> all;
  for (const auto& constant : records_) {
    if (!constant->enrolments.empty()) all.push_back(constant.get());
  }
  return all;
}

std::vector<record*> registry::known() {
  const auto lock = read_lock();
  std::vector<record*> all(records_.size());
  std::ranges::transform(records_, all.begin(), &std::unique_ptr<record>::get);
  return all;
}

device_declarations registry::declarations_of(const record& constant) {
  const auto lock = read_lock();
  device_declarations found{constant.version, {}};
  for (const cbank_enrolment* enrolment : constant.enrolments) {
    const cbank_declaration& declared = enrolment->declared;
    if (declared.module == nullptr) continue;
    found.all.push_back({enrolment->serial, declared.object, declared.probe, declared.module});
  }
  std::ranges::stable_sort(found.all, {}, &device_declaration::serial);
  return found;
}

const cbank_module* registry::first_module() {
  const auto lock = read_lock();
  const auto first = std::ranges::min_element(
      by_module_, {}, [](const auto& entry) { return entry.second.front()->serial; });
  return first != by_module_.end() ? first->first : nullptr;
}

void registry::write_shadows(record& constant, std::size_t offset,
                             std::span<const std::byte> bytes) {
  const std::unique_lock lock(mutex_);
  index_queue();
  check_usable(constant);
  mirroring_ = true;
  constant.host_written = true;
  const std::byte* source = bytes.data();
  for (const cbank_enrolment* enrolment : constant.enrolments) {
    // The source may lie in a shadow, so the rest are filled from the first.
    source =
        static_cast<std::byte*>(std::memmove(shadow_of(*enrolment) + offset, source, bytes.size()));
  }
}

void registry::read_shadow(const record& constant, std::size_t offset, std::span<std::byte> out) {
  const auto lock = read_lock();
  check_usable(constant);
  std::memmove(out.data(), shadow_of(*constant.enrolments.front()) + offset, out.size());
}

}  // namespace cbank::runtime
