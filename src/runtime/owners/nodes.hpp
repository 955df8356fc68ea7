#pragma once

// Which loads and banks a graph's node uses.
//
// A node's function or address leads to its load, and an exposed load knows its banks. Two things
// are noted beside that: banks that take turns on another's load, and the pin of a node whose graph
// cbank was not told.

#include <vector>

#include "runtime/owners/exposure.hpp"

namespace cbank::runtime {

using bank_list = std::vector<std::shared_ptr<owner>>;

struct node_use {
  bool operator==(const node_use&) const = default;

  load_ref in;
  std::shared_ptr<void> pin;
  bank_list banks;
  record* copied = nullptr;  ///< Null for a kernel.
  byte_range written = {};
};

node_use use_of(const exposure& in, bank_chain banks);

/// Gives the thread a context, as cudart would. Without one, the driver's calls for nodes crash
/// (seen, not documented).
inline void require_context() { current_binding(); }

/// Read from the driver. For a child graph, those of all its nodes.
std::vector<node_use> uses_of(CUgraphNode node);
std::vector<CUgraphNode> nodes_of(CUgraph graph);

/// For the node that the stream has just captured.
void bind_captured(const exposure& in, bank_chain banks, const queue& on);
/// For a node that was added to `graph`, or that was changed if that is null.
void bind_node(CUgraph graph, CUgraphNode node, const std::vector<node_use>& uses);

void note_clone(CUgraph original, CUgraph clone);
/// The node has been given a clone of `original`.
void note_child(CUgraph original, CUgraphNode node);
/// Call before it is destroyed.
void forget_graph(CUgraph ending);

}  // namespace cbank::runtime
