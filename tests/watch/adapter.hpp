// A fixture that sends CUPTI's callbacks, made by hand, through the watcher into the analysis.
#pragma once

#include <fstream>
#include <sstream>

#include "fake_driver.hpp"
#include "story.hpp"
#include "watch/inject/watcher.hpp"

namespace cbank::watch {

#define DRIVER(name, ...) call(CUPTI_DRIVER_TRACE_CBID_##name, name##_params{__VA_ARGS__})

constexpr CUdeviceptr gain = 0x1000;
constexpr CUdeviceptr plain_memory = 0x8000;
constexpr std::size_t gain_size = 16;

constexpr CUpti_CallbackId newer = 900;

inline std::string_view name_of_call(CUpti_CallbackId callback) {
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

}  // namespace cbank::watch
