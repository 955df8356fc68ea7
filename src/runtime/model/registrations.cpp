// The part of the catalogue that the compiler fills, in the binaries that link cbank::banks.

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "runtime/base/cache_entry.hpp"
#include "runtime/model/catalogue.hpp"

namespace cbank::runtime {
namespace {

module* module_with(const cbank_binary& binary, const void* key) {
  const auto newest_first = binary.modules | std::views::reverse;
  const auto found = std::ranges::find(newest_first, key, &module::key);
  return found != newest_first.end() ? found->get() : nullptr;
}

}  // namespace

cbank_binary& catalogue::add_binary(const cbank_cudart& cudart) {
  const std::scoped_lock lock(mutex_);
  cbank_binary& fresh = *binaries_.emplace_back(std::make_unique<cbank_binary>());
  fresh.cudart = cudart;
  has_binaries_ = true;
  return fresh;
}

void catalogue::add_module(cbank_binary& binary, const void* key, const void* image) {
  auto fresh = std::make_shared<module>();
  fresh->original.cudart = &binary.cudart;
  fresh->binary = &binary;
  fresh->key = key;
  fresh->image = image;
  const std::scoped_lock lock(mutex_);
  binary.modules.push_back(std::move(fresh));
}

// Under -rdc, each file that uses a template or an inline variable registers it again.

void catalogue::add_variable(cbank_binary& binary, const void* key, variable fresh) {
  const std::scoped_lock lock(mutex_);
  fresh.home = module_with(binary, key);
  if (fresh.home == nullptr) return;
  entry& behind = entry_for(fresh.stand_in);
  variable** link = &behind.registered;
  for (; *link != nullptr; link = &(*link)->twin) {
    if ((*link)->home != fresh.home) continue;
    (*link)->size = std::max((*link)->size, fresh.size);  // An `extern` array may have none.
    return;
  }
  fresh.serial = behind.serial;
  *link = &fresh.home->variables.emplace_back(fresh);
  ++changes_;
}

void catalogue::add_kernel(cbank_binary& binary, const void* key, const void* stub,
                           const char* symbol) {
  const std::scoped_lock lock(mutex_);
  module* const home = module_with(binary, key);
  if (home == nullptr) return;
  const auto [first, last] = kernels_.equal_range(stub);
  if (std::any_of(first, last, [&](const auto& known) { return known.second.named->home == home; }))
    return;
  kernel& added = home->kernels.emplace_back(home, stub, symbol, home->kernels.size());
  kernels_.emplace(stub, kernel_name{&added, stub});
  ++changes_;
}

void catalogue::add_handle(const void* handle, kernel_name meaning) {
  const std::scoped_lock lock(mutex_);
  for (auto [known, last] = kernels_.equal_range(handle); known != last;) {
    const bool is_replaced = known->second.named->home == meaning.named->home ||
                             known->second.context != meaning.context;
    known = is_replaced ? kernels_.erase(known) : std::next(known);
  }
  kernels_.emplace(handle, std::move(meaning));
  ++changes_;
}

void catalogue::remove_handle(const void* handle) {
  const std::scoped_lock lock(mutex_);
  kernels_.erase(handle);
  ++changes_;
}

void catalogue::drop_handles(const module& ending) {
  std::erase_if(kernels_, [&](const auto& known) { return known.second.named->home == &ending; });
  ++changes_;
}

void catalogue::close_binary(cbank_binary& binary) {
  std::vector<record*> ended;
  {
    const std::scoped_lock lock(mutex_);
    ++changes_;
    std::erase_if(kernels_,
                  [&](const auto& known) { return known.second.named->home->binary == &binary; });
    for (const auto& home : std::exchange(binary.modules, {})) {
      home->is_closing = true;
      home->is_readable = false;
      for (variable& ending : home->variables) {
        const auto found = by_address_.find(reinterpret_cast<std::uintptr_t>(ending.stand_in));
        variable** link = &found->second.registered;
        while (*link != &ending) link = &(*link)->twin;
        *link = ending.twin;
        if (found->second.registered == nullptr && found->second.declarations == 0)
          by_address_.erase(found);
        record* const constant = ending.constant;
        if (constant == nullptr || constant->made_by != origin::plain) continue;
        std::erase(constant->variables, &ending);
        drop_declaration(*constant);
        ended.push_back(constant);
      }
    }
  }
  for (record* constant : ended) drain(*constant);
}

std::vector<variable_ref> catalogue::variables_in(const cbank_binary& binary) {
  std::vector<variable_ref> all;
  const std::shared_lock lock(mutex_);
  for (const auto& home : binary.modules) {
    for (const variable& known : home->variables) all.emplace_back(home, &known);
  }
  return all;
}

/// Most registered variables are never uploaded, and need no constant.
void catalogue::give_constant(entry& behind) {
  variable& first = *behind.registered;
  record* constant = behind.declared != nullptr ? behind.declared : first.constant;
  if (constant == nullptr)
    constant = &names_.private_record(first.name(), {"", first.size}, origin::plain);
  for (variable* copy = &first; copy != nullptr; copy = copy->twin) {
    if (copy->constant != nullptr) continue;
    copy->constant = constant;
    copy->is_unread = behind.is_unread;
    if (constant->made_by != origin::plain) continue;
    constant->variables.push_back(copy);
    ++constant->declarations;
    ++constant->version;
  }
}

const variable* catalogue::registered(const void* stand_in) {
  struct answer {
    std::uint64_t changes;
    const void* stand_in;
    const variable* found;
  };
  // Each upload asks, and threads would contend for the lock.
  thread_local std::array<answer, 16> recent{};
  answer& last = cache_entry(recent, reinterpret_cast<std::uintptr_t>(stand_in));
  if (last.changes == changes() && last.stand_in == stand_in) return last.found;
  for (const auto at = reinterpret_cast<std::uintptr_t>(stand_in);;) {
    {
      const auto lock = read_lock();
      const auto found = by_address_.find(at);
      const variable* const first = found != by_address_.end() ? found->second.registered : nullptr;
      const variable* lacking = first;
      while (lacking != nullptr && lacking->constant != nullptr) lacking = lacking->twin;
      if (lacking == nullptr) return (last = {changes(), stand_in, first}).found;
    }
    const std::scoped_lock lock(mutex_);
    const auto found = by_address_.find(at);
    if (found != by_address_.end() && found->second.registered != nullptr)
      give_constant(found->second);
  }
}

std::vector<kernel_name> catalogue::kernels_named(const void* name) {
  std::vector<kernel_name> all;
  const std::shared_lock lock(mutex_);
  for (auto [known, last] = kernels_.equal_range(name); known != last; ++known)
    all.push_back(known->second);
  return all;
}

}  // namespace cbank::runtime
