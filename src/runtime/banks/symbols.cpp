#include "runtime/banks/symbols.hpp"

#include <algorithm>

#include "runtime/banks/gate.hpp"
#include "runtime/banks/overlay.hpp"
#include "runtime/banks/scopes.hpp"
#include "runtime/base/driver.hpp"
#include "runtime/base/libraries.hpp"
#include "runtime/extras/deep_copies/device_block.hpp"

namespace cbank::runtime::banks {
namespace {

using variables = std::vector<variable*>;

/// cudart would write past the end, into the next constant.
CUdeviceptr checked_address(const cbank_symbol_call& call, const loaded_variable& own) {
  if (call.offset > own.size || call.bytes > own.size - call.offset) {
    fail(errc::out_of_range, call.bytes, " bytes at offset ", call.offset, " do not fit in its ",
         own.size);
  }
  return own.address + call.offset;
}

void perform_in(const bank& chosen, const loaded_variable& own, const cbank_symbol_call& call) {
  with_subject([&] { return own.declared->name(); },
               [&] {
                 chosen.require_usable();
                 call.perform(call.closure, reinterpret_cast<void*>(checked_address(call, own)));
               });
}

const loaded_variable* named_in(const bank& one, const void* shadow) {
  const loaded_variable* const own = one.find_variable(shadow);
  return own != nullptr && own->named ? own : nullptr;
}

/// Outside a scope, a node stays with the bank that it copies to or from, if that names `one`.
std::shared_ptr<const bank> bank_of_node(cudaGraphNode_t node, const variable& one) {
  CUDA_MEMCPY3D now;
  if (!bank::any_exists() || bank_for(*one.home->binary) != nullptr ||
      !succeeds_unless(CUDA_ERROR_INVALID_VALUE, driver().cuGraphMemcpyNodeGetParams, node, &now)) {
    return nullptr;
  }
  const std::uint64_t context = current_context_id();
  const std::shared_lock inside(gate::instance());
  for (const bank* each : one.home->banks) {
    if (each->owner->id == context && named_in(*each, one.shadow) != nullptr &&
        (each->holds(now.dstDevice) || each->holds(now.srcDevice))) {
      return each->weak_from_this().lock();
    }
  }
  return nullptr;
}

/// The copies in banks that share the variable. The caller is inside the gate.
std::vector<const loaded_variable*> mirrors_of(const variables& registered, std::uint64_t context) {
  std::vector<const loaded_variable*> mirrors;
  for (const variable* one : registered) {
    for (const bank* each : one->home->banks) {
      const loaded_variable* const own = each->find_variable(one->shadow);
      if (each->owner->id == context && own != nullptr && !own->named) mirrors.push_back(own);
    }
  }
  return mirrors;
}

void take_address(const cbank_symbol_call& call, const variables& registered,
                  std::uint64_t context) {
  if (!mirrors_of(registered, context).empty()) {
    fail(errc::bank,
         "a bank shares it, and a write through one address would miss the bank's copy. Name it in "
         "the bank, or upload it with cudaMemcpyToSymbol or its Async form");
  }
  if (call.perform(call.closure, nullptr) != CUDA_SUCCESS) return;
  for (variable* one : registered) {
    one->with_history(context, [](history& past) { past.address_taken = true; });
  }
}

/// Makes the program's own call, and returns whether it wrote anything.
bool upload_original(const cbank_symbol_call& call, const variables& registered,
                     std::uint64_t context) {
  if (call.perform(call.closure, nullptr) != CUDA_SUCCESS || call.bytes == 0) return false;
  const bool captured = call.stream != CU_STREAM_LEGACY && is_capturing(call.stream);
  for (variable* one : registered) {
    std::shared_ptr<void> token = one->with_history(context, [&](history& past) {
      past.written = true;
      return captured ? past.graphs.join() : nullptr;
    });
    if (captured) give_to_graph(call.stream, {{}, std::move(token)});
  }
  return true;
}

void upload(const cbank_symbol_call& call, const variables& registered, std::uint64_t context) {
  const CUdeviceptr source = unified(call.source);
  std::vector<transfer> transfers;
  for (const loaded_variable* own : mirrors_of(registered, context)) {
    transfers.push_back({checked_address(call, *own), source, call.bytes});
  }
  if (transfers.empty()) {
    upload_original(call, registered, context);
    return;
  }
  const queue writer(call.stream);
  {
    const turn own(writer.owner.writers, writer.key);
    if (!upload_original(call, registered, context)) return;
    // The source is read when cudart reads it: a graph's at each launch.
    if (!writer.capturing && kind_of(source) == memory_kind::pageable) {
      writer.upload(transfers);
    } else {
      writer.copy(transfers);
    }
  }
  if (call.use == cbank_uploads_and_waits) writer.wait();
}

/// Starts CUDA and loads the variable's module, which must not happen inside the gate. Returns the
/// context, or nothing if cudart has refused the program's call instead.
std::optional<std::uint64_t> load_original(const cbank_symbol_call& call, variable& one) {
  if (one.was_ever_loaded) {
    const std::uint64_t context = current_context_id();
    if (one.with_history(context, [](const history& past) { return past.loaded; })) return context;
  }
  void* address = nullptr;
  if (const int status = one.home->binary->cudart.find_address(&address, one.shadow)) {
    if (call.perform(call.closure, nullptr) != CUDA_SUCCESS) return std::nullopt;
    fail_call("cudaGetSymbolAddress", status);
  }
  const std::uint64_t context = current_context_id();
  one.with_history(context, [](history& past) { past.loaded = true; });
  one.was_ever_loaded = true;
  return context;
}

void write_shared(const cbank_symbol_call& call, const variables& registered) {
  const std::optional<std::uint64_t> context = load_original(call, *registered.front());
  if (!context) return;
  const std::shared_lock inside(gate::instance());
  if (call.use == cbank_takes_address) {
    take_address(call, registered, *context);
  } else {
    upload(call, registered, *context);
  }
}

}  // namespace

void route_symbol(const cbank_symbol_call& call) {
  if (own_call::is_active()) {
    call.perform(call.closure, nullptr);
    return;
  }
  if (const auto own =
          find_in_scopes([&](const bank& one) { return named_in(one, call.symbol); })) {
    perform_in(*own.of, *own.item, call);
    return;
  }
  const variables registered = catalog::instance().variables_at(call.symbol);
  if (call.node != nullptr && !registered.empty()) {
    if (const auto present = bank_of_node(call.node, *registered.front())) {
      perform_in(*present, *named_in(*present, call.symbol), call);
      return;
    }
  }
  // Nothing is written through the address of a const variable.
  if (registered.empty() || call.use == cbank_reads ||
      (call.use == cbank_takes_address && is_read_only(call.symbol))) {
    call.perform(call.closure, nullptr);
    return;
  }
  with_subject([&] { return registered.front()->name(); }, [&] { write_shared(call, registered); });
}

}  // namespace cbank::runtime::banks
