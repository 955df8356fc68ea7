#include "runtime/registry/registry.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>
#include <utility>

#include "runtime/base/immortal.hpp"
#include "runtime/registry/clashes.hpp"
#include "runtime/registry/shadows.hpp"

namespace cbank::runtime {
namespace {

std::uintptr_t address_of(const cbank_enrolment& enrolment) {
  return reinterpret_cast<std::uintptr_t>(enrolment.declared.object);
}

/// Declarations are withdrawn in reverse order, so the search ends at once.
void remove_recent(std::vector<cbank_enrolment*>& list, const cbank_enrolment* enrolment) {
  const auto found = std::ranges::find(list | std::views::reverse, enrolment);
  list.erase(std::prev(found.base()));
}

void check_usable(const record& constant) {
  about(constant, [&] {
    if (constant.enrolments.empty()) {
      fail(errc::not_enrolled, "the library that declared it has been unloaded");
    }
    if (constant.rival != nullptr) {
      fail(errc::type_conflict,
           type_conflict(*constant.enrolments.front(), *constant.rival->enrolments.front()));
    }
  });
}

}  // namespace

class registry::write_lock {
 public:
  explicit write_lock(registry& locked) : locked_(locked) { locked_.mutex_.lock(); }
  write_lock(const write_lock&) = delete;
  write_lock& operator=(const write_lock&) = delete;
  ~write_lock() {
    const std::string warnings = std::exchange(locked_.warnings_, {});
    locked_.mutex_.unlock();
    print_warnings(warnings);
  }

