#include <array>
#include <atomic>
#include <optional>
#include <thread>

#include "device/module.hpp"

using namespace probe;

// No .cu file declares these.
CBANK_CONSTANT(int, jit_level, 7);
CBANK_CONSTANT(int, jit_reloaded);
CBANK_CONSTANT(int, jit_lost);

namespace {

constexpr const char* params_symbol = "_ZN5probe6paramsE";
constexpr const char* table_symbol = "_ZN5probe10transitionE";

std::string params_line() { return variable(params_symbol, sizeof(settings)); }

std::string table_lines(std::size_t entry_size) {
  return variable(table_symbol, 16) + variable("_ZN5probe22transition_cbank_entryE", entry_size);
}

template <class Handle>
class attaching : public testing::Test {};
using module_kinds = testing::Types<CUlibrary, CUmodule>;
TYPED_TEST_SUITE(attaching, module_kinds, );

}  // namespace

TYPED_TEST(attaching, fills_at_once_and_reaches_until_it_ends) {
  const stream on;
  const loaded<TypeParam> module(params_line());
  const auto steps = [&] { return module.template read<settings>(params_symbol, on).steps; };
  const stream busy;
  cbank::set(params, {0.5F, 11}, busy);
  cbank::attachment link = cbank::attach(params, module);
  EXPECT_EQ(steps(), 11);
  EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies() + 1);

  cbank::set(params.steps, 12, on);
  EXPECT_EQ(steps(), 12);
  cbank::batch(on).set(weights[0], 1).set(params.steps, 13).commit();
  EXPECT_EQ(steps(), 13);
  {
    const cbank::lease held(on, params);
    cbank::set(params.steps, 14, on);
  }
  EXPECT_EQ(steps(), 14);
  EXPECT_EQ(seen(on).params.steps, 14);

  cbank::attachment moved = std::move(link);
  moved.release();
  EXPECT_FALSE(moved);
  cbank::set(params.steps, 15, on);
  EXPECT_EQ(steps(), 14);
  EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies());
}

TYPED_TEST(attaching, gives_a_module_the_initialiser) {
  const loaded<TypeParam> module(variable("_ZN5probe7gravityE", 12) +
                                 variable("jit_level", 4, "1"));
  const auto from_a_file = cbank::attach(gravity, module);
  const auto from_the_host = cbank::attach(cbank::find("jit_level"), module);
  using three = std::array<float, 3>;
  EXPECT_EQ(module.template read<three>("_ZN5probe7gravityE")[2], seen(nullptr).gravity[2]);
  EXPECT_EQ(module.template read<int>("jit_level"), 7);
}

TYPED_TEST(attaching, keeps_the_value_between_modules) {
  int value = 0;
  for (int round = 1; round <= 3; ++round) {
    const loaded<TypeParam> module(variable("jit_reloaded", 4));
    const auto link = cbank::attach(jit_reloaded, module);
    if (round > 1) {
      EXPECT_EQ(module.template read<int>("jit_reloaded"), value);
    }
    cbank::set(jit_reloaded, value = 10 * round);
  }
  EXPECT_EQ(cbank::get(jit_reloaded), 30);
  cbank::set(jit_reloaded, 40);
  const loaded<TypeParam> last(variable("other_name", 4));
  const auto link = cbank::attach(jit_reloaded, last, "other_name");
  EXPECT_EQ(last.template read<int>("other_name"), 40);
}

TYPED_TEST(attaching, follows_a_table_as_it_grows) {
  struct descriptor {
    const double* storage;
    std::size_t length;
  };
  const loaded<TypeParam> module(table_lines(sizeof(double)));
  cbank::release(transition);
  cbank::set(transition, {1, 2});
  const auto link = cbank::attach(transition, module);
  EXPECT_EQ(module.template read<descriptor>(table_symbol).length, 2U);
  cbank::set(transition, std::vector<double>(5000, 1));
  EXPECT_EQ(module.template read<descriptor>(table_symbol).length, 5000U);
  EXPECT_EQ(module.template read<descriptor>(table_symbol).storage, seen(nullptr).storage);
}

