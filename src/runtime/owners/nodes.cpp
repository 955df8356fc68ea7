#include "runtime/owners/nodes.hpp"

#include <algorithm>
#include <unordered_map>

#include "runtime/base/immortal.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/choice.hpp"

namespace cbank::runtime {
namespace {

using use_list = std::vector<node_use>;

struct node_note {
  std::weak_ptr<const use_list> uses;
  std::shared_ptr<const use_list> kept;  ///< The same, where no graph keeps them.
};

struct node_notes {
  std::mutex mutex;
  std::unordered_map<CUgraphNode, node_note> all;
  std::size_t most = 64;
};

std::atomic<bool> has_notes{false};

std::shared_ptr<const use_list> noted(CUgraphNode node) {
  if (!has_notes) return nullptr;
  auto& notes = immortal<node_notes>();
  const std::scoped_lock lock(notes.mutex);
  const auto found = notes.all.find(node);
  return found != notes.all.end() ? found->second.uses.lock() : nullptr;
}

/// A node's handle is given out again, so every node that cbank binds gets a note or loses one.
void note(CUgraphNode node, const std::shared_ptr<const use_list>& uses, bool keeps) {
  if (uses == nullptr && !has_notes) return;
  auto& notes = immortal<node_notes>();
  const std::scoped_lock lock(notes.mutex);
  notes.all.erase(node);
  if (uses != nullptr) notes.all[node] = {uses, keeps ? uses : nullptr};
  if (notes.all.size() > notes.most) {
    std::erase_if(notes.all, [](const auto& old) { return old.second.uses.expired(); });
    notes.most = 2 * notes.all.size() + 64;
  }
  has_notes = !notes.all.empty();
}

std::shared_ptr<ledger> ledger_with(const site_load& in) {
  const std::shared_ptr<site> where = in.where.lock();
  return where != nullptr ? where->books.lock() : nullptr;
}

void add_use(load_ref in, const use_list* notes, record* copied, byte_range written,
             use_list& all) {
  const std::shared_ptr<ledger> books = in != nullptr ? ledger_with(*in) : nullptr;
  if (books == nullptr) return;
  node_use found{std::move(in), {}, {}, copied, written};
  {
    const std::scoped_lock lock(books->mutex);
    found.pin = found.in->pins.lock();
    found.banks = found.in->banks;
  }
  for (const node_use& known : notes != nullptr ? std::span(*notes) : std::span<const node_use>()) {
    if (known.in == found.in) found.banks = known.banks;
  }
  all.push_back(std::move(found));
}

/// False for a node that the driver does not show, as with some of NVIDIA's own libraries.
template <class Function, class Parameters>
bool read_node(const entry_point<Function>& read, CUgraphNode node, Parameters& out) {
  const CUresult status = read.attempt(node, &out);
  const bool is_hidden = status == CUDA_ERROR_INVALID_VALUE || status == CUDA_ERROR_NOT_SUPPORTED ||
                         status == CUDA_ERROR_INVALID_HANDLE;
  if (status != CUDA_SUCCESS && !is_hidden) fail_call(read.name, status);
  return !is_hidden;
}

void add_kernel(CUgraphNode node, const use_list* notes, use_list& all) {
  CUDA_KERNEL_NODE_PARAMS parameters{};
  if (!read_node(driver().cuGraphKernelNodeGetParams, node, parameters)) return;
  std::vector<kernel_name> names = catalogue::instance().kernels_named(parameters.func);
  if (names.empty()) names = catalogue::instance().kernels_named(parameters.kern);
  for (const kernel_name& known : names) {
    load_ref in = std::static_pointer_cast<site_load>(known.in.lock());
    for (const std::shared_ptr<ledger>& books : in ? decltype(all_ledgers())() : all_ledgers()) {
      const std::uint64_t context =
          known.context != no_context ? known.context : current_context_id();
      const std::scoped_lock lock(books->mutex);
      const auto found = books->sites.find(known.named->home);
      if (books->where->id == context && found != books->sites.end()) in = found->second->original;
    }
    add_use(std::move(in), notes, nullptr, {}, all);
  }
}

void add_copy(CUdeviceptr address, std::size_t written, const use_list* notes, use_list& all) {
  const std::optional<copy_address> found = find_address(address);
  if (!found) return;
  const byte_range bytes{found->offset, std::min(found->offset + written, found->constant->size)};
  add_use(found->in, notes, found->constant, written != 0 ? bytes : byte_range{}, all);
}

void add_memcpy(CUgraphNode node, const use_list* notes, use_list& all) {
  CUDA_MEMCPY3D copy;
  if (!read_node(driver().cuGraphMemcpyNodeGetParams, node, copy)) return;
  const std::size_t rows = (copy.Depth - 1) * copy.dstHeight + copy.Height - 1;
  if (copy.dstMemoryType == CU_MEMORYTYPE_DEVICE || copy.dstMemoryType == CU_MEMORYTYPE_UNIFIED) {
    add_copy(copy.dstDevice + (copy.dstZ * copy.dstHeight + copy.dstY) * copy.dstPitch +
                 copy.dstXInBytes,
             rows * copy.dstPitch + copy.WidthInBytes, notes, all);
  }
  if (copy.srcMemoryType == CU_MEMORYTYPE_DEVICE || copy.srcMemoryType == CU_MEMORYTYPE_UNIFIED)
    add_copy(copy.srcDevice, 0, notes, all);
}

void add_memset(CUgraphNode node, const use_list* notes, use_list& all) {
  CUDA_MEMSET_NODE_PARAMS fill{};
  if (!read_node(driver().cuGraphMemsetNodeGetParams, node, fill)) return;
  add_copy(fill.dst, (fill.height - 1) * fill.pitch + fill.width * fill.elementSize, notes, all);
}

CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type{};
  driver().cuGraphNodeGetType(node, &type);
  return type;
}

/// Null unless the node is a child graph.
CUgraph child_in(CUgraphNode node) {
  CUgraph child = nullptr;
  if (type_of(node) == CU_GRAPH_NODE_TYPE_GRAPH)
    driver().cuGraphChildGraphNodeGetGraph(node, &child);
  return child;
}

void add_uses(CUgraphNode node, use_list& all) {
  const std::shared_ptr<const use_list> notes = noted(node);
  switch (type_of(node)) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return add_kernel(node, notes.get(), all);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return add_memcpy(node, notes.get(), all);
    case CU_GRAPH_NODE_TYPE_MEMSET: return add_memset(node, notes.get(), all);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      for (CUgraphNode inner : nodes_of(child_in(node))) add_uses(inner, all);
      return;
    default: return;
  }
}

