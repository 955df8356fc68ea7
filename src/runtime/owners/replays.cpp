#include "runtime/owners/replays.hpp"

#include <algorithm>
#include <list>

#include "runtime/base/immortal.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/launches.hpp"
#include "runtime/owners/owned.hpp"
#include "runtime/owners/plans.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime {
namespace {

struct executable_graph {
  uses_by_node nodes;
  std::shared_ptr<const plan> together;  ///< Null after a node has changed.
};

struct executable_graphs {
  std::mutex mutex;
  std::unordered_map<CUgraphExec, executable_graph> all;
};

executable_graphs& executables() { return immortal<executable_graphs>(); }

std::shared_ptr<const plan> plan_of(CUgraphExec executable) {
  const std::scoped_lock lock(executables().mutex);
  const auto found = executables().all.find(executable);
  if (found == executables().all.end()) return nullptr;
  executable_graph& known = found->second;
  if (known.together == nullptr) known.together = std::make_shared<const plan>(known.nodes);
  return known.together;
}

/// Refuses to launch one bank's graph in another bank that has uploaded. Code that keeps one graph,
/// and uploads before each replay, would silently run on the first bank's values.
void refuse_other_uploads(ledger& books, const site& where, bank_chain graphs_banks,
                          bank_chain callers) {
  const view of_graph = books.view_of(graphs_banks);
  const view of_caller = books.view_of(callers);
  const std::scoped_lock lock(books.mutex);
  for (const std::size_t index : where.named) {
    const account& variable = *where.members[index].of;
    const owner* const keeper = of_graph.owner_of(variable);
    const owner* const caller = of_caller.owner_of(variable);
    if (keeper == caller || std::ranges::count(graphs_banks, keeper) == 0 ||
        std::ranges::count(callers, caller) == 0 || !of_caller.holding_of(variable)->has_uploaded) {
      continue;
    }
    fail(errc::bank,
         "the graph was made in another bank, and would not read this bank's upload to ",
         variable.constant.name(),
         ". Make a graph in each bank, or use CBANK_ISOLATE, under which a graph reads the values "
         "of "
         "the thread that launches it");
  }
}

class replay {
 public:
  replay(const plan& together, const queue& on, scratch& room)
      : on_(on), books_(ledger_of(on.owner)), room_(room), needs_(room) {
    for (const plan::load_use& used : together.loads) {
      // A load of another context has had every upload at once.
      const cbank_binary* const binary = used.where->code->binary;
      if (used.where->books.lock().get() == &books_ && (binary == nullptr || !binary->closed))
        add(used);
    }
  }

  void run(const std::function<void()>& perform) {
    for (need& wanted : needs_) wanted.values = books_.view_of(wanted.values.banks);
    {
      use held(books_, needs_, on_, room_);
      perform();
      for (upload& write : uploads_)
        write.fresh = write.to.note_written(held, *write.in, write.bytes);
      held.finish();
    }
    for (upload& write : uploads_) {
      if (write.fresh == nullptr) continue;
      owned(write.to.variable().constant, on_, write.to.values().banks)
          .spread(write.fresh, write.bytes, write.where);
    }
  }

 private:
  struct upload {
    upload(record& constant, const queue& on, bank_chain banks) : to(constant, on, banks) {}

    owned to;
    site_load* in = nullptr;
    const site* where = nullptr;
    byte_range bytes;
    piece_ref fresh;
  };

  void add(const plan::load_use& used) {
    if (!used.where->lone_copy) site_for(books_, *used.where->code);
    const bank_chain graphs_banks = chain_of(used.banks, room_);
    const bank_chain callers = banks_for(*used.where->code, room_);
    if (!graphs_banks.empty() && !callers.empty())
      refuse_other_uploads(books_, *used.where, graphs_banks, callers);
    owner** const both = room_.array<owner*>(graphs_banks.size() + callers.size());
    std::ranges::copy(callers, std::ranges::copy(graphs_banks, both).out);
    const bank_chain banks(both, graphs_banks.size() + callers.size());

    need wanted{.where = used.where, .values = books_.view_of(banks), .anchor = used.in.get()};
    if (used.runs_kernel) require_pointers_fit(books_, wanted);
    for (const auto& [constant, bytes] : used.writes) {
      if (!residence_of(*constant, on_.owner).has_owners(*constant)) continue;
      wanted.writes = true;
      upload& write = uploads_.emplace_back(*constant, on_, banks);
      write.in = used.in.get();
      write.where = used.where.get();
      write.bytes = bytes;
      write.to.prepare_replay();
    }
    // A graph that only passes shared uploads on to this load does not use it.
    if (used.runs_kernel || wanted.writes || used.writes.empty())
      needs_.push_back(std::move(wanted));
  }

  const queue& on_;
  ledger& books_;
  scratch& room_;
  std::pmr::vector<need> needs_;
  std::list<upload> uploads_;
};

}  // namespace

void route_instantiation(CUgraph graph, const std::function<CUgraphExec()>& perform) {
  executable_graph fresh;
  // Without a ledger, no node can use a load that cbank knows.
  if (graph != nullptr && !all_ledgers().empty()) {
    for (CUgraphNode node : nodes_of(graph)) {
      if (std::vector<node_use> uses = uses_of(node); !uses.empty())
        fresh.nodes.emplace(node, std::move(uses));
    }
  }
  fresh.together = std::make_shared<const plan>(fresh.nodes);
  fresh.together->require_right();
  CUgraphExec made = perform();
  const std::scoped_lock lock(executables().mutex);
  std::swap(executables().all[made], fresh);
}

void forget_executable(CUgraphExec ending) {
  const std::scoped_lock lock(executables().mutex);
  executables().all.erase(ending);
}

std::optional<std::vector<node_use>> uses_in(CUgraphExec executable, CUgraphNode node) {
  const std::scoped_lock lock(executables().mutex);
  const auto known = executables().all.find(executable);
  if (known == executables().all.end()) return std::nullopt;
  const auto found = known->second.nodes.find(node);
  if (found == known->second.nodes.end()) return std::nullopt;
  return found->second;
}

void bind_in(CUgraphExec executable, CUgraphNode node, std::vector<node_use> uses) {
  const std::scoped_lock lock(executables().mutex);
  if (uses.empty() && !executables().all.contains(executable)) return;
  executable_graph& known = executables().all[executable];
  if (known.nodes[node] == uses) return;
  known.nodes[node] = std::move(uses);
  known.together.reset();
}

bool uses_any_load(CUgraphExec executable) {
  const std::shared_ptr<const plan> together = plan_of(executable);
  return together != nullptr && !together->loads.empty();
}

void route_replay(CUgraphExec executable, CUstream stream, const std::function<void()>& perform) {
  const std::shared_ptr<const plan> together = plan_of(executable);
  if (together == nullptr || together->loads.empty()) return perform();
  settle_isolation();
  const auto module_of = [](const plan::load_use& used) { return used.where->code.get(); };
  for (const plan::load_use& used : together->loads)
    require_right_isolation(module_of(used)->binary);
  if (run_unrouted(std::span(together->loads), module_of, perform)) return;
  scratch room;
  together->require_right();
  const launch_queue on(binding_for(*together->loads.front().where->code), stream, true);
  if (on->capturing) return perform();
  replay(*together, *on, room).run(perform);
}

}  // namespace cbank::runtime
