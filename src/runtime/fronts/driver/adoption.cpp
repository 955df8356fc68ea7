#include "runtime/fronts/driver/adoption.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "runtime/base/cache_entry.hpp"
#include "runtime/base/immortal.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/fronts/driver/call.hpp"
#include "runtime/fronts/driver/choosing.hpp"
#include "runtime/fronts/driver/settings.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/exposure.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/shared.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime::layer {
namespace {

using binary::address_reach;

struct kernels_in_graphs {
  std::mutex mutex;
  std::unordered_set<const void*> handles;
};

/// Changes when a source gets more variables, or ends.
std::atomic<std::uint64_t> adoptions{1};

int find_address(void** address, const void* stand_in) {
  const auto& wanted = *static_cast<const seen_variable*>(stand_in);
  const lookup found = find_variable(wanted.home.original, nullptr, wanted.symbol.c_str());
  *address = reinterpret_cast<void*>(found.address);
  return found.status;
}

int function_of_kernel(void** function, const void* stub) {
  return driver().cuKernelGetFunction.attempt(reinterpret_cast<CUfunction*>(function),
                                              static_cast<CUkernel>(const_cast<void*>(stub)));
}

int function_itself(void** function, const void* stub) {
  *function = const_cast<void*>(stub);
  return CUDA_SUCCESS;
}

void tell_of_source_turns(const module& code, std::string_view why) {
  for (const variable& registered : code.variables) {
    const auto& seen = *static_cast<const seen_variable*>(registered.stand_in);
    if (seen.treated >= treatment::per_call)
      tell(isolate::note_kind::turns, label_of(seen.home), registered.name(), why);
  }
}

void list_kernels(source& home) {
  const bool is_library = home.original.kind == CBANK_LIBRARY;
  const auto add = [&](void* handle) {
    using name_finder = CUresult (*)(const char**, void*);
    const char* const call = is_library ? "cuKernelGetName" : "cuFuncGetName";
    const char* name = nullptr;
    if (const CUresult status =
            reinterpret_cast<name_finder>(real_function(call, 12030, false))(&name, handle))
      fail_call(call, status);
    home.kernels.emplace_back(handle, name);
  };
  if (is_library)
    return void(
        std::ranges::for_each(kernels_of(static_cast<CUlibrary>(home.original.handle)), add));
  std::ranges::for_each(functions_of(static_cast<CUmodule>(home.original.handle)), add);
}

/// Without a plan, a variable may be of either kind. To take it for state is right for both.
variable_kind kind_for(const seen_variable& seen) {
  if (seen.planned == nullptr || seen.planned->kind == isolate::variable_kind::state)
    return variable_kind::device;
  return seen.planned->kind == isolate::variable_kind::managed ? variable_kind::managed
                                                               : variable_kind::constant;
}

/// Hold the source's lock. A source without a plan becomes one module for each of its variables
/// that needs it, since the driver cannot list them.
void register_variables(source& home, const std::vector<seen_variable*>& variables) {
  if (const char* const unknown = unknown_form)
    fail(errc::cuda, "the program uses a form of ", unknown, " that is newer than cbank");
  const relaxed_capture relaxed;
  std::vector<variable> found;
  for (seen_variable* seen : variables) {
    // The host reaches a managed variable without a copy, and only its presence matters.
    const lookup copy = kind_for(*seen) == variable_kind::managed
                            ? lookup{.size = 1}
                            : find_variable(home.original, nullptr, seen->symbol.c_str());
    if (copy)
      found.push_back({.stand_in = seen,
                       .symbol = seen->symbol.c_str(),
                       .size = copy.size,
                       .kind = kind_for(*seen)});
  }
  if (home.registrations.empty()) list_kernels(home);

  catalogue& all = catalogue::instance();
  const bool is_library = home.original.kind == CBANK_LIBRARY;
  cbank_binary& binary = all.add_binary(
      {nullptr, find_address, nullptr, is_library ? function_of_kernel : function_itself, ""});
  all.add_module(binary, &home, home.planned != nullptr ? home.image : nullptr);
  for (const variable& registered : found) all.add_variable(binary, &home, registered);
  for (const auto& [handle, symbol] : home.kernels)
    all.add_kernel(binary, &home, handle, symbol.c_str());
  // The program may have set any of these already.
  for (kernel& added : binary.modules.front()->kernels) {
    added.attributes =
        (std::uint64_t{2} << CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) -
        (std::uint64_t{1} << CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    ++added.settings;
  }
  named_variables isolated;
  for (const variable& registered : binary.modules.front()->variables) {
    const auto& seen = *static_cast<const seen_variable*>(registered.stand_in);
    all.registered(&seen);
    if (seen.treated < treatment::per_call) continue;
    isolated.constants.insert(registered.constant);
    isolated.copies.emplace_back(binary.modules.front(), &registered);
  }
  listener_for_turns = tell_of_source_turns;
  isolate(binary, std::move(isolated));
  home.registrations.push_back(&binary);
  home.contexts.clear();
  ++adoptions;
  for (seen_variable* seen : variables) seen->registered = all.registered(seen);
  for (const auto& [handle, symbol] : home.kernels) note_kernel(handle, {&home, handle});
  home.is_adopted = has_adopted = true;
}

/// Tells the ledger what happened to a module's variables in this context before it was adopted.
/// Returns whether the program may use one through its address, unseen.
bool catch_up_on(module& code, ledger& books, context& current) {
  bool is_used_unseen = false;
  for (const variable& registered : code.variables) {
    const auto& seen = *static_cast<const seen_variable*>(registered.stand_in);
    if (registered.kind == variable_kind::managed) continue;
    const address_reach reach =
        seen.planned != nullptr ? seen.planned->address_goes : address_reach::nowhere;
    is_used_unseen |= reach == address_reach::anywhere;
    const bool may_be_passed =
        reach != address_reach::nowhere && seen.treated >= treatment::per_call;
    if (!seen.was_unseen && !may_be_passed) continue;
    const claimed copies = claim_to_read(*registered.constant, current, false);
    std::unique_lock lock(books.mutex);
    account& uploads = *books.account_of(*registered.constant, *copies.state);
    if (seen.was_unseen && !uploads.is_named) count_write(uploads, uploads.whole(), false);
    const load_ref original = books.site_of(code)->original;
    lock.unlock();
    if (!may_be_passed) continue;
    // So a kernel that is given the address after all still gets its thread's bytes there.
    list_address(copies.copies->front().address, *registered.constant, original, true);
    books.note_named_address();
  }
  return is_used_unseen;
}

std::vector<std::shared_ptr<module>> modules_of(source& home) {
  std::vector<std::shared_ptr<module>> all;
  const std::scoped_lock lock(home.mutex);
  all.reserve(home.registrations.size());
  for (const cbank_binary* binary : home.registrations) all.push_back(binary->modules.front());
  return all;
}

/// Notes the functions that its kernels have in this context. Returns whether a graph has any.
bool note_functions(source& home, const context& current) {
  bool is_in_graph = false;
  for (const auto& [handle, symbol] : home.kernels) {
    void* function = handle;
    if (home.original.kind == CBANK_LIBRARY &&
        function_of_kernel(&function, handle) == CUDA_SUCCESS)
      note_kernel(function, {&home, handle, current.id});
    auto& known = immortal<kernels_in_graphs>();
    const std::scoped_lock lock(known.mutex);
    is_in_graph |= known.handles.contains(handle) || known.handles.contains(function);
  }
  return is_in_graph;
}

}  // namespace

void adopt_if_needed(seen_variable& uploaded, bool for_bank) {
  source& home = uploaded.home;
  const std::scoped_lock lock(home.mutex);
  decide(uploaded);
  const auto is_isolated = [](const auto& entry) {
    return entry.second.treated >= treatment::per_call;
  };
  const bool is_needed = (for_bank && suits_a_bank(uploaded)) ||
                         (home.planned != nullptr ? std::ranges::any_of(home.variables, is_isolated)
                                                  : uploaded.treated == treatment::named);
  if (!is_needed || !home.obstacle.empty() || uploaded.registered != nullptr ||
      (home.planned != nullptr && home.is_adopted)) {
    return;
  }
  std::vector<seen_variable*> variables;
  for (auto& [symbol, seen] : home.variables) {
    if (home.planned != nullptr ? seen.planned != nullptr : &seen == &uploaded)
      variables.push_back(&seen);
  }
  try {
    register_variables(home, variables);
  } catch (const failure& caught) {
    for (seen_variable* seen : variables) seen->treated = treatment::shared;
    give_up_on(home, caught.cause);
  }
}

void prepare_in(source& home, context& current) {
  thread_local std::array<std::tuple<const source*, std::uint64_t, std::uint64_t>, 16> recent{};
  auto& last = cache_entry(recent, reinterpret_cast<std::uintptr_t>(&home));
  const std::tuple now{&home, current.id, adoptions.load()};
  if (last == now) return;
  std::unique_lock lock(home.mutex);
  const bool is_ready = home.contexts.contains(current.id);
  lock.unlock();
  // Threads that come at once each do all of it. A lock here could meet the loader's.
  if (!is_ready) {
    const relaxed_capture relaxed;
    bool is_used_unseen = note_functions(home, current);
    for (const auto& code : modules_of(home))
      is_used_unseen |= catch_up_on(*code, ledger_of(current), current);
    if (is_used_unseen) keep_to_original(home, current);
    lock.lock();
    if (std::get<2>(now) == adoptions) home.contexts.insert(current.id);
  }
  last = now;
}

void keep_to_original(source& home, context& current) {
  settle_isolation();
  ledger& books = ledger_of(current);
  for (const auto& code : modules_of(home)) {
    const std::shared_ptr<site> where = site_for(books, *code);
    std::unique_lock lock(books.mutex);
    if (where->has_given_original && where->original->is_ready) continue;
    where->has_given_original = true;
    lock.unlock();
    lend(books, where, books.view_of({}));
  }
}

void note_kernel_in_graph(const void* handle) {
  auto& known = immortal<kernels_in_graphs>();
  const std::scoped_lock lock(known.mutex);
  known.handles.insert(handle);
}

named_variables names_of(const seen_variable& chosen) {
  const variable& registered = *chosen.registered;
  return {{registered.constant}, {variable_ref(registered.home->shared_from_this(), &registered)}};
}

void end_source(source& ending) noexcept {
  ++adoptions;
  for (cbank_binary* binary : ending.registrations) end_binary(*binary);
}

}  // namespace cbank::runtime::layer
