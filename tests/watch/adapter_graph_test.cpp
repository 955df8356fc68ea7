// What the watcher makes of graphs.
#include "adapter.hpp"

namespace cbank::watch {
namespace {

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

TEST_F(adapter, an_unknown_call_or_node_is_said) {
  call(newer + 4, 0);
  CUgraphNode_st node{static_cast<CUgraphNodeType>(
      CU_GRAPH_NODE_TYPE_CONDITIONAL + 1)};  // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange)
  instantiate({&node});
  EXPECT_EQ(findings(), lines(2, "warning not-analysed "));
  EXPECT_EQ(results.unchecked,
            (lines{"the driver call cuStreamTeleport", "graph nodes of type 14"}));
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

}  // namespace
}  // namespace cbank::watch
