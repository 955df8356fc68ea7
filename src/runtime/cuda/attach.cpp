#include "runtime/cuda/attach.hpp"

#include <algorithm>
#include <map>

#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"
#include "runtime/cuda/module_variables.hpp"
#include "runtime/cuda/overlay.hpp"
#include "runtime/cuda/residence.hpp"
#include "runtime/registry/registry.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime::cuda {
namespace {

/// The program's shares. The registry lets go of its own when the constant ends.
struct open_attachments {
  std::mutex mutex;
  std::map<const cbank_attachment*, std::shared_ptr<cbank_attachment>> all;
};

/// A table's own size is always 16, so CBANK_TABLE defines a second variable of an entry's size.
std::size_t entry_size_in(loaded_module module, const std::string& symbol) {
  const std::string marker = symbols::variable_symbol(symbols::demangle(symbol) + "_cbank_entry");
  return marker.empty() ? 0 : find_variable(module, marker).value_or(module_variable{}).size;
}

void require_same_layout(const record& constant, std::size_t size, std::size_t entry_size) {
  if (constant.is_table() != (entry_size != 0)) {
    fail(errc::layout_mismatch, constant.is_table()
                                    ? "it is a table, but the module's variable is no CBANK_TABLE "
                                      "or CBANK_BUFFER"
                                    : "it is a constant, but the module's variable is a table");
  }
  const std::size_t here = constant.is_table() ? constant.entry_size : constant.size;
  const std::size_t there = constant.is_table() ? entry_size : size;
  if (here == there) return;
  fail(errc::layout_mismatch, constant.is_table() ? "an entry has " : "it has ", here,
       " bytes, but ", there, " in the module");
}

void require_own_module(CUdeviceptr address, const context& current) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_CONTEXT;
  CUcontext home = nullptr;
  void* answer = static_cast<void*>(&home);
  driver().pointer_attributes(1U, &attribute, &answer, address);
  if (home == nullptr || is_inside(home, current)) return;
  fail(errc::invalid_argument,
       "the module belongs to another device or context. Make that one current first");
}

std::shared_ptr<cbank_attachment> examine(record& constant, loaded_module module,
                                          const std::string& name, const context& current) {
  auto fresh = std::make_shared<cbank_attachment>();
  fresh->constant = &constant;
  fresh->symbol = symbols::variable_symbol(name);
  if (fresh->symbol.empty()) {
    fail(errc::invalid_argument, "cbank cannot tell the symbol of \"", name,
         "\". Pass the one that nvrtcGetLoweredName gives");
  }
  const std::optional<module_variable> found = find_variable(module, fresh->symbol);
  if (!found) {
    fail(errc::unknown_name, "the module has no variable ", name,
         ". If it has another name there, or is static in a namespace, pass its symbol");
  }
  require_same_layout(constant, found->size, entry_size_in(module, fresh->symbol));
  if (module.kind == cbank_is_library) {
    fresh->library = module.handle;
  } else {
    require_own_module(found->address, current);
  }
  fresh->placements.push_back({current.id, found->address, buffer_id(found->address)});
  return fresh;
}

/// Calls `work` in each context where the constant is in use, and the attachment has a copy.
template <class Work>
void where_it_has_copies(cbank_attachment& one, Work work) {
  for_each_known_context([&](context& inside) {
    auto* const state = static_cast<residence*>(find_state(*one.constant, inside.id));
    if (state == nullptr) return;
    if (const std::optional<device_copy> copy = copy_in(one, inside)) work(*state, inside, *copy);
  });
}

void require_room(const record& constant, residence& state, const device_copy& fresh) {
  std::unique_lock lock(state.mutex);
  if (state.generation != constant.generation) return;
  const bool is_known = std::ranges::any_of(*state.copies, [&](const device_copy& one) {
    return one.address == fresh.address && (one.buffer == 0 || one.buffer == fresh.buffer);
  });
  const graph_token graphs = state.graphs;
  lock.unlock();
  if (is_known) fail(errc::invalid_argument, "this module's copy is attached already");
  if (!graphs.outlasts_a_moment()) return;
  fail(errc::capture,
       "a graph writes it, and would miss the module's copy. Attach before the capture, or destroy "
       "the graph first");
}

/// If it has the last copy, the value moves out first. CUDA does not promise that an unload waits
/// for the copies that are still queued.
void vacate(cbank_attachment& leaving) {
  const unscoped shared_states;
  const relaxed_capture relaxed;
  where_it_has_copies(leaving, [&](residence& state, context& inside, const device_copy&) {
    settle(*leaving.constant, state, inside);
    state.wait_for_users();
    wait_for_context();
  });
}

void withdraw(cbank_attachment& ending) {
  registry::instance().remove(ending);
  if (inherited_cuda() || is_exiting()) return;
  drain(*ending.constant);
  const std::scoped_lock lock(ending.mutex);
  ending.library = nullptr;
}

}  // namespace

cbank_attachment* attach(record& constant, cbank_module_kind kind, void* module,
                         const std::string& name) {
  if (module == nullptr) fail(errc::invalid_argument, "the module is a null pointer");
  const unscoped shared_states;
  context& current = current_context();
  const relaxed_capture relaxed;
  const std::shared_ptr<cbank_attachment> fresh = examine(constant, {kind, module}, name, current);
  residence_of(constant, current);
  where_it_has_copies(*fresh, [&](residence& state, context&, const device_copy& copy) {
    require_room(constant, state, copy);
  });
  registry::instance().add(fresh);
  try {
    where_it_has_copies(*fresh, [&](residence& state, context& inside, const device_copy&) {
      settle(constant, state, inside);
    });
    auto& open = immortal<open_attachments>();
    const std::scoped_lock lock(open.mutex);
    open.all[fresh.get()] = fresh;
  } catch (...) {
    withdraw(*fresh);
    throw;
  }
  return fresh.get();
}

void detach(cbank_attachment* ending) {
  auto& open = immortal<open_attachments>();
  std::unique_lock lock(open.mutex);
  const auto share = open.all.extract(ending);
  lock.unlock();
  if (!share) fail(errc::invalid_argument, "the attachment has ended already");
  about(*ending->constant, [&] {
    try {
      if (!inherited_cuda() && !is_exiting() && registry::instance().mark_leaving(*ending)) {
        vacate(*ending);
      }
    } catch (...) {
      withdraw(*ending);
      throw;
    }
    withdraw(*ending);
  });
}

}  // namespace cbank::runtime::cuda
