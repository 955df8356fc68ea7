// The part of the catalogue that cbank's macros and calls fill: files, constants of no file, and
// attachments.

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "runtime/model/catalogue.hpp"
#include "runtime/model/clashes.hpp"
#include "runtime/model/stand_ins.hpp"

namespace cbank::runtime {
namespace {

/// It searches from the back, because files end in the reverse order of their arrival.
template <class Pointer, class Item>
void remove_recent(std::vector<Pointer>& list, const Item* ending) {
  const auto found =
      std::ranges::find(list | std::views::reverse, ending,
                        [](const Pointer& element) { return std::to_address(element); });
  list.erase(std::prev(found.base()));
}

}  // namespace

void catalogue::declare(const cbank_declaration& declaration, module*& file) {
  const std::scoped_lock lock(mutex_);
  if (file == nullptr) {
    file = files_.emplace_back(std::make_shared<module>()).get();
    file->original.cudart = declaration.cudart;
  }
  variable& fresh = file->variables.emplace_back(
      variable{.home = file,
               .stand_in = declaration.stand_in,
               .declared = &declaration,
               .size = declaration.size,
               .is_unread = (declaration.flags & cbank_is_unread) != 0});
  queue_.push_back(&fresh);
  ++changes_;
  // `cbank::value` reads a stand-in without a call, so it must be right from here on.
  mirroring_ = mirroring_ || declaration.initial == nullptr;
  if (mirroring_) {
    index_queue();
  } else {
    fill_stand_in(fresh, declaration.initial);
  }
}

std::vector<record*> catalogue::mark_closing(module*& file, bool is_readable) {
  std::vector<record*> affected;
  const std::scoped_lock lock(mutex_);
  if (file == nullptr) return affected;
  index_queue();
  file->is_closing = true;
  file->is_readable = is_readable;
  for (const variable& declared : file->variables) {
    ++declared.constant->version;
    affected.push_back(declared.constant);
  }
  return affected;
}

std::vector<record*> catalogue::begin_closing(module*& file) { return mark_closing(file, true); }

void catalogue::close_file(module*& file) {
  for (record* constant : mark_closing(file, false)) {
    if (!inherited_cuda()) drain(*constant);
  }
}

std::vector<record*> catalogue::end_file(module*& file) {
  std::vector<record*> ended;
  const std::scoped_lock lock(mutex_);
  ++changes_;
  for (variable& declared : file->variables | std::views::reverse) {
    if (declared.constant == nullptr) {
      remove_recent(queue_, &declared);
      continue;
    }
    withdraw(declared);
    if (declared.constant->declarations == 0) ended.push_back(declared.constant);
  }
  remove_recent(files_, std::exchange(file, nullptr));
  return ended;
}

void catalogue::index_queue() {
  if (queue_.empty()) return;
  names_.expect(queue_.size());
  // A few names at a time, so that their cache misses in the table overlap.
  std::array<std::string, 16> names;
  for (std::span rest = queue_; !rest.empty();) {
    const std::span some = rest.first(std::min(rest.size(), names.size()));
    rest = rest.subspan(some.size());
    for (std::size_t i = 0; i < some.size(); ++i) names[i] = names_.look_ahead(*some[i]->declared);
    for (std::size_t i = 0; i < some.size(); ++i) {
      // It is indexed already if an earlier pass ran out of memory further on.
      if (some[i]->constant == nullptr) index(*some[i], std::move(names[i]));
    }
  }
  queue_.clear();
  ++arrivals_;
}

void catalogue::index(variable& declared, std::string name) {
  record& constant = names_.record_for(*declared.declared, std::move(name));
  note_source(constant, declared);
  entry& behind = entry_for(declared.stand_in);
  if (mirroring_) share_host_value(constant, declared);
  constant.variables.push_back(&declared);
  if (behind.declarations++ == 0) {
    behind.declared = &constant;
    behind.is_unread = declared.is_unread;
  }
  declared.serial = behind.serial;
  declared.constant = &constant;
  ++constant.version;
  if (++constant.declarations == 1) names_.note_change(constant);
}

void catalogue::withdraw(variable& declared) {
  remove_recent(declared.constant->variables, &declared);
  forget_source(*declared.constant, declared);
  const auto found = by_address_.find(reinterpret_cast<std::uintptr_t>(declared.stand_in));
  if (entry& behind = found->second; --behind.declarations == 0) {
    behind.declared = nullptr;
    if (behind.registered == nullptr) by_address_.erase(found);
  }
  drop_declaration(*declared.constant);
}

void catalogue::drop_declaration(record& constant) {
  ++constant.version;
  if (--constant.declarations != 0) return;
  for (const variable* left : std::exchange(constant.variables, {})) left->home->is_closing = true;
  constant.own_bytes = std::vector<std::byte>();
  constant.takes_modules = false;
  constant.first_value = std::vector<std::byte>();
  constant.followed = std::vector<std::byte>();
  constant.host_written = constant.has_own_host_value = false;
  ++constant.generation;
  names_.note_change(constant);
}

record& catalogue::declare(std::string name, layout shape, const void* initial) {
  const auto* const first = static_cast<const std::byte*>(initial);
  std::vector<std::byte> given(first, first != nullptr ? first + shape.size : first);
  std::vector<std::byte> bytes = given;
  bytes.resize(shape.size);
  const std::scoped_lock lock(mutex_);
  record& constant = names_.private_record(std::move(name), std::move(shape), origin::call);
  constant.first_value = std::move(given);
  constant.own_bytes = std::move(bytes);
  constant.declarations = 1;
  constant.takes_modules = true;
  ++constant.version;
  return constant;
}

void catalogue::forget(record& constant) {
  const std::scoped_lock lock(mutex_);
  if (constant.made_by != origin::call || constant.declarations == 0) {
    fail(errc::invalid_argument, "cbank_constant_declare did not make it, or it has ended");
  }
  ++changes_;
  drop_declaration(constant);
}

void catalogue::attach(cbank_attachment& fresh) {
  variable& copy = fresh.variables.front();
  const std::scoped_lock lock(mutex_);
  check_usable(*copy.constant);
  copy.constant->variables.push_back(&copy);
  copy.serial = ++last_serial_;
  copy.constant->takes_modules = true;
  ++copy.constant->version;
}

bool catalogue::mark_leaving(cbank_attachment& ending) {
  const std::scoped_lock lock(mutex_);
  ++ending.variables.front().constant->version;
  return !std::exchange(ending.is_closing, true);
}

void catalogue::detach(cbank_attachment& ending) {
  variable& copy = ending.variables.front();
  const std::scoped_lock lock(mutex_);
  std::erase(copy.constant->variables, &copy);
  ++copy.constant->version;
  if (!ending.kernels.empty()) drop_handles(ending);
}

}  // namespace cbank::runtime
