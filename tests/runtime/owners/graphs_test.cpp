// Graphs and their nodes, in banks that overlap and in banks that take turns.

#include <list>
#include <optional>

#include "device/module.hpp"
#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;
using probe::pinned;
using probe::stream;

namespace {

class graphs : public fixture, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    fixture::SetUp();
    on.emplace();
    out.emplace();
    to = out->get();
  }

  void record_look() const { EXPECT_CUDA(launch_look(in, to, *on)); }

  sight run(const probe::graph& recorded) const {
    recorded.launch(*on);
    return on->wait(), *to;
  }

  sight run(cudaGraphExec_t executable) const {
    EXPECT_CUDA(cudaGraphLaunch(executable, *on));
    return on->wait(), *to;
  }

  const unit& in = GetParam() ? unit_of<kind::hiding>() : plain;
  std::optional<stream> on;
  std::optional<pinned<sight>> out;
  sight* to = nullptr;
  const void* pointer = nullptr;
  int wait = 0;
  void* arguments[3] = {static_cast<void*>(&to), static_cast<void*>(&pointer), &wait};
  const cudaKernelNodeParams looking{const_cast<void*>(in.look), 1, 1, 0, arguments, nullptr};
};

using exposed_loads = fixture;

class built_graph {
 public:
  built_graph() { EXPECT_CUDA(cudaGraphCreate(&source, 0)); }
  built_graph(const built_graph&) = delete;
  built_graph& operator=(const built_graph&) = delete;
  ~built_graph() {
    for (cudaGraphExec_t made : executables_) EXPECT_CUDA(cudaGraphExecDestroy(made));
    EXPECT_CUDA(cudaGraphDestroy(source));
  }

  cudaGraphExec_t instantiate() {
    EXPECT_CUDA(cudaGraphInstantiate(&executables_.emplace_back(), source, 0));
    return executables_.back();
  }

  cudaGraph_t source = nullptr;
  cudaGraphNode_t node = nullptr;

