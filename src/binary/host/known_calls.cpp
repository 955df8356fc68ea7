#include "binary/host/known_calls.hpp"

#include <unordered_map>

namespace cbank::binary::host {
namespace {

using call_table = std::unordered_map<std::string_view, known_call>;

void add_traits(call_table& table) {
  const auto add = [&](trait does, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) table[name].does = does;
  };
  add(trait::allocates,
      {"malloc", "calloc", "_Znwm", "_ZnwmRKSt9nothrow_t", "_ZnwmSt11align_val_t"});
  add(trait::compares_text, {"strcmp", "strncmp", "strcasecmp", "strncasecmp"});
  add(trait::starts_thread, {"pthread_create", "thrd_create"});
  add(trait::starts_team, {"GOMP_parallel", "GOMP_parallel_loop_dynamic",
                           "GOMP_parallel_loop_guided", "GOMP_parallel_loop_nonmonotonic_dynamic",
                           "GOMP_parallel_loop_nonmonotonic_guided", "__kmpc_fork_call"});
  add(trait::picks_one_thread, {"GOMP_single_start", "GOMP_sections_next", "GOMP_ordered_start",
                                "__kmpc_single", "__kmpc_master", "__kmpc_ordered"});
  add(trait::fulfils_future, {"_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj"});
  add(trait::creates_stream,
      {"cudaStreamCreate", "cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority"});
  add(trait::orders_streams,
      {"cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize",
       "cudaStreamWaitEvent", "cudaStreamQuery", "cudaEventQuery", "cudaMemcpy", "cudaMemcpy2D",
       "cudaMemcpy3D", "cudaMemset", "cudaMemcpyToSymbol", "cudaMemcpyFromSymbol", "cudaFree",
       "cudaStreamBeginCapture", "cudaStreamEndCapture", "cuCtxSynchronize", "cuStreamSynchronize",
       "cuStreamWaitEvent"});
  add(trait::selects_device, {"cudaSetDevice", "cuCtxSetCurrent", "cuCtxPushCurrent_v2"});
  table["cudaMemcpyToSymbolAsync"].stream = 5;
  table["cudaMemcpyAsync"].stream = 4;
  table["cudaMemsetAsync"].stream = 3;
}

call_table make_table() {
  call_table table;
  const auto add = [&](known_call meaning, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) table[name] = meaning;
  };
  add({role::upload, 0}, {"cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync"});
  add({role::upload, 1}, {"cudaGraphMemcpyNodeSetParamsToSymbol"});
  add({role::upload, 2}, {"cudaGraphExecMemcpyNodeSetParamsToSymbol"});
  add({role::upload, 4}, {"cudaGraphAddMemcpyNodeToSymbol"});
  add({role::download, 1}, {"cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync"});
  add({role::download, 2}, {"cudaGraphMemcpyNodeSetParamsFromSymbol"});
  add({role::download, 3}, {"cudaGraphExecMemcpyNodeSetParamsFromSymbol"});
  add({role::download, 5}, {"cudaGraphAddMemcpyNodeFromSymbol"});
  add({role::address_query, 1}, {"cudaGetSymbolAddress"});
  add({role::size_query, 1}, {"cudaGetSymbolSize"});
  add({role::device_copy}, {"cudaMemcpy", "cudaMemcpyAsync", "cudaMemset", "cudaMemsetAsync"});
  add({role::host_copy}, {"memcpy", "memmove", "memset", "__memcpy_chk", "__memmove_chk",
                          "__memset_chk", "__asan_memcpy", "__asan_memmove", "__asan_memset"});
  add({role::launch}, {"cudaLaunchKernel", "__cudaLaunchKernel", "cudaLaunchCooperativeKernel",
                       "cudaLaunchKernelExC"});
  add({role::launch_setup}, {"__cudaPushCallConfiguration"});
  add({role::stub_setup}, {"__cudaPopCallConfiguration"});
  add({role::library_write, 0}, {"cbank_set"});
  add({role::library_write, 1}, {"cbank_batch_add", "cbank_upload"});
  add({role::library_lookup}, {"cbank_find", "cbank_list", "cbank_constant_find"});
  add({role::lock}, {"pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_timedlock",
                     "pthread_rwlock_wrlock", "pthread_spin_lock", "mtx_lock", "omp_set_lock",
                     "GOMP_critical_start", "GOMP_critical_name_start", "__kmpc_critical"});
  add({role::unlock},
      {"pthread_mutex_unlock", "pthread_rwlock_unlock", "pthread_spin_unlock", "mtx_unlock",
       "omp_unset_lock", "GOMP_critical_end", "GOMP_critical_name_end", "__kmpc_end_critical"});
  add({role::guard}, {"cbank_lease_acquire", "cbank_lease_begin", "cbank_scope_enter"});
  add({role::unguard}, {"cbank_lease_release", "cbank_lease_end", "cbank_scope_leave"});
  add({role::never_returns},
      {"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail", "__cxa_throw",
       "__cxa_rethrow", "_Unwind_Resume", "_ZSt9terminatev", "cbank_abort"});
  // Joins, condition variables, barriers and futures wait in these, and polling loops sleep in
  // them.
  add({role::wait},
      {"pthread_join", "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_clockwait",
       "pthread_barrier_wait", "sem_wait", "sem_timedwait", "sem_clockwait", "thrd_join",
       "cnd_wait", "GOMP_barrier", "GOMP_parallel", "GOMP_taskwait", "__kmpc_barrier",
       "__kmpc_fork_call", "sched_yield", "nanosleep", "usleep", "syscall"});
  add_traits(table);
  return table;
}

}  // namespace

const known_call& known_call_named(std::string_view name) {
  static const call_table table = make_table();
  static constexpr known_call unknown{};
  static constexpr known_call other_cuda{role::other_cuda};
  static constexpr known_call throws{role::never_returns};
  static constexpr known_call waits{role::wait};
  static constexpr known_call starts_thread{.does = trait::starts_thread};
  if (name.empty()) return unknown;
  if (name.starts_with("_ZNSt6thread15_M_start_threadE")) return starts_thread;
  if (name.starts_with("_ZNSt6thread4joinE") ||
      name.starts_with("_ZNSt18condition_variable4waitE") ||
      name.starts_with("_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_until") ||
      name.starts_with("_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until")) {
    return waits;
  }
  if (name.starts_with("_ZSt") && name.substr(0, 16).find("__throw_") != std::string_view::npos)
    return throws;
  // cbank::banks stands between a program and CUDA under such names.
  if (name.starts_with("__wrap_")) name.remove_prefix(7);
  // A versioned symbol, and the forms for the per-thread default stream.
  name = name.substr(0, name.find('@'));
  if (name.ends_with("_ptds") || name.ends_with("_ptsz")) name.remove_suffix(5);
  // cbank's own functions end with their release, as in cbank_set_v0_3.
  if (name.starts_with("cbank_")) name = name.substr(0, name.rfind("_v"));
  const auto found = table.find(name);
  if (found != table.end()) return found->second;
  // Where cudart is static, this keeps the analysis out of it.
  return name.starts_with("libcudart_static_") ? other_cuda : unknown;
}

}  // namespace cbank::binary::host
