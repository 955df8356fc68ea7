#pragma once

// Executable graphs: which loads each uses, and giving those their values at each launch.

#include <functional>
#include <optional>

#include "runtime/owners/nodes.hpp"

namespace cbank::runtime {

/// `perform` instantiates or updates an executable from `graph`, and returns it.
void route_instantiation(CUgraph graph, const std::function<CUgraphExec()>& perform);
void forget_executable(CUgraphExec ending);

/// What the node uses in this executable, if cbank has seen it made.
std::optional<std::vector<node_use>> uses_in(CUgraphExec executable, CUgraphNode node);
void bind_in(CUgraphExec executable, CUgraphNode node, std::vector<node_use> uses);

bool uses_any_load(CUgraphExec executable);
void route_replay(CUgraphExec executable, CUstream stream, const std::function<void()>& perform);

}  // namespace cbank::runtime
