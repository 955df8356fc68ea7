#include "runtime/owners/kernels.hpp"

#include <driver_types.h>

#include <array>

#include "runtime/base/cache_entry.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/exposure.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/lone_copies.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime {
namespace {

// Up to this one, both APIs give an attribute the same number. Later ones differ.
constexpr int last_equal_attribute = cudaFuncAttributeClusterSchedulingPolicyPreference;
static_assert(last_equal_attribute == CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE &&
              int{cudaFuncAttributeMaxDynamicSharedMemorySize} ==
                  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);

/// A CUfunction ends with its context, and another may then have its address.
bool is_valid(const kernel_name& known) {
  return known.context == no_context || known.context == current_context_id() ||
         is_living(known.context);
}

std::vector<std::size_t> parameter_sizes(CUfunction function) {
  std::vector<std::size_t> sizes;
  std::size_t offset = 0;
  if (function == nullptr || !driver().cuFuncGetParamInfo) return sizes;
  for (std::size_t size = 0; succeeds_unless(CUDA_ERROR_INVALID_VALUE, driver().cuFuncGetParamInfo,
                                             function, sizes.size(), &offset, &size);) {
    sizes.push_back(size);
  }
  return sizes;
}

/// Each launch asks, and threads would contend for the catalogue's lock.
plain_meaning& place_of_recent(const void* name) noexcept {
  thread_local std::array<plain_meaning, 64> recent{};
  return cache_entry(recent, reinterpret_cast<std::uintptr_t>(name));
}

}  // namespace

const plain_meaning* recent_meaning(const void* name) noexcept {
  const plain_meaning& last = place_of_recent(name);
  return last.name == name && last.changes == catalogue::instance().changes() ? &last : nullptr;
}

kernel_meaning::kernel_meaning(const void* name, scratch& room)
    : kernels(room), original(name), attached_(room) {
  const std::uint64_t changes = catalogue::instance().changes();
  if (const plain_meaning* const known = recent_meaning(name)) {
    if (known->only != nullptr) kernels.push_back(known->only);
    original = known->original;
    return;
  }
  bool lasts = true;
  for (kernel_name& known : catalogue::instance().kernels_named(name)) {
    load_ref its_load = std::static_pointer_cast<site_load>(known.in.lock());
    lasts =
        lasts && known.context == no_context && its_load == nullptr && known.attached == nullptr;
    if (!is_valid(known)) continue;
    kernels.push_back(known.named);
    original = known.original;
    if (its_load != nullptr) in = std::move(its_load);
    if (known.attached != nullptr) attached_.push_back(std::move(known.attached));
  }
  if (lasts && kernels.size() <= 1)
    place_of_recent(name) = {changes, name, kernels.empty() ? nullptr : kernels.front(), original};
}

binding binding_for(const module& code) {
  return current_binding(code.binary != nullptr ? code.binary->cudart.select_device : nullptr);
}

kernel_target catalogued_target(site& where, site_load& in, const kernel& wanted,
                                const void* original) {
  if (where.lone_copy) return {original};
  CUfunction function = function_in(where, in, wanted);
  loaded_kernel& loaded = in.kernels[wanted.index];
  if (function != nullptr && !loaded.is_catalogued) {
    kernel* const named = &where.code->kernels[wanted.index];
    const std::uint64_t context = where.books.lock()->where->id;
    const void* const for_cudart = in.is_original() ? function : wanted.stub;
    catalogue::instance().add_handle(function, {named, for_cudart, context, in.weak_from_this()});
    if (loaded.handle != nullptr)
      catalogue::instance().add_handle(loaded.handle,
                                       {named, wanted.stub, no_context, in.weak_from_this()});
    loaded.is_catalogued = true;
  }
  return in.is_original() ? kernel_target{original}
                          : kernel_target{original, function, loaded.handle};
}

