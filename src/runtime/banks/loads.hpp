#pragma once

// Loads modules again, and decides when such a load may go.
//
// A load outlives its bank while work is queued, or a graph still uploads a shared constant into
// it. One whose kernel handle the program has taken is never unloaded, since programs keep those
// for good: the next bank of that module gets it instead.

#include <memory>
#include <set>
#include <vector>

#include "runtime/banks/catalog.hpp"
#include "runtime/streams/context.hpp"

namespace cbank::runtime::banks {

struct load {
  std::shared_ptr<device_module> of;
  CUlibrary library = nullptr;
  std::atomic<bool> lent{false};
  /// The variables that any bank has named here, which may have lost their initial values.
  std::set<const variable*> named;
};

std::unique_ptr<load> take_load(device_module& of);

/// What a bank leaves behind.
struct remains {
  std::shared_ptr<context> owner;
  std::vector<std::unique_ptr<load>> loads;
  std::vector<graph_token> writers;
  std::vector<std::shared_ptr<context_state>> states;  ///< They keep deep copies alive.
};

void retire(remains left);

/// Waits for a context. Then it frees what has been retired there, or in any context that has
/// ended, and is no longer needed.
void sweep(context& owner);

/// Unloads all that is left of a binary's banks, before its images go.
void unload_all(const binary_entry& binary);

}  // namespace cbank::runtime::banks
