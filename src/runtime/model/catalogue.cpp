#include "runtime/model/catalogue.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "runtime/base/immortal.hpp"
#include "runtime/model/clashes.hpp"
#include "runtime/model/stand_ins.hpp"

namespace cbank::runtime {

catalogue& catalogue::instance() { return immortal<catalogue>(); }

void catalogue::check_usable(const record& constant) {
  with_name_of(constant, [&] {
    if (constant.declarations == 0) {
      fail(errc::not_enrolled, "the library that declared it has been unloaded");
    }
    if (constant.rival != nullptr) {
      fail(errc::type_conflict,
           type_conflict(*first_declared(constant), *first_declared(*constant.rival)));
    }
    if (!constant.clash.empty()) fail(errc::type_conflict, constant.clash);
  });
}

std::shared_lock<std::shared_mutex> catalogue::read_lock() {
  std::shared_lock lock(mutex_);
  while (!queue_.empty()) {
    lock.unlock();
    {
      const std::scoped_lock writing(mutex_);
      index_queue();
    }
    lock.lock();
  }
  return lock;
}

catalogue::entry& catalogue::entry_for(const void* stand_in) {
  entry& found =
      by_address_.try_emplace(by_address_.end(), reinterpret_cast<std::uintptr_t>(stand_in))
          ->second;
  if (found.serial == 0) found.serial = ++last_serial_;
  return found;
}

std::optional<location> catalogue::locate(const void* address) {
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
  const auto& [begin, behind] = *std::prev(after);
  if (behind.declared == nullptr || wanted - begin >= behind.declared->size) return std::nullopt;
  check_usable(*behind.declared);
  last = {changes(), begin, behind.declared};
  return location{behind.declared, wanted - begin};
}

void catalogue::require_usable(const record& constant) {
  const auto lock = read_lock();
  check_usable(constant);
}

record* catalogue::find(std::string_view name) {
  const auto lock = read_lock();
  record* const constant = names_.find(name);
  if (constant != nullptr) check_usable(*constant);
  return constant;
}

std::vector<record*> catalogue::loaded() {
  const auto lock = read_lock();
  std::vector<record*> all;
  for (const auto& constant : names_.all()) {
    if (constant->declarations != 0 && constant->made_by != origin::plain)
      all.push_back(constant.get());
  }
  return all;
}

std::vector<record*> catalogue::known() {
  const auto lock = read_lock();
  std::vector<record*> all(names_.all().size());
  std::ranges::transform(names_.all(), all.begin(), &std::unique_ptr<record>::get);
  return all;
}

device_variables catalogue::variables_of(const record& constant) {
  const auto lock = read_lock();
  device_variables found{constant.version};
  std::vector<variable*> by_serial = constant.variables;
  std::ranges::stable_sort(by_serial, {}, &variable::serial);
  for (const variable* copy : by_serial) {
    module& home = *copy->home;
    const bool is_attached = copy->stand_in == nullptr;
    if (!home.is_readable || (!is_attached && home.original.cudart == nullptr)) continue;
    (home.is_closing ? found.leaving
     : is_attached   ? found.attached
                     : found.in_files)
        .emplace_back(home.shared_from_this(), copy);
  }
  return found;
}

bool catalogue::is_declared_elsewhere(const record& constant) {
  const auto lock = read_lock();
  return std::ranges::any_of(constant.variables, [](const variable* copy) {
    return copy->declared != nullptr && !copy->home->is_closing;
  });
}

std::vector<std::byte> catalogue::initial_value(const record& constant) {
  const auto lock = read_lock();
  return initialiser_of(constant);
}

record* catalogue::plain(const void* stand_in) {
  if (const variable* const known = registered(stand_in)) return known->constant;
  const auto lock = read_lock();
  const auto known = unregistered_.find(stand_in);
  return known != unregistered_.end() ? known->second : nullptr;
}

record& catalogue::add_plain(const void* stand_in) {
  if (record* const known = plain(stand_in)) return *known;
  char name[64];
  std::snprintf(name, sizeof name, "the plain variable at %p", stand_in);
  const std::scoped_lock lock(mutex_);
  record*& known = unregistered_[stand_in];
  if (known == nullptr) known = &names_.private_record(name, {}, origin::plain);
  return *known;
}

const cbank_cudart* catalogue::first_cudart() {
  const auto lock = read_lock();
  for (const auto& file : files_) {
    if (file->original.cudart != nullptr && !file->is_closing) return file->original.cudart;
  }
  return nullptr;
}

void catalogue::write_host(record& constant, std::size_t offset, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  index_queue();
  check_usable(constant);
  mirroring_ = mirroring_ || constant.made_by == origin::macro;
  constant.has_own_host_value = true;
  write_host_value(constant, offset, bytes);
}

void catalogue::follow_on_host(record& constant, std::size_t offset,
                               std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  index_queue();
  if (constant.declarations == 0 || constant.has_own_host_value) return;
  mirroring_ = mirroring_ || constant.made_by == origin::macro;
  follow_device_value(constant, offset, bytes);
}

void catalogue::read_host(const record& constant, std::size_t offset, std::span<std::byte> out) {
  const auto lock = read_lock();
  check_usable(constant);
  std::memmove(out.data(), host_value_of(constant) + offset, out.size());
}

}  // namespace cbank::runtime