void for_each_argument_pointer(ledger& books, site& where, bank_chain banks, const kernel& wanted,
                               void** arguments,
                               const std::function<void(const copy_address&)>& visit) {
  if (arguments == nullptr || where.lone_copy || !has_named_addresses()) return;
  std::unique_lock lock(books.mutex);
  std::shared_ptr<const std::vector<std::size_t>> sizes = where.parameters[wanted.index];
  // To ask the original may load its kernel, and so wait for the device.
  const tenancy* const tenant = banks.empty() ? nullptr : banks.front()->find(where);
  const load_ref asked =
      tenant != nullptr && tenant->home != nullptr ? tenant->home : where.pool.back();
  lock.unlock();
  if (sizes == nullptr) {
    sizes = std::make_shared<const std::vector<std::size_t>>(
        parameter_sizes(function_in(where, *asked, wanted)));
    const std::scoped_lock keeping(books.mutex);
    where.parameters[wanted.index] = sizes;
  }
  for (std::size_t i = 0; i < sizes->size(); ++i) {
    for_each_pointer_to_named({static_cast<const std::byte*>(arguments[i]), (*sizes)[i]},
                              [&](const copy_address& found) {
                                if (found.books.get() == &books) visit(found);
                              });
  }
}

void* route_handle(const void* name, handle_kind kind, void* handle) {
  scratch room;
  const kernel_meaning meaning(name, room);
  void* result = handle;
  for (kernel* named : meaning.kernels) {
    if (named->stub == nullptr) continue;
    if (kind != handle_kind::function && kernel_meaning(handle, room).kernels != meaning.kernels)
      catalogue::instance().add_handle(handle, {named, handle});
    if (kind == handle_kind::for_launches) continue;
    settle_isolation();
    require_right_isolation(named->home->binary);
    const bank_chain banks = banks_for(*named->home, room);
    ledger& books = ledger_of(*binding_for(*named->home).state);
    const std::shared_ptr<site> where = site_for(books, *named->home);
    if (!runs_on(books, *where, *named)) continue;
    const load_ref in = lend(books, where, books.view_of(banks));
    const kernel_target target = catalogued_target(*where, *in, *named, handle);
    if (target.function == nullptr) continue;
    result = kind == handle_kind::function ? static_cast<void*>(target.function) : target.handle;
    // cudaKernelSetAttributeForDevice takes no stub.
    if (kind == handle_kind::kernel && kernel_meaning(result, room).original != handle)
      catalogue::instance().add_handle(result, {named, handle, no_context, in});
  }
  return result;
}

void note_attribute(const void* name, int attribute, int value) {
  scratch room;
  for (kernel* named : kernel_meaning(name, room).kernels) {
    if (attribute == cache_preference) {
      named->cache_preference = value;
    } else if (attribute <= last_equal_attribute) {
      named->attributes |= std::uint64_t{1} << static_cast<unsigned>(attribute);
    } else {
      named->attributes |= ~std::uint64_t{0} << static_cast<unsigned>(last_equal_attribute + 1);
    }
    ++named->settings;
    if (named->stub == nullptr || !named->home->has_owners) continue;
    // Other loads get it at their next launch.
    for (const std::shared_ptr<ledger>& books : all_ledgers()) {
      std::unique_lock lock(books->mutex);
      const auto found = books->sites.find(named->home);
      if (found == books->sites.end()) continue;
      const std::shared_ptr<site> where = found->second;
      std::vector<load_ref> exposed = where->exposed;
      std::erase(exposed, where->original);
      std::vector<std::shared_ptr<void>> pins;
      std::erase_if(exposed,
                    [&](const load_ref& in) { return !pins.emplace_back(in->pins.lock()); });
      lock.unlock();
      if (exposed.empty() || books->where->has_ended()) continue;
      context_scope inside(books->where->handle);
      for (const load_ref& in : exposed) function_in(*where, *in, *named);
      inside.restore();
    }
  }
}

std::shared_ptr<site> site_of_kernel(ledger& books, const kernel& named) {
  return named.stub != nullptr ? site_for(books, *named.home) : attached_site(books, *named.home);
}

bool runs_on(ledger& books, const site& where, const kernel& wanted) {
  const std::scoped_lock lock(books.mutex);
  return where.is_shadowed.empty() || !where.is_shadowed[wanted.index];
}

}  // namespace cbank::runtime
