#include "device/rig.hpp"
#include "support/random_graph.hpp"

using namespace probe;

namespace {

void fetch(void* out, const void* from, std::size_t bytes) {
  EXPECT_CUDA(cudaMemcpy(out, from, bytes, cudaMemcpyDeviceToHost));
}

/// A root that points to one value.
cbank::owned_value<holder> holder_of(float value, cudaStream_t on) {
  return cbank::deep_copy(holder{&value}, on);
}

float value_behind(const holder& root) {
  float value = 0;
  fetch(&value, root.value, sizeof value);
  return value;
}

/// Would overwrite any block that was freed too early.
void churn(cudaStream_t on) {
  std::vector<cbank::owned<holder>> copies;
  copies.reserve(1100);
  for (int i = 0; i < 1100; ++i) copies.push_back(holder_of(-1, on));
  EXPECT_CUDA(cudaStreamSynchronize(on));
}

}  // namespace

TEST(deep_copy, of_a_random_graph_equals_its_source) {
  const stream on;
  for (int seed = 0; seed < scaled(50, 1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const random_graph source(static_cast<unsigned>(seed));
    const auto copy = cbank::deep_copy(source.roots(), on);
    on.wait();
    graph_comparison comparison(fetch);
    for (std::size_t i = 0; i < copy.size(); ++i)
      comparison.expect_equal(source.roots()[i], copy[i]);
  }
}

TEST(deep_copy, keeps_device_pointers_and_copies_pinned_memory) {
  void* device = nullptr;
  EXPECT_CUDA(cudaMalloc(&device, 4));
  const pinned<float> host;
  const holder roots[] = {{static_cast<float*>(device)}, {host.get()}};
  const auto copy = cbank::deep_copy(roots);
  EXPECT_EQ(copy[0].value, device);
  EXPECT_NE(copy[1].value, host.get());
  cbank::set(holders, roots);
  EXPECT_EQ(cbank::get(holders[1]).value, host.get()) << "a kernel can read pinned memory";
  EXPECT_CUDA(cudaFree(device));
}

TEST(deep_copy, is_needed_for_host_addresses) {
  const float on_host = 1;
  cbank::set(holders, {{nullptr}, {nullptr}});
  cbank::set(params.steps, 1);
  EXPECT_REFUSED(cbank::set(holders[0], {&on_host}), bad_pointer,
                 "cbank::set(probe::holders): holder::value holds a host address");
  EXPECT_REFUSED(cbank::batch().set(params.steps, 2).set(holders, {{nullptr}, {&on_host}}).commit(),
                 bad_pointer, "holder::value");
  EXPECT_EQ(cbank::get(holders[1]).value, nullptr);
  EXPECT_EQ(cbank::get(params.steps), 1);
}

TEST(deep_copy, lives_while_a_constant_points_into_it) {
  const stream on;
  cbank::set(holders[0], holder_of(1, on), on);
  cbank::set(holders[1], holder_of(2, on), on);
  churn(on);
  cbank::set(holders[0], cbank::get(holders[1], on), on);
  cbank::set(holders[1], holder_of(3, on), on);
  churn(on);
  EXPECT_EQ(value_behind(cbank::get(holders[0], on)), 2);
  EXPECT_EQ(value_behind(cbank::get(holders[1], on)), 3);
}

TEST(deep_copy, lives_whichever_call_stores_its_pointer) {
  const stream on;
  const pinned<holder> locked;
  cbank::set(boxes, std::vector<holder>(3), on);
  cbank::batch later(on);
  later.set(holders[0], holder_of(1, on));
  cbank::set(holders[1].value, holder_of(2, on)[0].value, on);
  cbank::set(pointer, holder_of(3, on)[0].value, on);
  EXPECT_CUDA(cbank::copy_to(boxes, holder_of(4, on).data(), 8, 0, cudaMemcpyDefault, on));
  {
    const auto copy = holder_of(5, on);
    locked[0] = copy;
    EXPECT_CUDA(cbank::copy_to(boxes, locked.get(), 8, 8, cudaMemcpyDefault, on));
  }
  churn(on);
  later.commit();
  churn(on);
  std::vector<holder> entries;
  cbank::get(boxes, entries, on);
  EXPECT_EQ(value_behind(cbank::get(holders[0], on)), 1);
  EXPECT_EQ(value_behind(cbank::get(holders[1], on)), 2);
  EXPECT_EQ(value_behind({cbank::get(pointer, on)}), 3);
  EXPECT_EQ(value_behind(entries[0]), 4);
  EXPECT_EQ(value_behind(entries[1]), 5);
}

TEST(deep_copy, survives_its_pointer_being_copied_again_unseen) {
  const stream on;
  const pinned<holder> between;
  cbank::set(holders[0], holder_of(1, on), on);
  const holder same = cbank::get(holders[0], on);
  for (const std::size_t half : {0U, 4U}) {
    const char* const bytes = reinterpret_cast<const char*>(&same) + half;
    EXPECT_CUDA(cbank::copy_to(holders, bytes, 4, half, cudaMemcpyDefault, on));
  }
  {
    const gate busy(on);
    EXPECT_CUDA(cbank::copy_from(between.get(), holders, 8, 0, cudaMemcpyDefault, on));
    EXPECT_CUDA(cbank::copy_to(holders, between.get(), 8, 0, cudaMemcpyDefault, on));
  }
  churn(on);
  EXPECT_EQ(value_behind(cbank::get(holders[0], on)), 1);
}

TEST(deep_copy, stays_after_the_graph_that_set_it_is_gone) {
  const stream on;
  cbank::set(holders[0], holder_of(1, on), on);
  {
    const auto second = holder_of(2, on);
    const graph unused(on, [&] { cbank::set(holders[0], second, on); });
    churn(on);
    EXPECT_EQ(value_behind(cbank::get(holders[0], on)), 1);
    graph(on, [&] { cbank::set(holders[0], second, on); }).launch(on);
  }
  churn(on);
  churn(on);
  EXPECT_EQ(value_behind(cbank::get(holders[0], on)), 2);
}

TEST(deep_copy, in_a_long_chain_is_freed_without_recursion) {
  const stream on;
  {
    cbank::owned_value<node> list;
    const node* top = nullptr;
    for (int i = 0; i < 100'000; ++i) {
      const node fresh{static_cast<float>(i), top, nullptr, 0, nullptr, 0};
      list = cbank::deep_copy(node{0, &fresh, nullptr, 0, nullptr, 0}, on);
      top = list[0].next;
    }
    on.wait();
    node second{};
    fetch(&second, top, sizeof second);
    fetch(&second, second.next, sizeof second);
    EXPECT_EQ(second.weight, 99'998);
  }
  cbank::set(transition, {1}, on);
  cbank::release(transition, on);  // Collects what finished uploads kept.
  EXPECT_CUDA(cudaDeviceSynchronize());
}

TEST(deep_copy, from_before_a_reset_is_refused) {
  const auto stale = holder_of(77, nullptr);
  const holder copied = stale;
  cbank::batch later;
  later.set(holders[0], stale);
  EXPECT_CUDA(cudaDeviceReset());
  std::vector<cbank::owned_value<holder>> fresh(1100);  // CUDA gives the old addresses out again.
  for (auto& copy : fresh) copy = holder_of(5, nullptr);
  constexpr const char* cause = "went with a device reset";
  EXPECT_REFUSED(cbank::set(holders[0], stale), bad_pointer, cause);
  EXPECT_REFUSED(cbank::set(holders[0], copied), bad_pointer, cause);
  EXPECT_REFUSED(cbank::set(pointer, stale[0].value), bad_pointer, cause);
  EXPECT_REFUSED(cbank::deep_copy(stale[0]), bad_pointer, cause);
  EXPECT_REFUSED(later.commit(), bad_pointer, cause);
  EXPECT_EQ(cbank::copy_to(holders, stale.data(), 8), cudaErrorInvalidValue);
  EXPECT_EQ(cbank::get(holders[0]).value, nullptr);
  for (const auto& copy : fresh) cbank::set(holders[0], copy);
  EXPECT_CUDA(cudaDeviceSynchronize());
}

TEST(deep_copy, lives_while_a_graph_can_bring_it_back) {
  const stream on;
  auto first = holder_of(1, on);
  cbank::preload();
  const graph recorded(on, [&] {
    EXPECT_REFUSED(holder_of(0, on), capture, "cbank::deep_copy");
    cbank::set(holders[0], first, on);
  });
  first = holder_of(2, on);
  cbank::set(holders[0], first, on);
  churn(on);
  recorded.launch(on);
  EXPECT_EQ(value_behind(cbank::get(holders[0], on)), 1);
}

TEST(deep_copy, keeps_an_earlier_copy_that_it_points_into) {
  const stream on;
  const auto second = cbank::deep_copy(holder_of(5, on)[0], on);
  churn(on);
  EXPECT_EQ(value_behind(second), 5);
}

TEST(deep_copy, on_one_stream_is_ready_for_a_set_on_another) {
  const stream slow;
  const stream fast;
  cbank::set(holders[0], holder_of(0, slow), slow);
  {
    const gate busy(slow);
    cbank::set(holders[0], holder_of(6, slow), fast);
    EXPECT_EQ(cudaStreamQuery(fast), cudaErrorNotReady);
  }
  EXPECT_EQ(value_behind(cbank::get(holders[0], fast)), 6);
}

TEST(deep_copy, may_outlive_its_context) {
  const auto stale = holder_of(1, nullptr);
  cbank::set(holders[0], stale);
  EXPECT_CUDA(cudaDeviceReset());
  cbank::set(holders[0], holder_of(2, nullptr));
  EXPECT_EQ(value_behind(cbank::get(holders[0])), 2);
}

TEST(refs, into_a_table_are_checked_against_the_device) {
  cbank::release(transition, cbank::host);
  cbank::set(transition, {1, 2, 3});
  const CBANK_REF(transition) last = cbank::ref_to(transition, 2);
  EXPECT_EQ(last.index(), 2U);
  EXPECT_REFUSED(cbank::ref_to(transition, 3), out_of_range, "index 3 is outside its 3 doubles");
}

TEST(deep_copy, that_an_ended_graph_has_set_stays_while_the_constant_points_to_it) {
  const stream on;
  const auto set_in_a_graph = [&](std::size_t index, float value, bool is_launched) {
    const auto copy = cbank::deep_copy(holder{&value}, on);
    const graph recorded(on, [&] { cbank::set(holders[index], copy, on); });
    if (is_launched) recorded.launch(on);
    on.wait();
  };
  set_in_a_graph(0, 41, true);
  for (int i = 0; i < 300; ++i) set_in_a_graph(i % 2 == 0 ? 0 : 1, 5, i % 2 != 0);
  float behind = 0;
  EXPECT_CUDA(
      cudaMemcpy(&behind, cbank::get(holders[0], on).value, sizeof behind, cudaMemcpyDefault));
  EXPECT_EQ(behind, 41);
}
