#include "runtime/copies/attach.hpp"

#include <algorithm>
#include <map>

#include "runtime/base/immortal.hpp"
#include "runtime/base/own_call.hpp"
#include "runtime/base/process.hpp"
#include "runtime/copies/joining.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/copies/residence.hpp"
#include "runtime/model/catalogue.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime {
namespace {

/// The attachments that the program has not ended yet. One may outlast its constant.
struct open_attachments {
  std::mutex mutex;
  std::map<const cbank_attachment*, std::shared_ptr<cbank_attachment>> all;
  /// The last to have attached each variable, by its allocation's id and its address.
  std::map<std::pair<std::uint64_t, std::uintptr_t>, const cbank_attachment*> by_variable;
};

std::pair<std::uint64_t, std::uintptr_t> variable_of(cbank_attachment& attached) {
  const std::scoped_lock lock(attached.mutex);
  return {attached.placements.front().buffer, attached.placements.front().address};
}

/// A table's own size is always 16, so CBANK_TABLE defines a second variable of an entry's size.
std::size_t entry_size_in(const load& loaded, const std::string& symbol) {
  const std::string marker = symbols::variable_symbol(symbols::demangle(symbol) + "_cbank_entry");
  return marker.empty() ? 0 : find_variable(loaded, nullptr, marker.c_str()).size;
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
  CUcontext home = pointer_attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, address);
  if (home == nullptr || is_inside(home, current)) return;
  fail(errc::invalid_argument,
       "the module belongs to another device or context. Make that one current first");
}

std::shared_ptr<cbank_attachment> examine(record& constant, const load& loaded,
                                          const std::string& name, const context& current) {
  auto fresh = std::make_shared<cbank_attachment>();
  fresh->original = loaded;
  fresh->symbol = symbols::variable_symbol(name);
  if (fresh->symbol.empty()) {
    fail(errc::invalid_argument, "cbank cannot tell the symbol of \"", name,
         "\". Pass the one that nvrtcGetLoweredName gives");
  }
  const lookup found = find_variable(loaded, nullptr, fresh->symbol.c_str());
  if (cannot_load(found.status)) fail_call("cuLibraryGetGlobal", found.status);
  if (!found) {
    fail(errc::unknown_name, "the module has no variable ", name,
         ". If it has another name there, or is static in a namespace, pass its symbol");
  }
  require_same_layout(constant, found.size, entry_size_in(loaded, fresh->symbol));
  if (loaded.kind == CBANK_MODULE) require_own_module(found.address, current);
  fresh->variables.push_back({.home = fresh.get(),
                              .symbol = fresh->symbol.c_str(),
                              .size = found.size,
                              .constant = &constant});
  fresh->placements.push_back({current.id, found.address, buffer_id(found.address)});
  return fresh;
}

record& constant_of(const cbank_attachment& attached) {
  return *attached.variables.front().constant;
}

/// Calls `work` in each context where the constant is in use, and the attachment has a copy.
template <class Work>
void where_it_has_copies(cbank_attachment& attached, Work work) {
  for_each_known_context([&](context& inside) {
    residence* const state = find_residence(constant_of(attached), inside);
    if (state == nullptr) return;
    if (const std::optional<device_copy> copy = copy_in(attached, inside))
      work(*state, inside, *copy);
  });
}

void require_room(const record& constant, residence& state, const device_copy& fresh) {
  // The list may still have a copy that has been unloaded, and whose address is in use again.
  const std::vector<variable_ref> in_files = catalogue::instance().variables_of(constant).in_files;
  std::unique_lock lock(state.mutex);
  if (state.generation != constant.generation) return;
  const bool is_known = std::ranges::any_of(*state.copies, [&](const device_copy& known) {
    return known.address == fresh.address &&
           (known.buffer != 0
                ? known.buffer == fresh.buffer
                : std::ranges::binary_search(in_files, known.serial, {}, &variable::serial));
  });
  const graph_token graphs = state.graphs;
  lock.unlock();
  if (is_known) fail(errc::invalid_argument, "this module's copy is attached already");
  refuse_graphs(graphs, errc::capture, "the module's copy. Attach before the capture");
}

