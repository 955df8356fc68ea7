// What a .cu file's arrival and end mean for values that are on a device already. This runs inside
// dlopen and dlclose, which hold the loader's lock and cannot report a failure.

#include <algorithm>

#include "runtime/base/initialisers.hpp"
#include "runtime/base/own_call.hpp"
#include "runtime/base/process.hpp"
#include "runtime/copies/residence.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/lone_copies.hpp"

using namespace cbank::runtime;
using cbank::errc;

namespace {

/// Runs `work`, and prints any failure. A lack of code for this GPU is not printed, since none of
/// that library's kernels can run.
template <class Work>
void or_warn(const char* call, Work work) noexcept {
  const int status = guarded(call, work);
  if (status != CBANK_OK && status != CBANK_ERROR_NO_CODE) print_last_failure();
}

/// Whether `test` holds for the constant's locked state in any context. It makes no CUDA call.
template <class Test>
bool in_any_context(record& constant, Test test) {
  return std::ranges::any_of(states_of(constant), [&](const auto& any) {
    auto& state = static_cast<residence&>(*any);
    const std::scoped_lock lock(state.mutex);
    return state.generation == constant.generation && test(state);
  });
}

/// Calls `settle` with the constant's state in the context, if it has been written there.
template <class Settle>
void where_written(record& constant, context& inside, Settle settle) {
  residence* const state = find_residence(constant, inside);
  if (state == nullptr) return;
  std::unique_lock lock(state->mutex);
  const bool is_written = state->written && state->generation == constant.generation;
  lock.unlock();
  if (is_written) with_name_of(constant, [&] { settle(*state); });
}

void fill_new_copies() {
  or_warn("dlopen", [] {
    std::vector<record*> due = catalogue::instance().loaded();
    std::erase_if(due, [](record* constant) {
      return !in_any_context(*constant, [&](const residence& state) {
        return (state.written || state.has_owners(*constant)) && state.version != constant->version;
      });
    });
    if (due.empty()) return;
    const own_call own;
    for_each_known_context([&](context& inside) {
      for (record* constant : due) {
        or_warn("dlopen", [&] {
          catalogue::instance().require_usable(*constant);
          where_written(*constant, inside,
                        [&](residence&) { claim_to_read(*constant, inside, false); });
        });
      }
      follow_new_libraries(inside);
    });
  });
}

bool is_among(const device_copy& copy, const std::vector<variable_ref>& variables) {
  return std::ranges::binary_search(variables, copy.serial, {}, &variable::serial);
}

/// Where the leaving file has the last copy, moves the value out, for the files that stay.
void save_last_copy(record& constant) {
  if (!has_device_state(constant)) return;
  const device_variables found = catalogue::instance().variables_of(constant);
  const auto is_leaving = [&](const device_copy& copy) {
    return is_among(copy, found.leaving) && !is_among(copy, found.in_files);
  };
  graph_token graphs;
  const bool has_graphs = in_any_context(constant, [&](const residence& state) {
    graphs = state.graphs;
    return graphs.has_graphs() && std::ranges::any_of(*state.copies, is_leaving);
  });
  if (has_graphs && catalogue::instance().is_declared_elsewhere(constant) &&
      graphs.has_graphs_after_grace()) {
    print_warnings(text("cbank::dlclose(", constant.name(),
                        "): a graph writes this library's copy, and must not be launched again. "
                        "Destroy it, and capture another\n"));
  }
  // The list may still have the copies of the library's other files, which have gone.
  const auto stays = [&](const device_copy& copy) {
    return copy.in != device_copy::place::file || is_among(copy, found.in_files);
  };
  const bool has_last_copy = in_any_context(constant, [&](const residence& state) {
    return state.written && !state.has_owners(constant) &&
           std::none_of(state.copies->begin(), first_extra_in(*state.copies), stays);
  });
  if (!has_last_copy || !catalogue::instance().is_declared_elsewhere(constant)) return;
  if (!constant.is_table()) constant.takes_modules = true;
  const own_call own;
  for_each_known_context([&](context& inside) {
    where_written(constant, inside, [&](residence& state) {
      inside.retain_primary();
      if (!constant.is_table()) settle(constant, state, inside);
    });
  });
}

}  // namespace

void cbank_await_code(const cbank_cudart* of_file) noexcept {
  if (cuda_may_be_gone() || !knows_a_context()) return;
  or_warn("dlopen", [&] {
    if (after_initialisers(of_file, fill_new_copies)) return;
    fail(errc::linking,
         "the system keeps cbank from filling this library's constants as it loads. Call "
         "cbank::preload before its first launch");
  });
}

void cbank_close_file(cbank_module** file) noexcept {
  // From the exit on no address is trusted twice, and a stuck call must not hold the exit up.
  if (is_exiting()) return;
  for (record* constant : catalogue::instance().begin_closing(*file)) {
    if (!inherited_cuda()) or_warn("dlclose", [&] { save_last_copy(*constant); });
  }
  catalogue::instance().close_file(*file);
}