 private:
  registry& locked_;
};

registry& registry::instance() { return immortal<registry>(); }

void registry::enrol(const cbank_enrolment& declaration, cbank_enrolment*& file) {
  auto enrolment = std::make_unique<cbank_enrolment>(declaration);
  const void* const initial = declaration.declared.initial;
  const write_lock lock(*this);
  queue_.push_back(enrolment.get());
  ++changes_;
  // `cbank::value` reads a shadow without a call, so it must be right from here on.
  mirroring_ = mirroring_ || initial == nullptr;
  if (mirroring_) {
    index_queue();
  } else {
    fill_shadow(*enrolment, initial);
  }
  enrolment->earlier = file;
  file = enrolment.release();
}

record* registry::withdraw(cbank_enrolment* enrolment) {
  const std::unique_ptr<cbank_enrolment> owner(enrolment);
  const write_lock lock(*this);
  ++changes_;
  if (enrolment->constant == nullptr) {
    remove_recent(queue_, enrolment);
    return nullptr;
  }
  forget(*enrolment);
  return enrolment->constant->enrolments.empty() ? enrolment->constant : nullptr;
}

void registry::close(const cbank_module* module) {
  std::vector<record*> affected;
  {
    const write_lock lock(*this);
    index_queue();
    const auto closing = by_module_.extract(module);
    if (!closing) return;
    for (cbank_enrolment* enrolment : closing.mapped()) {
      enrolment->declared.module = nullptr;
      ++enrolment->constant->version;
      affected.push_back(enrolment->constant);
    }
  }
  if (inherited_cuda()) return;
  for (record* constant : affected) drain(*constant);
}

void registry::add(const std::shared_ptr<cbank_attachment>& fresh) {
  record& constant = *fresh->constant;
  const write_lock lock(*this);
  check_usable(constant);
  constant.attachments.push_back(fresh);
  fresh->serial = ++last_serial_;
  constant.takes_modules = true;
  ++constant.version;
}

bool registry::mark_leaving(cbank_attachment& ending) {
  const write_lock lock(*this);
  ++ending.constant->version;
  return !std::exchange(ending.leaving, true);
}

void registry::remove(const cbank_attachment& ending) {
  const write_lock lock(*this);
  std::erase_if(ending.constant->attachments,
                [&](const auto& one) { return one.get() == &ending; });
  ++ending.constant->version;
}

std::shared_lock<std::shared_mutex> registry::read_lock() {
  std::shared_lock lock(mutex_);
  while (!queue_.empty()) {
    lock.unlock();
    {
      const write_lock writing(*this);
      index_queue();
    }
    lock.lock();
  }
  return lock;
}

void registry::index_queue() {
  if (queue_.empty()) return;
  names_.expect(queue_.size());
  // A few names at a time, so that their cache misses in the table overlap.
  std::array<std::string, 16> names;
  for (std::span rest = queue_; !rest.empty();) {
    const std::span some = rest.first(std::min(rest.size(), names.size()));
    rest = rest.subspan(some.size());
    for (std::size_t i = 0; i < some.size(); ++i) names[i] = names_.look_ahead(*some[i]);
    for (std::size_t i = 0; i < some.size(); ++i) {
      // It is indexed already if an earlier pass ran out of memory further on.
      if (some[i]->constant == nullptr) index(*some[i], std::move(names[i]));
    }
  }
  queue_.clear();
  ++arrivals_;
}

void registry::index(cbank_enrolment& enrolment, std::string name) {
  record& constant = names_.record_for(enrolment, std::move(name));
  look_for_merge(constant, enrolment);
  shadow& entry = by_address_
                      .try_emplace(by_address_.end(), address_of(enrolment),
                                   shadow{&constant, ++last_serial_, 0, enrolment.is_unread()})
                      ->second;
  if (mirroring_) share_host_value(constant, enrolment);
  constant.enrolments.push_back(&enrolment);
  if (enrolment.declared.module != nullptr) {
    by_module_[enrolment.declared.module].push_back(&enrolment);
  }
  ++entry.users;
  enrolment.serial = entry.serial;
  enrolment.constant = &constant;
  if ((enrolment.details.flags & cbank_has_plain_name) != 0) constant.takes_modules = true;
  ++constant.version;
  if (constant.enrolments.size() == 1) names_.note_change(constant);
}

void registry::look_for_merge(record& constant, const cbank_enrolment& arrival) {
  if (constant.warned || !is_placed_definition(arrival)) return;
  const auto first = std::ranges::find_if(
      constant.enrolments, [](const cbank_enrolment* one) { return is_placed_definition(*one); });
  if (first == constant.enrolments.end()) return;
  const std::string warning = merge_warning(constant, **first, arrival);
  warnings_ += warning;
  constant.warned = !warning.empty();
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
  for (const auto& one : std::exchange(constant.attachments, {})) one->leaving = true;
  constant.takes_modules = false;
  constant.host_written = false;
  ++constant.generation;
  names_.note_change(constant);
}

std::optional<location> registry::locate(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  // Loops set one constant again and again, and this spares them the lock.
  thread_local struct {
    std::uint64_t changes;
    std::uintptr_t begin;
    record* constant;
  } last{};
  if (last.changes == changes() && wanted - last.begin < last.constant->size) {
    return location{last.constant, wanted - last.begin};
  }
  const auto lock = read_lock();
  const auto after = by_address_.upper_bound(wanted);
  if (after == by_address_.begin()) return std::nullopt;
  const auto& [begin, entry] = *std::prev(after);
  if (wanted - begin >= entry.constant->size) return std::nullopt;
  check_usable(*entry.constant);
  last = {changes(), begin, entry.constant};
  return location{entry.constant, wanted - begin};
}

bool registry::is_unread(const void* object) {
  const auto lock = read_lock();
  const auto found = by_address_.find(reinterpret_cast<std::uintptr_t>(object));
  return found != by_address_.end() && found->second.unread;
}

void registry::require_usable(const record& constant) {
  const auto lock = read_lock();
  check_usable(constant);
}

record* registry::find(std::string_view name) {
  const auto lock = read_lock();
  record* const constant = names_.find(name);
  if (constant != nullptr) check_usable(*constant);
  return constant;
}

std::vector<record*> registry::loaded() {
  const auto lock = read_lock();
  std::vector<record*> all;
  for (const auto& constant : names_.all()) {
    if (!constant->enrolments.empty()) all.push_back(constant.get());
  }
  return all;
}

std::vector<record*> registry::known() {
  const auto lock = read_lock();
  std::vector<record*> all(names_.all().size());
  std::ranges::transform(names_.all(), all.begin(), &std::unique_ptr<record>::get);
  return all;
}

device_declarations registry::declarations_of(const record& constant) {
  const auto lock = read_lock();
  device_declarations found{constant.version};
  for (const cbank_enrolment* enrolment : constant.enrolments) {
    if (enrolment->declared.module != nullptr) found.all.push_back(*enrolment);
  }
  std::ranges::stable_sort(found.all, {}, &device_declaration::serial);
  for (const auto& one : constant.attachments) {
    (one->leaving ? found.leaving : found.attached).push_back(one);
  }
  return found;
}

std::vector<std::byte> registry::initial_value(const record& constant) {
  const auto lock = read_lock();
  return initialiser_of(constant);
}

record* registry::plain(const void* variable) {
  const auto lock = read_lock();
  return names_.plain(variable);
}

record& registry::add_plain(const void* variable) {
  const write_lock lock(*this);
  return names_.add_plain(variable);
}

const cbank_module* registry::first_module() {
  const auto lock = read_lock();
  const auto first = std::ranges::min_element(
      by_module_, {}, [](const auto& entry) { return entry.second.front()->serial; });
  return first != by_module_.end() ? first->first : nullptr;
}

void registry::write_shadows(record& constant, std::size_t offset,
                             std::span<const std::byte> bytes) {
  const write_lock lock(*this);
  index_queue();
  check_usable(constant);
  mirroring_ = true;
  constant.host_written = true;
  write_host_value(constant, offset, bytes);
}

void registry::read_shadow(const record& constant, std::size_t offset, std::span<std::byte> out) {
  const auto lock = read_lock();
  check_usable(constant);
  std::memmove(out.data(), shadow_of(*constant.enrolments.front()) + offset, out.size());
}

}  // namespace cbank::runtime
