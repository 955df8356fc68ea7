// What the watcher makes of copies, streams, events and modules.
#include "adapter.hpp"

namespace cbank::watch {
namespace {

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
  CUmod_st second{{{"gain", {0x2000, gain_size}}}};
  CUfunc_st second_reader{&second, "reader"};
  second.functions = {&second_reader};
  launch(&a, &second_reader);
  EXPECT_EQ(findings(), lines{"error private-copy gain"});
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

TEST_F(adapter, a_copy_that_runs_past_the_end_is_reported_though_it_succeeds) {
  DRIVER(cuMemcpyHtoDAsync_v2, gain + 4, pinned.data(), gain_size, &a);
  ASSERT_EQ(findings(), lines{"warning failed-upload gain"});
  EXPECT_EQ(report::advise(results.findings[0]).cause, "It writes bytes 4 to 19, and gain has 16.");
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
  EXPECT_EQ(report::advise(results.findings[0]).fix, "pass the variable itself, without quotes");
  EXPECT_EQ(report::advise(results.findings[1]).fix, "pass the variable itself, without &");
  EXPECT_TRUE(report::advise(results.findings[2]).fix.ends_with("once main has begun"));
  EXPECT_TRUE(report::advise(results.findings[3])
                  .cause.ends_with("a __constant__ or __device__ variable."));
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

TEST_F(adapter, silence_at_the_exit_is_a_failure) {
  watching.on_exit(thread);
  findings();
  ASSERT_EQ(results.failures.size(), 1U);
  EXPECT_NE(results.failures[0].message.find("CUPTI was detached"), std::string::npos);
}

}  // namespace
}  // namespace cbank::watch
