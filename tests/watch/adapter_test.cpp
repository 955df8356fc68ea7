// CUPTI's callbacks, made by hand, through the watcher and the symbolizer into the analysis.
#include <fstream>
#include <sstream>
#include <thread>

#include "fake_driver.hpp"
#include "story.hpp"
#include "watch/inject/watcher.hpp"
#include "watch/process/symbolizer.hpp"

namespace cbank::watch {
namespace {

#define DRIVER(name, ...) call(CUPTI_DRIVER_TRACE_CBID_##name, name##_params{__VA_ARGS__})

constexpr CUdeviceptr gain = 0x1000;
constexpr CUdeviceptr plain_memory = 0x8000;
constexpr std::size_t gain_size = 16;

constexpr CUpti_CallbackId newer = 900;

std::string_view name_of_call(CUpti_CallbackId callback) {
  constexpr std::array names{"cuMemcpyWithAttributesAsync_ptsz", "cuLaunchHostFunc_v2",
                             "cuGraphGetId", "cuda903", "cuStreamTeleport"};
  return callback - newer < names.size() ? names.at(callback - newer) : "";
}

class adapter : public testing::Test {
 protected:
  adapter() {
    fake_driver::pinned = pinned.data();
    fake_driver::reaches_pageable_memory = false;
    run.apply(1, events::process_begin{"app"});
    load(1);
    CUdeviceptr address = gain;
    DRIVER(cuModuleGetGlobal_v2, &address, nullptr, &module, "gain");
  }

  void resource(CUpti_CallbackId callback, void* descriptor) {
    const CUpti_ResourceData data{&context, {}, descriptor};
    watching.on_callback(CUPTI_CB_DOMAIN_RESOURCE, callback, &data, thread);
  }

  void load(std::uint32_t number) {
    std::ostringstream file;
    file << std::ifstream(CBANK_CUBINS "/adapter_module.cubin").rdbuf();
    CUpti_ModuleResourceData cubin{number, file.view().size(), file.view().data()};
    resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, &cubin);
  }

  template <class Params>
  void call(CUpti_CallbackId callback, const Params& params, int result = 0,
            CUpti_CallbackDomain domain = CUPTI_CB_DOMAIN_DRIVER_API) {
    for (const auto side : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
      const CUpti_CallbackData data{side,     "call", &params, &result, nullptr,
                                    &context, 0,      nullptr, 0};
      watching.on_callback(domain, callback, &data, thread);
    }
  }

  void launch(CUstream stream, CUfunction function = nullptr,
              CUpti_CallbackId variant = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) {
    cuLaunchKernel_params params{};
    params.f = function != nullptr ? function : &reader;
    params.hStream = stream;
    call(variant, params);
  }

  /// Each has a new value.
  void upload(CUstream stream) {
    if (pinned[1] == 0) ++pinned[0];
    DRIVER(cuMemcpyHtoDAsync_v2, gain, pinned.data(), 16, stream);
  }

  static CUgraphNode_st copy_node(const void* source) {
    CUgraphNode_st node{CU_GRAPH_NODE_TYPE_MEMCPY};
    node.copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    node.copy.srcHost = source;
    node.copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    node.copy.dstDevice = gain;
    node.copy.WidthInBytes = gain_size;
    node.copy.Height = node.copy.Depth = 1;
    return node;
  }

  void instantiate(std::vector<CUgraphNode> nodes) {
    CUgraph_st graph{std::move(nodes)};
    CUgraphExec made = &exec;
    DRIVER(cuGraphInstantiateWithFlags, &made, &graph, 0);
  }

  [[gnu::noinline]] void graph_from_local(bool launch_at_once) {
    const std::array<char, gain_size> local{1};
    CUgraphNode_st node = copy_node(local.data());
    DRIVER(cuGraphAddMemcpyNode, nullptr, nullptr, nullptr, 0, &node.copy, &context);
    instantiate({&node});
    if (launch_at_once) DRIVER(cuGraphLaunch, &exec, &a);
  }

  lines findings() { return summarise(results = run.finish()); }

