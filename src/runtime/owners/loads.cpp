#include "runtime/owners/loads.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/immortal.hpp"
#include "runtime/base/own_call.hpp"
#include "runtime/copies/joining.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/model/catalogue.hpp"
#include "symbols/bank_mark.hpp"

namespace cbank::runtime {
namespace {

CUlibrary library_of(const site_load& in) { return static_cast<CUlibrary>(in.handle); }

// A kernel that loaded at its first launch would wait there for every other stream (seen, not
// documented). So all are loaded now.
void look_up_contents(const site& where, site_load& fresh) {
  find_variable(fresh, nullptr, symbols::bank_mark);
  for (const site::member& member : where.members) {
    const lookup found = find_variable(fresh, *member.declared);
    if (!found) fail_call(driver().cuLibraryGetGlobal.name, found.status);
    fresh.slots.push_back({found.address});
  }
  fresh.kernels = std::vector<loaded_kernel>(where.code->kernels.size());
  for (const kernel& declared : where.code->kernels) {
    loaded_kernel& loaded = fresh.kernels[declared.index];
    // The device linker drops what no kernel uses, and the host still registers it.
    if (where.is_shadowed[declared.index] ||
        !succeeds_unless(CUDA_ERROR_NOT_FOUND, driver().cuLibraryGetKernel, &loaded.handle,
                         library_of(fresh), declared.symbol)) {
      continue;
    }
    CUfunction function = nullptr;
    driver().cuKernelGetFunction(&function, loaded.handle);
    loaded.function = function;
  }
}

load_ref make_load(const std::shared_ptr<site>& where) {
  const relaxed_capture relaxed;
  auto fresh = std::make_shared<site_load>();
  fresh->where = where;
  fresh->kind = CBANK_LIBRARY;
  CUlibrary library = nullptr;
  CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;  // Else each load copies the image.
  void* yes = reinterpret_cast<void*>(1);
  // The image is the compiler's wrapper around a fat binary. Only that leads to the PTX of each
  // file of a device link. That the driver takes it rests on experiment.
  driver().cuLibraryLoadData(&library, where->code->image, nullptr, nullptr, 0U, &option, &yes, 1U);
  fresh->handle = library;
  try {
    look_up_contents(*where, *fresh);
  } catch (...) {
    unload(*fresh);
    throw;
  }
  return fresh;
}

/// Whether a graph that is still there may have captured a write to it.
bool may_be_written(const site& where, const site_load& in) {
  return in.was_exposed && std::ranges::any_of(where.members, [](const site::member& member) {
           return member.of->graphs.has_graphs();
         });
}

struct settings_lock : std::mutex {};

// Reading the original, not replaying calls, assumes nothing about what a reset or another device
// does to an attribute.
void copy_settings(const kernel& wanted, CUfunction original, loaded_kernel& loaded) {
  const relaxed_capture relaxed;
  const std::scoped_lock lock(immortal<settings_lock>());  // Else an older value could come last.
  const std::uint64_t settings = wanted.settings;
  for (std::uint64_t left = wanted.attributes; left != 0; left &= left - 1) {
    const auto which = static_cast<CUfunction_attribute>(std::countr_zero(left));
    int right = 0;
    int present = 0;
    // The rest are newer than the driver.
    if (!succeeds_unless(CUDA_ERROR_INVALID_VALUE, driver().cuFuncGetAttribute, &right, which,
                         original)) {
      break;
    }
    driver().cuFuncGetAttribute(&present, which, loaded.function.load());
    if (present != right) driver().cuFuncSetAttribute(loaded.function.load(), which, right);
  }
  if (const int preference = wanted.cache_preference; preference >= 0)
    driver().cuFuncSetCacheConfig(loaded.function.load(), static_cast<CUfunc_cache>(preference));
  loaded.settings = settings;
}

CUfunction original_function(site& where, const kernel& wanted) {
  std::atomic<CUfunction>& known = where.original->kernels[wanted.index].function;
  if (known != nullptr) return known;
  const own_call own;
  const relaxed_capture relaxed;
  const right_of_way first;
  void* function = nullptr;
  if (const int status = where.original->cudart->find_function(&function, wanted.stub))
    fail_call("cudaGetFuncBySymbol", status);
  return known = static_cast<CUfunction>(function);
}

}  // namespace

load_ref take_load(ledger& books, const std::shared_ptr<site>& where) {
  std::unique_lock lock(books.mutex);
  if (!where->spare.empty()) {
    load_ref taken = std::move(where->spare.back());
    where->spare.pop_back();
    return taken;
  }
  lock.unlock();
  load_ref fresh = make_load(where);
  lock.lock();
  for (const std::size_t index : where->named) {
    const account& variable = *where->members[index].of;
    if (variable.initial != nullptr)
      fresh->slots[index].holds.assign(variable.whole(), variable.initial);
  }
  return where->extra.emplace_back(std::move(fresh));
}

void keep_load(tenancy& tenant, const load_ref& in) {
  if (std::ranges::count(tenant.kept, in) != 0) return;
  tenant.kept.push_back(in);
  ++in->keepers;
}

void bind_to_load(owner& writer, const std::shared_ptr<site>& where, const load_ref& in) {
  if (writer.has_ended) return;
  tenancy& tenant = writer.tenancy_at(where);
  keep_load(tenant, in);
  tenant.by_address = in;
}

void release_kept_loads(site& where, tenancy& tenant) {
  tenant.home = tenant.by_address = nullptr;
  for (const load_ref& in : std::exchange(tenant.kept, {})) {
    // Any code may have the original's addresses, whoever took them.
    if (--in->keepers == 0 && !in->is_original()) in->loan.reset();
    release_load(where, in);
  }
}

void release_load(site& where, const load_ref& ended) {
  if (ended->is_exposed || ended->is_pooled || ended->keepers != 0 || where.is_closed) return;
  for (slot& copy : ended->slots) copy.is_unsure = copy.is_unsure || ended->was_exposed;
  ended->is_pooled =
      std::ranges::any_of(ended->slots, [](const slot& copy) { return !copy.state.expired(); });
  (ended->is_pooled ? where.pool : where.spare).push_back(ended);
  if (ended->is_pooled && where.room_in_pool != 0) --where.room_in_pool;
}

void trim_spare_loads(ledger& books, site& where) {
  std::vector<load_ref> ending;
  bool is_idle = true;
  std::unique_lock lock(books.mutex);
  for (std::size_t i = where.spare.size(); i-- > 0 && where.spare.size() > 1;) {
    const site_load& in = *where.spare[i];
    if (in.is_lent || in.has_writer || in.readers != 0 || may_be_written(where, in)) continue;
    is_idle = is_idle && !in.was_exposed && in.marks.precede(no_stream);
    ending.push_back(where.spare[i]);
    where.spare.erase(where.spare.begin() + static_cast<std::ptrdiff_t>(i));
  }
  lock.unlock();
  if (ending.empty()) return;
  const relaxed_capture relaxed;
  try {
    if (!is_idle) wait_for_context();  // CUDA does not promise that an unload waits.
  } catch (...) {
    lock.lock();
    where.spare.insert(where.spare.end(), ending.begin(), ending.end());
    throw;
  }
  for (const load_ref& in : ending) unload(*in);
  lock.lock();
  for (const load_ref& in : ending) std::erase(where.extra, in);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded, since it made the load.
void unload(site_load& ending) noexcept {
  for (loaded_kernel& loaded : ending.kernels) {
    if (!loaded.is_catalogued) continue;
    catalogue::instance().remove_handle(loaded.handle);
    catalogue::instance().remove_handle(loaded.function);
  }
  driver().cuLibraryUnload.attempt(library_of(ending));
}

void leave_copies(ledger& books, site& where, site_load& leaving) {
  for (std::size_t i = 0; i < leaving.slots.size(); ++i) {
    slot& copy = leaving.slots[i];
    if (!copy.is_joined) continue;
    const pause alone(*where.members[i].of->copies);
    alone.remove_extra(copy.address);
    const std::scoped_lock lock(books.mutex);
    copy.is_joined = false;
  }
}

CUfunction function_in(site& where, site_load& in, const kernel& wanted) {
  if (in.is_original()) return original_function(where, wanted);
  loaded_kernel& loaded = in.kernels[wanted.index];
  if (loaded.function != nullptr && loaded.settings != wanted.settings)
    copy_settings(wanted, original_function(where, wanted), loaded);
  return loaded.function;
}

}  // namespace cbank::runtime