bool has_own_banks(const node_use& used) {
  const std::shared_ptr<ledger> books = ledger_with(*used.in);
  const std::scoped_lock lock(books->mutex);
  return used.banks != used.in->banks;
}

}  // namespace

node_use use_of(const exposure& in, bank_chain banks) {
  node_use result{in.load, in.pin, {}};
  for (owner* bank : banks) result.banks.push_back(bank->shared_from_this());
  return result;
}

std::vector<node_use> uses_of(CUgraphNode node) {
  use_list all;
  add_uses(node, all);
  return all;
}

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  require_context();
  std::size_t count = 0;
  driver().cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count != 0) driver().cuGraphGetNodes(graph, nodes.data(), &count);
  return nodes;
}

void bind_captured(const exposure& in, bank_chain banks, const queue& on) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t capture = 0;
  CUgraph graph = nullptr;
  const CUgraphNode* last = nullptr;
  std::size_t count = 0;
  driver().cuStreamGetCaptureInfo(on.stream, &status, &capture, &graph, &last, &count);
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE || count == 0) return;
  const std::shared_ptr<ledger> books = ledger_with(*in.load);
  std::unique_lock lock(books->mutex);
  const bool is_pinned = in.load->last_capture == capture && follows(*in.load, banks);
  lock.unlock();
  if (is_pinned) return note(last[0], nullptr, false);
  bind_node(graph, last[0], {use_of(in, banks)});
  lock.lock();
  in.load->last_capture = capture;
}

void bind_node(CUgraph graph, CUgraphNode node, const std::vector<node_use>& uses) {
  if (uses.empty()) return note(node, nullptr, false);
  auto shared = std::make_shared<use_list>(uses);
  const bool needs_note = graph == nullptr || std::ranges::any_of(uses, has_own_banks);
  note(node, needs_note ? shared : nullptr, graph == nullptr);
  if (graph != nullptr) give_to_graph(graph, {{}, std::move(shared)});
}

void note_child(CUgraph original, CUgraphNode node) {
  if (has_notes) note_clone(original, child_in(node));
}

// That a clone lists its nodes in its original's order rests on experiment.
void note_clone(CUgraph original, CUgraph clone) {
  if (!has_notes) return;
  const std::vector<CUgraphNode> from = nodes_of(original);
  const std::vector<CUgraphNode> to = nodes_of(clone);
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    note(to[i], noted(from[i]), true);
    if (CUgraph child = child_in(from[i])) note_clone(child, child_in(to[i]));
  }
}

void forget_graph(CUgraph ending) {
  if (!has_notes) return;
  for (CUgraphNode node : nodes_of(ending)) {
    note(node, nullptr, false);
    if (CUgraph child = child_in(node)) forget_graph(child);
  }
}

}  // namespace cbank::runtime