  analysis run{"app"};
  report::results results;
  event last;
  watcher watching{[this](const event& next) {
                     last = next;
                     run.apply(1, next);
                   },
                   name_of_call};
  thread_state thread;
  CUctx_st context;
  CUfunc_st reader{&module, "reader"};
  CUmod_st module{{{"gain", {gain, gain_size}}}, {&reader}};
  CUstream_st a;
  CUstream_st b;
  CUgraphExec_st exec;
  std::array<std::uint64_t, 2> pinned{};
  std::array<std::uint64_t, 2> pageable{};
};

TEST_F(adapter, a_blocking_copy_from_pageable_memory_may_not_have_arrived) {
  DRIVER(cuMemcpyHtoD_v2, gain, pageable.data(), gain_size);
  launch(&a);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(adapter, a_blocking_copy_from_pageable_memory_waits_for_earlier_ones) {
  DRIVER(cuMemcpyHtoD_v2, gain, pageable.data(), gain_size);
  DRIVER(cuMemcpyHtoD_v2, plain_memory, pageable.data(), gain_size);
  launch(&a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(adapter, a_blocking_copy_from_pinned_memory_is_complete) {
  DRIVER(cuMemcpy, gain, reinterpret_cast<CUdeviceptr>(pinned.data()), gain_size);
  launch(&a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(adapter, a_blocking_copy_from_managed_memory_may_be_complete) {
  DRIVER(cuMemcpy, gain, fake_driver::managed, gain_size);
  launch(&a);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(adapter, a_prefetch_in_the_legacy_stream_orders_blocking_streams) {
  a.flags = b.flags = CU_STREAM_DEFAULT;
  upload(&a);
  DRIVER(cuMemPrefetchAsync, fake_driver::managed, 4, 0, nullptr);
  launch(&b);
  DRIVER(cuMemPrefetchAsync_v2, fake_driver::managed, 4, {CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0,
         nullptr);
  upload(&a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(adapter, first_version_memory_operations_write_and_may_order) {
  DRIVER(cuStreamWriteValue64, &a, gain, 1, 0);
  DRIVER(cuStreamWriteValue32, &a, gain + 8, 1, 0);
  DRIVER(cuStreamWriteValue32, &a, gain + 12, 1, 0);
  DRIVER(cuStreamWaitValue32, &b, gain + 12, 1, 0);
  launch(&b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(adapter, stream_0_depends_on_the_variant_of_the_call) {
  a.flags = CU_STREAM_DEFAULT;
  upload(&a);
  launch(nullptr);
  upload(&a);
  launch(nullptr, nullptr, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz);
  ASSERT_EQ(findings(), lines{"error race gain"});
  EXPECT_EQ(results.findings[0].evidence[1][1], "per-thread stream");
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(adapter, a_query_that_is_not_ready_orders_nothing) {
  upload(&a);
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamQuery, cuStreamQuery_params{&a}, CUDA_ERROR_NOT_READY);
  launch(&b);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(adapter, a_reused_handle_is_a_new_stream) {
  upload(&a);
  DRIVER(cuStreamDestroy_v2, &a);
  launch(&a);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(adapter, a_reused_handle_is_a_new_event) {
  CUevent_st marker;
  upload(&a);
  DRIVER(cuEventRecord, &marker, &a);
  DRIVER(cuEventDestroy_v2, &marker);
  DRIVER(cuStreamWaitEvent, &b, &marker, 0);
  launch(&b);
  EXPECT_EQ(findings(), lines{"error race gain"});
}

TEST_F(adapter, captured_work_does_not_run) {
  upload(&a);
  DRIVER(cuStreamBeginCapture_v2, &b, CU_STREAM_CAPTURE_MODE_GLOBAL);
  b.capturing = true;
  launch(&b);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(adapter, a_second_module_with_the_same_names_is_another_copy) {
  upload(&a);
  load(2);
  CUmod_st twin{{{"gain", {0x2000, gain_size}}}};
  CUfunc_st twin_reader{&twin, "reader"};
  twin.functions = {&twin_reader};
  launch(&a, &twin_reader);
  EXPECT_EQ(findings(), lines{"error private-copy gain"});
}

TEST_F(adapter, equal_cubins_that_two_threads_load_at_once_are_told_apart) {
  load(2);
  std::thread([&] { load(3); }).join();
  CUmod_st own{{{"gain", {0x2000, gain_size}}}};
  CUfunc_st own_reader{&own, "reader"};
  own.functions = {&own_reader};
  CUgraphNode_st node{.type = CU_GRAPH_NODE_TYPE_KERNEL, .function = &own_reader};
  instantiate({&node});
  CUpti_ModuleResourceData others{3, 0, nullptr};
  resource(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, &others);
  DRIVER(cuGraphLaunch, &exec, &a);
  EXPECT_EQ(findings(), lines{"warning never-written gain"});
}

class reused_source : public adapter, public testing::WithParamInterface<bool> {
 protected:
  /// Whether the source's first user has been destroyed, which makes the reuse innocent.
  const bool destroyed = GetParam();
  const lines expected = destroyed ? lines{} : lines{"warning changed-source gain"};
  CUgraphNode_st node = copy_node(pinned.data());
};

INSTANTIATE_TEST_SUITE_P(adapter, reused_source, testing::Bool());

TEST_P(reused_source, of_a_captured_node_whose_handle_comes_back) {
  CUgraphNode_st later = node;
  DRIVER(cuStreamBeginCapture_v2, &b, CU_STREAM_CAPTURE_MODE_GLOBAL);
  b = {.capturing = true, .last_captured = &node};
  upload(&b);
  CUgraph_st first{{&node}};
  if (destroyed) DRIVER(cuGraphDestroy, &first);
  b.last_captured = &later;
  upload(&b);
  instantiate({&node});
  DRIVER(cuGraphLaunch, &exec, &a);
  EXPECT_EQ(findings(), expected);
}

TEST_P(reused_source, of_a_launched_graph) {
  instantiate({&node});
  DRIVER(cuGraphLaunch, &exec, &a);
  if (destroyed) DRIVER(cuGraphExecDestroy, &exec);
  ++pinned[0];
  DRIVER(cuStreamSynchronize, &b);
  EXPECT_EQ(findings(), expected);
}

TEST_F(adapter, a_new_context_at_the_same_addresses_starts_unwritten) {
  upload(&a);
  launch(&a);
  resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, nullptr);
  load(1);
  launch(&a);
  EXPECT_EQ(findings(), lines{"warning never-written gain"});
}

TEST_F(adapter, a_damaged_cubin_is_said) {
  CUpti_ModuleResourceData cubin{2, 4, "junk"};
  resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, &cubin);
  upload(&a);
  EXPECT_EQ(findings(), lines{"note not-analysed "});
}

TEST_F(adapter, a_pitched_memset_leaves_its_gaps) {
  DRIVER(cuMemsetD2D16Async, gain, 8, 0, 2, 2, &a);
  launch(&a);
  ASSERT_EQ(findings(), lines{"warning partial-write gain"});
  EXPECT_EQ(results.findings[0].message,
            "reader reads bytes 4 to 7 of gain, which no upload has covered");
}

TEST_F(adapter, a_batch_counts_in_the_elements_of_its_array) {
  CUarray_st half_pairs{{1, 2, 0, CU_AD_FORMAT_HALF, 2, 0}};
  CUDA_MEMCPY3D_BATCH_OP copy{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  copy.src.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
  copy.src.op.array.array = &half_pairs;
  copy.dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
  copy.dst.op.ptr.ptr = gain;
  copy.dst.op.ptr.rowLength = 3;
  copy.extent = {1, 2, 1};
  DRIVER(cuMemcpy3DBatchAsync_v2, 1, &copy, 0, &a);
  launch(&a);
  ASSERT_EQ(findings(), lines{"warning partial-write gain"});
  EXPECT_EQ(results.findings[0].message,
            "reader reads bytes 4 to 11 of gain, which no upload has covered");
}

TEST_F(adapter, graphics_work_may_order_two_streams) {
  upload(&a);
  DRIVER(cuGraphicsUnmapResources, 1, nullptr, &a);
  DRIVER(cuGraphicsMapResources, 1, nullptr, &b);
  launch(&b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(adapter, an_interprocess_event_in_a_graph_may_order_two_streams) {
  CUevent_st marker;
  CUgraphNode_st record{.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = &marker};
  instantiate({&record});
  DRIVER(cuIpcGetEventHandle, nullptr, &marker);
  upload(&a);
  DRIVER(cuGraphLaunch, &exec, &a);
  launch(&b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(adapter, a_copy_that_runs_past_the_end_is_reported_though_it_succeeds) {
  DRIVER(cuMemcpyHtoDAsync_v2, gain + 4, pinned.data(), gain_size, &a);
  ASSERT_EQ(findings(), lines{"warning failed-upload gain"});
  EXPECT_EQ(results.findings[0].cause, "It writes bytes 4 to 19, and gain has 16.");
}

TEST_F(adapter, a_bad_symbol_is_told_by_what_it_points_to) {
  static const int stand_in = 0;
  const int* temporary = &stand_in;
  for (const void* symbol : std::initializer_list<const void*>{
           "gain", static_cast<const void*>(&temporary), &stand_in, nullptr}) {
    call(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyToSymbol_v3020,
         cudaMemcpyToSymbol_v3020_params{symbol, nullptr, 4, 0, cudaMemcpyHostToDevice},
         cudaErrorInvalidSymbol, CUPTI_CB_DOMAIN_RUNTIME_API);
  }
  ASSERT_EQ(findings().size(), 4U);
  EXPECT_EQ(results.findings[0].fix, "pass the variable itself, without quotes");
  EXPECT_EQ(results.findings[1].fix, "pass the variable itself, without &");
  EXPECT_TRUE(results.findings[2].fix.ends_with("once main has begun"));
  EXPECT_TRUE(results.findings[3].cause.ends_with("a __constant__ or __device__ variable."));
}

TEST_F(adapter, a_host_pointer_is_a_fault_only_where_the_device_cannot_reach_it) {
  pinned = {reinterpret_cast<std::uintptr_t>(pinned.data()), reinterpret_cast<std::uintptr_t>(&a)};
  for (const bool reaches : {true, false}) {
    fake_driver::reaches_pageable_memory = reaches;
    upload(&a);
    launch(&a);
  }
  ASSERT_EQ(findings(), lines{"warning host-pointer gain"});
  EXPECT_EQ(results.findings[0].message, "gain holds a host address at byte 8, which reader reads");
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST_F(adapter, an_illegal_address_is_passed_on) {
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, cuStreamSynchronize_params{&a},
       CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(std::get<events::device_fault>(last).context, 1U);
}

TEST_F(adapter, newer_calls_are_followed_by_name) {
  const std::array<std::uint64_t, 5> copy{gain, reinterpret_cast<CUdeviceptr>(pageable.data()),
                                          gain_size, 0, 0};
  call(newer, copy);
  call(newer + 2, 0);
  call(newer + 3, 0);
  launch(&a);
  ASSERT_EQ(findings(), lines{"error race gain"});
  EXPECT_EQ(results.findings[0].evidence[0][1], "per-thread stream");
}

TEST_F(adapter, a_newer_host_function_may_order_two_streams) {
  upload(&a);
  call(newer + 1, cuLaunchHostFunc_params{&a, nullptr, nullptr});
  launch(&b);
  EXPECT_EQ(findings(), lines{"warning race gain"});
}

TEST_F(adapter, an_unknown_call_or_node_is_said) {
  call(newer + 4, 0);
  CUgraphNode_st node{static_cast<CUgraphNodeType>(
      CU_GRAPH_NODE_TYPE_CONDITIONAL + 1)};  // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange)
  instantiate({&node});
  EXPECT_EQ(findings(), lines(2, "warning not-analysed "));
  EXPECT_EQ(results.unchecked,
            (lines{"the driver call cuStreamTeleport", "graph nodes of type 14"}));
}

TEST_F(adapter, silence_at_the_exit_is_a_failure) {
  watching.on_exit(thread);
  findings();
  ASSERT_EQ(results.failures.size(), 1U);
  EXPECT_NE(results.failures[0].message.find("CUPTI was detached"), std::string::npos);
}

TEST_F(adapter, a_child_graph_is_ordered_as_one_node_whatever_the_listing) {
  CUgraphNode_st copy = copy_node(pinned.data());
  CUgraphNode_st beside;
  CUgraph_st inner{{&copy, &beside}};
  CUgraphNode_st child{.type = CU_GRAPH_NODE_TYPE_GRAPH, .child = &inner};
  CUgraphNode_st kernel{CU_GRAPH_NODE_TYPE_KERNEL, {&child}, &reader};
  instantiate({&kernel, &child});
  DRIVER(cuGraphLaunch, &exec, &a);
  EXPECT_EQ(findings(), lines{});
}

TEST_F(adapter, a_source_dangles_only_after_its_frame_has_returned) {
  graph_from_local(true);
  graph_from_local(false);
  DRIVER(cuGraphLaunch, &exec, &a);
  ASSERT_EQ(findings(), lines{"error dangling-source gain"});
  EXPECT_EQ(results.findings[0].count, 1U);
}

TEST(stack_slot, another_thread_sees_a_frame_end_once_it_is_reused) {
  std::optional<stack_slot> slot;
  bool returned = true;
  const auto ask_elsewhere = [&] {
    std::jthread([&] { returned = slot && slot->returned(); }).join();
  };
  const std::function<void()> owner = [&] {
    const int local = 0;
    slot = stack_slot::at(reinterpret_cast<std::uintptr_t>(&local));
    ask_elsewhere();
  };
  // Through a volatile pointer, so that it has a frame of its own.
  const std::function<void()>* volatile opaque = &owner;
  (*opaque)();
  EXPECT_FALSE(returned);
#ifdef __x86_64__
  const std::function<void()> later = ask_elsewhere;
  opaque = &later;
  (*opaque)();
  EXPECT_TRUE(returned);
#endif
}

[[gnu::noinline]] id site_below(call_sites& sites, std::size_t bytes, bool other_line) {
  void* room = __builtin_alloca(bytes);
  asm volatile("" : : "r"(room) : "memory");
  id site = sites.here();
  if (other_line) site = sites.here();
  asm volatile("" : : "r"(room) : "memory");
  return site;
}

TEST(call_site, is_recognised_again_even_through_a_frame_that_varies) {
  const emitter drop = [](const event&) {};
  binaries mapped;
  call_sites sites(drop, mapped);
  // Volatile, so that the loop is not unrolled into several calls.
  const volatile std::size_t turns = 8;
  std::vector<id> seen(turns);
  for (std::size_t turn = 0; turn < turns; ++turn)
    seen[turn] = site_below(sites, turn < 4 ? 16 : 64 * turn, turn % 2 == 1);
  EXPECT_EQ(seen, (std::vector<id>{1, 2, 1, 2, 1, 2, 1, 2}));
}

TEST(call_site, has_the_file_and_line_of_the_call) {
  events::call_site stack;
  const emitter keep = [&](const event& next) { stack = std::get<events::call_site>(next); };
  binaries mapped;
  call_sites sites(keep, mapped);
  const auto [key, line] = std::pair(sites.here(), std::uint64_t{__LINE__});
  EXPECT_EQ(key, 1U);
  // In a real run the first frame is in the injected library, which is passed over.
  stack.frames.erase(stack.frames.begin());
  symbolizer().resolve(stack);
  ASSERT_EQ(stack.frames.size(), 2U);
  EXPECT_TRUE(stack.frames[0].file.ends_with("adapter_test.cpp")) << stack.frames[0].file;
  EXPECT_EQ(stack.frames[0].line, line);
}

constexpr std::uint64_t inner_line = __LINE__ + 1;
[[gnu::always_inline]] inline id inner_site(call_sites& sites) { return sites.here(); }
[[gnu::always_inline]] inline id outer_site(call_sites& sites) { return inner_site(sites); }

TEST(call_site, has_a_frame_for_each_inlined_call_innermost_first) {
  events::call_site stack;
  const emitter keep = [&](const event& next) { stack = std::get<events::call_site>(next); };
  binaries mapped;
  call_sites sites(keep, mapped);
  EXPECT_EQ(outer_site(sites), 1U);
  stack.frames.erase(stack.frames.begin());
  symbolizer().resolve(stack);
  ASSERT_EQ(stack.frames.size(), 2U);
  EXPECT_EQ(stack.frames[0].function, "inner_site");
  EXPECT_EQ(stack.frames[0].line, inner_line);
  EXPECT_EQ(stack.frames[1].function, "outer_site");
  EXPECT_EQ(stack.frames[1].line, inner_line + 1);
}

}  // namespace
}  // namespace cbank::watch