TYPED_TEST(attaching, refuses_what_does_not_fit_and_writes_nothing) {
  const loaded<TypeParam> module(variable(params_symbol, 12, "0, 0, 0, 0, 9") + table_lines(4) +
                                 variable("plain", 16) + variable("right", sizeof(settings)));
  const auto attach = [&](const auto& name, const char* symbol = nullptr) {
    return cbank::attach(name, module, symbol);
  };
  cbank::set(params.steps, 1);
  EXPECT_REFUSED(attach(params), layout_mismatch,
                 "cbank::attach(probe::params): it has 8 bytes, but 12 in the module");
  EXPECT_REFUSED(attach(transition), layout_mismatch, "an entry has 8 bytes, but 4");
  EXPECT_REFUSED(attach(transition, "plain"), layout_mismatch, "is no CBANK_TABLE");
  EXPECT_REFUSED(attach(holders, table_symbol), layout_mismatch, "variable is a table");
  EXPECT_REFUSED(attach(weights), unknown_name, "the module has no variable probe::weights");
  EXPECT_REFUSED(attach(weights, "scale<float>"), invalid_argument, "nvrtcGetLoweredName");
  EXPECT_REFUSED(attach(params.steps), invalid_argument, "not a part of one");
  EXPECT_REFUSED(cbank::attach(params, TypeParam{}).release(), invalid_argument, "null pointer");
  const auto once = attach(params, "right");
  EXPECT_REFUSED(attach(params, "right"), invalid_argument, "attached already");
  cbank::set(params.steps, 2);
  EXPECT_EQ(module.template read<settings>(params_symbol).steps, 9);
}

TYPED_TEST(attaching, notices_a_module_that_was_unloaded) {
  const loaded<TypeParam> staying(variable("jit_lost", 4));
  std::optional<loaded<TypeParam>> going(std::in_place, variable("jit_lost", 4));
  cbank::attachment forgotten = cbank::attach(jit_lost, *going);
  const auto link = cbank::attach(jit_lost, staying);
  cbank::set(jit_lost, 1);
  EXPECT_CUDA(cudaDeviceSynchronize());
  going.reset();
  const loaded<TypeParam> at_the_same_address(variable("jit_lost", 4, "5"));
  EXPECT_REFUSED(cbank::set(jit_lost, 2), not_enrolled,
                 "jit_lost): an attached module has been unloaded");
  EXPECT_EQ(staying.template read<int>("jit_lost"), 1);
  EXPECT_EQ(at_the_same_address.template read<int>("jit_lost"), 5);
  forgotten.release();
  cbank::set(jit_lost, 3);
  EXPECT_EQ(staying.template read<int>("jit_lost"), 3);
}

TYPED_TEST(attaching, comes_before_a_graph_that_writes) {
  const stream on;
  const loaded<TypeParam> early(params_line());
  const loaded<TypeParam> late(params_line());
  const auto link = cbank::attach(params, early);
  {
    const graph recorded(on, [&] { cbank::set(params.steps, 21, on); });
    EXPECT_REFUSED(cbank::attach(params, late).release(), capture, "a graph writes it");
    recorded.launch(on);
    EXPECT_EQ(early.template read<settings>(params_symbol, on).steps, 21);
  }
  const auto afterwards = cbank::attach(params, late);
  EXPECT_EQ(late.template read<settings>(params_symbol, on).steps, 21);
}

TYPED_TEST(attaching, misses_no_write_of_another_thread) {
  std::atomic<int> last{0};
  std::atomic<bool> done{false};
  cbank::set(params.steps, 0);
  EXPECT_CUDA(cudaDeviceSynchronize());
  std::thread writer([&] {
    const stream on;
    for (int value = 1; !done; ++value) {
      cbank::set(params.steps, value, on);
      on.wait();
      last = value;
    }
  });
  for (int round = 0; round < 30; ++round) {
    const loaded<TypeParam> module(params_line());
    const auto link = cbank::attach(params, module);
    const int arrived = last;
    EXPECT_GE(module.template read<settings>(params_symbol).steps, arrived);
  }
  done = true;
  writer.join();
}

TYPED_TEST(attaching, refuses_a_variable_that_another_constant_has) {
  const loaded<TypeParam> module(variable("x", sizeof(int)));
  cbank::attachment link = cbank::attach(jit_level, module, "x");
  cbank::set(jit_level, 1);
  EXPECT_REFUSED(cbank::attach(jit_reloaded, module, "x").release(), overlap,
                 "a copy of another constant, jit_level");
  EXPECT_EQ(module.template read<int>("x"), 1);
  cbank::set(jit_level, 7);
}
