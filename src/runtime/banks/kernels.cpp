#include "runtime/banks/kernels.hpp"

#include <algorithm>
#include <climits>

#include "runtime/banks/gate.hpp"
#include "runtime/banks/scopes.hpp"
#include "runtime/base/driver.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime::banks {
namespace {

// The two APIs give attributes the same numbers and layout. Only their headers show it.
static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute) &&
              offsetof(cudaLaunchAttribute, val) == offsetof(CUlaunchAttribute, value) &&
              int{cudaLaunchAttributeMemSyncDomain} == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN &&
              int{cudaFuncAttributeClusterSchedulingPolicyPreference} ==
                  CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);

/// From then on the program may name a kernel by a bank's handle, even outside a scope.
std::atomic<bool> has_lent{false};

constexpr cbank_route done{CBANK_OK, true, nullptr};

cbank_route to_cudart(const void* name) { return {CBANK_OK, false, name}; }

/// What a stub or a handle stands for.
alias identify(const void* name) {
  const std::optional<alias> known = catalog::instance().find_alias(name);
  if (known && (known->context == no_context || known->context == current_context_id())) {
    return *known;
  }
  return {nullptr, name, name, no_context, {}};
}

in_bank<const loaded_kernel> find_kernel(const void* stub) {
  return find_in_scopes([&](const bank& one) { return one.find_kernel(stub); });
}

template <class Work>
decltype(auto) with_name_of(const loaded_kernel& one, Work&& work) {
  return with_subject([&] { return symbols::source_name(one.declared->symbol); },
                      std::forward<Work>(work));
}

void require_usable(in_bank<const loaded_kernel> own) {
  with_name_of(*own.item, [&] { own.of->require_usable(); });
}

/// False if the node is of another kind, which cudart will report.
bool read_node(cudaGraphNode_t node, CUDA_KERNEL_NODE_PARAMS& out) {
  return bank::any_exists() && node != nullptr &&
         succeeds_unless(CUDA_ERROR_INVALID_VALUE, driver().cuGraphKernelNodeGetParams, node, &out);
}

}  // namespace

bool may_redirect_kernels() noexcept {
  return innermost_scope() != nullptr || has_lent.load(std::memory_order_relaxed);
}

cbank_route route_kernel(const void* name) {
  const alias named = identify(name);
  if (const auto own = find_kernel(named.stub)) require_usable(own);
  return to_cudart(named.original);
}

cbank_route route_launch(const void* name, const cudaLaunchConfig_t* configuration,
                         void** arguments, const void*& tried) {
  const alias named = identify(name);
  const auto own = find_kernel(named.stub);
  if (!own) return to_cudart(named.original);
  with_name_of(*own.item, [&] {
    if (configuration == nullptr) fail(errc::bank, "this kind of launch cannot reach a bank");
    const auto& [grid, block, shared, stream, attributes, count] = *configuration;
    require_own_stream(stream, own.of->require_usable());
    const CUlaunchConfig converted{grid.x,
                                   grid.y,
                                   grid.z,
                                   block.x,
                                   block.y,
                                   block.z,
                                   static_cast<unsigned>(std::min<std::size_t>(shared, UINT_MAX)),
                                   stream,
                                   reinterpret_cast<CUlaunchAttribute*>(attributes),
                                   count};
    tried = own.item->handle;
    driver().cuLaunchKernelEx(&converted, own.item->function, arguments, nullptr);
  });
  return done;
}

cbank_route route_set_node(cudaGraphExec_t executable, cudaGraphNode_t node, const void* name,
                           const cudaKernelNodeParams& parameters) {
  const alias named = identify(name);
  auto own = find_kernel(named.stub);
  // Outside a scope, a node stays with the bank that it has.
  std::shared_ptr<const bank> present;
  if (CUDA_KERNEL_NODE_PARAMS now{}; !own && read_node(node, now)) {
    present = identify(now.func).in.lock();
    if (present != nullptr && bank_for(present->binary) == nullptr) {
      own = {present.get(), present->find_kernel(named.stub)};
    }
  }
  if (!own) return to_cudart(named.original);
  with_name_of(*own.item, [&] {
    own.of->require_usable();
    const auto& [function, grid, block, shared, arguments, extra] = parameters;
    const CUDA_KERNEL_NODE_PARAMS converted{
        own.item->function, grid.x, grid.y,  grid.z, block.x, block.y, block.z, shared,
        arguments,          extra,  nullptr, nullptr};
    if (executable != nullptr) {
      driver().cuGraphExecKernelNodeSetParams(executable, node, &converted);
    } else {
      driver().cuGraphKernelNodeSetParams(node, &converted);
    }
  });
  return done;
}

cbank_route route_get_node(cudaGraphNode_t node, cudaKernelNodeParams& parameters) {
  CUDA_KERNEL_NODE_PARAMS now{};
  if (!read_node(node, now)) return to_cudart(nullptr);
  const alias named = identify(now.func);
  if (named.in.expired()) return to_cudart(nullptr);
  parameters = {const_cast<void*>(named.stub),
                {now.gridDimX, now.gridDimY, now.gridDimZ},
                {now.blockDimX, now.blockDimY, now.blockDimZ},
                now.sharedMemBytes,
                now.kernelParams,
                now.extra};
  return done;
}

void route_handle(const binary_entry& binary, const void* name, cbank_handle_kind kind,
                  void*& handle) {
  const void* const stub = identify(name).stub;
  const bool is_function = kind == cbank_function_handle;
  const auto note = [&](const void* given, const void* original) {
    if (identify(given).stub == stub) return;
    catalog::instance().add_alias(
        given, {&binary, stub, original, is_function ? current_context_id() : no_context, {}});
  };
  note(handle, handle);
  const auto own = find_kernel(stub);
  if (!own || kind == cbank_launch_handle) return;
  require_usable(own);
  own.item->in->lent = true;
  has_lent = true;
  if (is_function) {
    handle = own.item->function;
  } else {
    note(own.item->handle, std::exchange(handle, own.item->handle));
  }
}

void route_attribute(const void* name, int attribute, int value) {
  const std::vector<kernel*> all = catalog::instance().kernels_at(identify(name).stub);
  for (kernel* one : all) {
    if (attribute == cbank_cache_preference) {
      one->cache_preference = value;
    } else {
      one->attributes |= std::uint64_t{1} << static_cast<unsigned>(attribute % 64);
    }
  }
  if (!bank::any_exists()) return;
  const relaxed_capture relaxed;
  const std::shared_lock inside(gate::instance());
  for (const kernel* one : all) {
    for (const bank* each : one->home->banks) each->copy_attributes(*one);
  }
}

}  // namespace cbank::runtime::banks