/// Two constants in one variable would overwrite each other.
void enter(const std::shared_ptr<cbank_attachment>& fresh) {
  auto& open = immortal<open_attachments>();
  const auto place = variable_of(*fresh);
  const std::scoped_lock lock(open.mutex);
  const auto taken = open.by_variable.find(place);
  if (taken != open.by_variable.end()) {
    const record& other = constant_of(*taken->second);
    const bool is_living = other.generation == taken->second->generation;
    if (is_living && &other == &constant_of(*fresh))
      fail(errc::invalid_argument, "this module's copy is attached already");
    if (is_living) {
      fail(errc::overlap, "the module's variable is a copy of another constant, ", other.name(),
           ", and each would overwrite the other. End that attachment first, or load the module "
           "once for each");
    }
  }
  fresh->generation = constant_of(*fresh).generation;
  open.all[fresh.get()] = fresh;
  open.by_variable[place] = fresh.get();
}

/// Null if it has left already.
std::shared_ptr<cbank_attachment> leave(const cbank_attachment* ending) {
  auto& open = immortal<open_attachments>();
  const std::scoped_lock lock(open.mutex);
  auto share = open.all.extract(ending);
  if (!share) return nullptr;
  const auto taken = open.by_variable.find(variable_of(*share.mapped()));
  if (taken != open.by_variable.end() && taken->second == ending) open.by_variable.erase(taken);
  return std::move(share.mapped());
}

/// Moves the value to the spare copy if the module has the last one. It then waits for queued
/// writes, since CUDA does not promise that an unload does.
void move_value_out(cbank_attachment& leaving) {
  const own_call own;
  const relaxed_capture relaxed;
  where_it_has_copies(leaving, [&](residence& state, context& inside, const device_copy&) {
    settle(constant_of(leaving), state, inside);
    state.wait_for_users();
    wait_for_context();
  });
}

void withdraw(cbank_attachment& ending) {
  catalogue::instance().detach(ending);
  if (cuda_may_be_gone()) return;
  drain(constant_of(ending));
  const std::scoped_lock lock(ending.mutex);
  ending.has_ended = true;
}

}  // namespace

cbank_attachment* attach(record& constant, int kind, void* loaded, const std::string& name) {
  if (loaded == nullptr) fail(errc::invalid_argument, "the module is a null pointer");
  const own_call own;
  context& current = current_context();
  const relaxed_capture relaxed;
  const std::shared_ptr<cbank_attachment> fresh =
      examine(constant, {.kind = kind, .handle = loaded}, name, current);
  residence_of(constant, current);
  enter(fresh);
  bool is_listed = false;
  try {
    where_it_has_copies(*fresh, [&](residence& state, context&, const device_copy& copy) {
      require_room(constant, state, copy);
    });
    catalogue::instance().attach(*fresh);
    is_listed = true;
    where_it_has_copies(*fresh, [&](residence& state, context& inside, const device_copy&) {
      settle(constant, state, inside);
    });
  } catch (...) {
    leave(fresh.get());
    if (is_listed) withdraw(*fresh);
    throw;
  }
  return fresh.get();
}

void detach(cbank_attachment* ending) {
  const std::shared_ptr<cbank_attachment> share = leave(ending);
  if (!share) fail(errc::invalid_argument, "the attachment has ended already");
  with_name_of(constant_of(*ending), [&] {
    try {
      if (!cuda_may_be_gone() && catalogue::instance().mark_leaving(*ending)) {
        move_value_out(*ending);
      }
    } catch (...) {
      withdraw(*ending);
      throw;
    }
    withdraw(*ending);
  });
}

}  // namespace cbank::runtime