 private:
  std::vector<cudaGraphExec_t> executables_;
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(banks, graphs, testing::Bool(),
                         [](const auto& given) { return given.param ? "in_turns" : "apart"; });

TEST_P(graphs, keep_their_bank_and_read_it_at_each_replay) {
  const bank own(in.first);
  const bank other(in.first);
  const probe::graph recorded(*on, [&] { inside(own, [&] { record_look(); }); });
  put(in.first, 1);
  EXPECT_EQ(run(recorded).first[0], 1) << "the bank has no value yet";
  put(own, in.first, 2);
  put(in.first, 3);
  put(in.common, 4);
  EXPECT_EQ(run(recorded).first[0], 2);
  EXPECT_EQ(inside(other, [&] { return run(recorded); }).first[0], 2);
  EXPECT_EQ(run(recorded).common[0], 4);
  EXPECT_EQ(see(in).first[0], 3);
}

TEST_P(graphs, are_refused_in_another_bank_that_has_uploaded) {
  const bank own(in.first);
  const bank other(in.first);
  built_graph built;
  inside(own, [&] {
    EXPECT_CUDA(cudaGraphAddKernelNode(&built.node, built.source, nullptr, 0, &looking));
  });
  put(other, in.first, 2);
  const bank::scope scope(other);
  EXPECT_TRUE(fails_with(cudaGraphLaunch(built.instantiate(), *on),
                         "in cudaGraphLaunch, the graph was made in another bank"));
}

TEST_P(graphs, from_outside_take_the_values_of_the_bank_that_replays_them) {
  const probe::graph recorded(*on, [&] { record_look(); });
  const bank own(in.first);
  put(in.first, 1);
  put(own, in.first, 2);
  EXPECT_EQ(inside(own, [&] { return run(recorded); }).first[0], 2);
  EXPECT_EQ(run(recorded).first[0], 1);
}

TEST_P(graphs, upload_for_their_bank) {
  const pinned<int> source;
  const bank own(in.first);
  const bank other(in.first);
  put(in.first, 1);
  const probe::graph recorded(
      *on, [&] { inside(own, [&] { EXPECT_CUDA(upload(in.first, source.get(), *on)); }); });
  source[0] = 7;
  run(recorded);
  EXPECT_EQ(see(in).first[0], 1);
  EXPECT_EQ(see(other, in).first[0], 7) << "it is the latest upload";
  EXPECT_EQ(see(own, in).first[0], 7);
}

TEST_P(graphs, outlive_their_bank) {
  const pinned<int> source;
  std::optional<probe::graph> recorded;
  {
    const bank ended(in.first, in.second);
    const bank::scope scope(ended);
    put(in.second, 5);
    recorded.emplace(*on, [&] {
      EXPECT_CUDA(upload(in.first, source.get(), *on));
      record_look();
    });
  }
  const bank fresh(in.first, in.second);
  put(fresh, in.first, 7);
  put(fresh, in.second, 8);
  source[0] = 666;
  EXPECT_EQ(run(*recorded).first[0] + to->second[0], 671);
  EXPECT_EQ(see(fresh, in).first[0], 7);
}

TEST_P(graphs, keep_a_nodes_bank_when_it_is_changed_outside_every_scope) {
  put(in.first, 1);
  const bank own(in.first);
  const bank other(in.first);
  put(own, in.first, 10);
  put(other, in.first, 20);
  built_graph built;
  inside(own, [&] {
    EXPECT_CUDA(cudaGraphAddKernelNode(&built.node, built.source, nullptr, 0, &looking));
  });
  cudaGraphExec_t staying = built.instantiate();
  cudaGraphExec_t moving = built.instantiate();
  const auto change = [&](cudaGraphExec_t executable) {
    EXPECT_CUDA(cudaGraphExecKernelNodeSetParams(executable, built.node, &looking));
  };
  on_new_thread([&] { change(staying); });
  inside(other, [&] { change(moving); });
  change(moving);
  on_new_thread([&] { EXPECT_CUDA(cudaGraphKernelNodeSetParams(built.node, &looking)); });
  EXPECT_EQ(run(staying).first[0], 10);
  EXPECT_EQ(run(moving).first[0], 20);
  EXPECT_EQ(run(built.instantiate()).first[0], 10);
  cudaKernelNodeParams back{};
  EXPECT_CUDA(cudaGraphKernelNodeGetParams(built.node, &back));
  EXPECT_EQ(back.func, in.look);
}

TEST_P(graphs, keep_a_copy_nodes_bank_too) {
  const pinned<int> sources(3);
  std::ranges::copy(std::array{10, 11, 20}, sources.get());
  put(in.first, 1);
  const bank own(in.first);
  const bank other(in.first);
  built_graph built;
  inside(own, [&] {
    EXPECT_CUDA(cudaGraphAddMemcpyNodeToSymbol(&built.node, built.source, nullptr, 0, in.first,
                                               &sources[0], sizeof(int), 0,
                                               cudaMemcpyHostToDevice));
  });
  cudaGraphExec_t staying = built.instantiate();
  cudaGraphExec_t moving = built.instantiate();
  const auto change = [&](cudaGraphExec_t executable, std::size_t index) {
    EXPECT_CUDA(cudaGraphExecMemcpyNodeSetParamsToSymbol(
        executable, built.node, in.first, &sources[index], sizeof(int), 0, cudaMemcpyHostToDevice));
  };
  on_new_thread([&] { change(staying, 1); });
  inside(other, [&] { change(moving, 0); });
  change(moving, 2);
  run(staying);
  run(moving);
  EXPECT_EQ(see(own, in).first[0], 11);
  EXPECT_EQ(see(other, in).first[0], 20);
  EXPECT_EQ(see(in).first[0], 1);
}

TEST_P(graphs, keep_their_bank_as_a_child) {
  const bank own(in.first);
  put(own, in.first, 10);
  put(in.first, 1);
  built_graph parent;
  {
    built_graph child;
    inside(own, [&] {
      EXPECT_CUDA(cudaGraphAddKernelNode(&child.node, child.source, nullptr, 0, &looking));
    });
    EXPECT_CUDA(cudaGraphAddChildGraphNode(&parent.node, parent.source, nullptr, 0, child.source));
  }
  see(in);
  EXPECT_EQ(run(parent.instantiate()).first[0], 10);
}

TEST_P(graphs, bring_a_shared_upload_to_banks_that_come_before_or_after) {
  const pinned<int> source;
  const bank earlier(in.first);
  const probe::graph both(*on, [&] {
    EXPECT_CUDA(upload(in.common, source.get(), *on));
    inside(earlier, [&] { record_look(); });
  });
  const bank later(in.first);
  const probe::graph looking_later(*on, [&] { inside(later, [&] { record_look(); }); });
  for (source[0] = 1; source[0] <= 2; ++source[0]) {
    EXPECT_EQ(run(both).common[0], source[0]);
    EXPECT_EQ(run(looking_later).common[0], source[0]);
    EXPECT_EQ(see(bank(in.first), in).common[0], source[0]);
  }
}

TEST_P(graphs, are_right_when_another_binary_launches_them) {
  const pinned<int> source;
  const bank own(in.first, in.second);
  built_graph built;
  EXPECT_CUDA(cudaGraphDestroy(built.source));
  EXPECT_CUDA(cudaStreamBeginCapture(*on, cudaStreamCaptureModeGlobal));
  inside(own, [&] {
    EXPECT_CUDA(upload(in.second, source.get(), *on));
    record_look();
  });
  EXPECT_CUDA(cudaStreamEndCapture(*on, &built.source));
  put(own, in.first, 1);
  put(in.common, 2);
  source[0] = 3;
  probe::call_driver("cuGraphLaunch", built.instantiate(), cudaStream_t{*on});
  on->wait();
  EXPECT_EQ(to->first[0] * 100 + to->common[0] * 10 + to->second[0], 123);
  EXPECT_EQ(see(own, in).second[0], 3);
}

TEST_F(exposed_loads, get_each_upload_that_their_bank_has_no_value_for) {
  const stream on;
  const pinned<sight> out;
  std::list<built_graph> recorded;
  // cbank does not see this launch, so the load must have had the bytes already.
  const auto unseen_look_in = [&](const bank& entered) {
    built_graph& built = recorded.emplace_back();
    EXPECT_CUDA(cudaGraphDestroy(built.source));
    EXPECT_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    inside(entered, [&] { EXPECT_CUDA(launch_look(plain, out.get(), on)); });
    EXPECT_CUDA(cudaStreamEndCapture(on, &built.source));
    return [&, executable = built.instantiate()] {
      probe::call_driver("cuGraphLaunch", executable, cudaStream_t{on});
      return on.wait(), out[0].first;
    };
  };
  const bank writer(plain.first);
  const bank early(plain.first);
  const bank late(plain.first);
  const auto writer_sees = unseen_look_in(writer);
  const auto early_sees = unseen_look_in(early);
  put(early, plain.first, 1, 0);
  for (const int value : {2, 3}) put(writer, plain.first, value, 0);
  EXPECT_EQ(writer_sees(), (words{3, 0, 0, 0}));
  EXPECT_EQ(early_sees(), (words{1, 0, 0, 0}));

  // To other bytes, and again after a return to the first.
  put(writer, plain.first, 4, 1);
  EXPECT_EQ(early_sees(), (words{1, 4, 0, 0}));
  put(writer, plain.first, 5, 0);
  put(writer, plain.first, 6, 1);
  EXPECT_EQ(early_sees(), (words{1, 6, 0, 0}));

  const auto late_sees = unseen_look_in(late);
  put(writer, plain.first, 7, 0);
  EXPECT_EQ(late_sees(), (words{7, 6, 0, 0}));
  EXPECT_EQ(early_sees(), (words{1, 6, 0, 0}));
  EXPECT_EQ(writer_sees(), (words{7, 6, 0, 0}));
}

TEST_F(exposed_loads, stay_with_the_bank_whose_graph_has_written_them) {
  const stream on;
  const pinned<sight> out;
  const pinned<int> source;
  const bank outer(plain.second);
  const bank inner(plain.first);
  const auto record = [&](bool uploads) {
    const bank::scope in(inner);
    return std::make_unique<probe::graph>(on, [&] {
      if (uploads) {
        EXPECT_CUDA(upload(plain.first, source.get(), on));
      }
      EXPECT_CUDA(launch_look(plain, out.get(), on));
    });
  };
  // The first graph takes the bank's own load, so that the second needs another.
  const auto reading = record(false);
  source[0] = 5;
  inside(outer, [&] { record(true)->launch(on); });
  EXPECT_CUDA(cudaDeviceSynchronize());
  // Banks that end give back the loads that nobody needs.
  for (int round = 0; round < 2; ++round) {
    const std::array others{bank(plain.first), bank(plain.first), bank(plain.first)};
    for (const bank& other : others) put(other, plain.first, 9);
  }
  EXPECT_EQ(see(inner, plain).first[0], 5);
  put(inner, plain.first, 6);
  EXPECT_EQ(see(inner, plain).first[0], 6);
}

TEST_P(graphs, that_cannot_give_each_kernel_its_value_are_refused) {
  const pinned<int> source;
  const bank own(in.first);
  const bank other(in.first);
  built_graph built;
  for (const bank* next : {&own, &other}) {
    const bank::scope scope(*next);
    EXPECT_CUDA(cudaGraphAddKernelNode(&built.node, built.source, nullptr, 0, &looking));
  }
  EXPECT_CUDA(cudaGraphAddMemcpyNodeToSymbol(&built.node, built.source, nullptr, 0, in.common,
                                             source.get(), sizeof(int), 0, cudaMemcpyHostToDevice));
  cudaGraphExec_t made = nullptr;
  EXPECT_TRUE(
      fails_with(cudaGraphInstantiate(&made, built.source, 0),
                 GetParam() ? "two banks that take turns" : "::common, which its bank shares"));
}
