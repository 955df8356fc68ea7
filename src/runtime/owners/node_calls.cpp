#include "runtime/owners/node_calls.hpp"

#include <algorithm>

#include "runtime/owners/isolation.hpp"
#include "runtime/owners/owned.hpp"
#include "runtime/owners/replays.hpp"
#include "runtime/owners/scopes.hpp"
#include "runtime/owners/shared.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime {
namespace {

/// The banks and the context that a node's new contents get. Where that is not the current context,
/// `elsewhere` makes it so.
class node_owners {
 public:
  node_owners(const node_call& call, const module& code, std::optional<context_scope>& elsewhere,
              scratch& room)
      : banks(banks_for(code, room)), bound(binding_for(code)) {
    if (!banks.empty() || call.graph != nullptr || *call.node == nullptr) return;
    const std::shared_ptr<ledger> present = keep_present(call, code);
    if (present == nullptr) return;
    banks = chain_of(kept_, room);
    if (present->where.get() == bound.state || elsewhere) return;
    elsewhere.emplace(present->where->handle);
    bound = current_binding();
  }

  bank_chain banks;
  binding bound;

 private:
  /// Keeps those of the node's present banks that name a variable of this module. Returns their
  /// ledger, or null if there are none.
  std::shared_ptr<ledger> keep_present(const node_call& call, const module& code) {
    std::optional<std::vector<node_use>> present = uses_in(call.executable, *call.node);
    if (!present && !all_ledgers().empty()) present = uses_of(*call.node);
    for (const node_use& used : present.value_or(std::vector<node_use>())) {
      const std::shared_ptr<site> where = used.in->where.lock();
      const std::shared_ptr<ledger> books = where != nullptr ? where->books.lock() : nullptr;
      if (books == nullptr || used.banks.empty() || books->where->has_ended()) continue;
      {
        const std::scoped_lock lock(books->mutex);
        const auto found = books->sites.find(&code);
        if (found == books->sites.end()) continue;
        std::ranges::copy_if(used.banks, std::back_inserter(kept_), [&](const auto& bank) {
          return bank->find(*found->second) != nullptr;
        });
      }
      if (!kept_.empty()) return books;
    }
    return nullptr;
  }

  bank_list kept_;
};

void bind(const node_call& call, std::vector<node_use> uses) {
  if (call.executable != nullptr) return bind_in(call.executable, *call.node, std::move(uses));
  bind_node(call.graph, *call.node, uses);
}

/// Returns the address for that side of the node, or zero if it stays as it is.
CUdeviceptr route_side(const node_call& call, const copy_side& side, bool is_written,
                       std::vector<node_use>& uses, std::optional<context_scope>& of_bank) {
  const std::optional<copied_variable> part = variable_at(side);
  if (!part) return 0;
  record& constant = *part->constant;
  return with_name_of(constant, [&]() -> CUdeviceptr {
    scratch room;
    std::optional<context_scope> of_address;
    if (part->in != nullptr && part->in->id != current_context_id())
      of_address.emplace(part->in->handle);
    const node_owners owners(call, *part->code, of_address ? of_address : of_bank, room);
    context& current = *owners.bound.state;
    const byte_range written = is_written ? part->bytes : byte_range{};
    if (const auto copies = claim_if_shared(constant, current, false)) {
      if (!is_written) return 0;
      // A node has one destination and cannot reach other loads, so it counts as a kept address.
      note_shared_address(*copies, *part->registered, current);
      ledger& books = ledger_of(current);
      const std::scoped_lock lock(books.mutex);
      uses.push_back(
          {books.site_of(*part->registered->home)->original, {}, {}, &constant, written});
      return 0;
    }
    require_inside(*part);
    const queue on(owners.bound, current.own_stream());
    owned named(constant, on, owners.banks);
    const graph_copy copy = named.copy_for_graph(part->code, written);
    node_use& used = uses.emplace_back(use_of(copy.in, copy.banks));
    used.copied = &constant;
    used.written = written;
    return copy.address + part->bytes.begin;
  });
}

}  // namespace

void route_kernel_node(const node_call& call, const void* name, void** arguments,
                       const std::function<void(const kernel_target&)>& perform) {
  settle_isolation();
  scratch room;
  const kernel_meaning meaning(name, room);
  kernel_target target{meaning.original};
  std::optional<context_scope> elsewhere;
  std::vector<node_use> uses;
  for (const kernel* named : meaning.kernels) {
    require_right_isolation(named->home->binary);
    with_subject([&] { return symbols::source_name(named->symbol); },
                 [&] {
                   const node_owners owners(call, *named->home, elsewhere, room);
                   ledger& books = ledger_of(*owners.bound.state);
                   std::shared_ptr<site> where = site_of_kernel(books, *named);
                   if (where == nullptr || !runs_on(books, *where, *named)) return;
                   site_load* anchor = nullptr;
                   for_each_argument_pointer(books, *where, owners.banks, *named, arguments,
                                             [&](const copy_address& found) {
                                               if (found.where == where) anchor = found.in.get();
                                             });
                   const exposure in = expose(books, where, books.view_of(owners.banks), anchor);
                   const kernel_target in_load =
                       catalogued_target(*where, *in.load, *named, meaning.original);
                   if (in_load.function != nullptr) target = in_load;
                   uses.push_back(use_of(in, owners.banks));
                 });
  }
  perform(target);
  bind(call, std::move(uses));
}

void route_copy_node(const node_call& call, const copy_call& copy) {
  std::vector<node_use> uses;
  std::optional<context_scope> elsewhere;
  const CUdeviceptr to = route_side(call, copy.to, true, uses, elsewhere);
  const CUdeviceptr from = route_side(call, copy.from, false, uses, elsewhere);
  copy.perform(to, from);
  bind(call, std::move(uses));
}

void note_child_node(const node_call& call, CUgraph child) {
  if (call.executable == nullptr) return note_child(child, *call.node);
  std::vector<node_use> all;
  for (CUgraphNode node : nodes_of(child))
    std::ranges::move(uses_of(node), std::back_inserter(all));
  bind_in(call.executable, *call.node, std::move(all));
}

std::optional<CUDA_KERNEL_NODE_PARAMS> read_extra_node(CUgraphNode node) {
  if (node == nullptr || all_ledgers().empty()) return std::nullopt;
  require_context();
  CUDA_KERNEL_NODE_PARAMS now{};
  // cudart reports a node of another kind.
  if (!succeeds_unless(CUDA_ERROR_INVALID_VALUE, driver().cuGraphKernelNodeGetParams, node, &now)) {
    return std::nullopt;
  }
  scratch room;
  const kernel_meaning meaning(now.func != nullptr ? static_cast<void*>(now.func) : now.kern, room);
  if (meaning.in == nullptr || meaning.in->is_original()) return std::nullopt;
  now.func = static_cast<CUfunction>(const_cast<void*>(meaning.kernels.front()->stub));
  return now;
}

}  // namespace cbank::runtime
