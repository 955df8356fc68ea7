// Modules with variables that kernels write.

#include <cstdlib>

#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;

using state = fixture;

TEST_F(state, that_is_named_starts_as_its_creators_and_goes_its_own_way) {
  const unit& counting = unit_of<kind::counting>();
  put(counting.first, 1);
  EXPECT_EQ(see(counting).total, 1);
  const bank own(counting.first, counting.total);
  put(own, counting.first, 100);
  EXPECT_EQ(see(own, counting).total, 101);
  EXPECT_EQ(see(counting).total, 2);
  const bank inner = inside(own, [&] { return bank(counting.total); });
  EXPECT_EQ(see(own, counting).total, 201);
  EXPECT_EQ(see(inner, counting).total, 102);
  int back = 0;
  EXPECT_CUDA(
      inside(own, [&] { return cudaMemcpyFromSymbol(&back, counting.total, sizeof back); }));
  EXPECT_EQ(back, 201);
}

TEST_F(state, that_is_not_named_stays_one_and_values_still_follow_their_owners) {
  for (const unit* in : {&unit_of<kind::counting>(), &unit_of<kind::hiding>()}) {
    const std::array banks{bank(in->first), bank(in->first)};
    const std::array<probe::stream, 2> streams;
    const probe::pinned<sight> out(20);
    for (int i = 0; i < 20; ++i) {
      const bank::scope scope(banks[i % 2]);
      const int step = i % 2 == 0 ? 1 : 100;
      if (i < 2) {
        EXPECT_CUDA(upload(in->first, &step, streams[i]));
      }
      EXPECT_CUDA(launch_look(*in, &out[i], streams[i % 2], nullptr, 100));
    }
    EXPECT_CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < 20; ++i) EXPECT_EQ(out[i].first[0], i % 2 == 0 ? 1 : 100);
    put(in->first, 0);
    EXPECT_EQ(see(*in).total, 1010);
  }
}

TEST_F(state, that_one_bank_names_and_another_shares_is_swapped) {
  const unit& counting = unit_of<kind::counting>();
  put(counting.first, 1);
  const bank counter(counting.total);
  const bank stepper(counting.first);
  put(stepper, counting.first, 10);
  for (int round = 1; round <= 3; ++round) {
    EXPECT_EQ(see(stepper, counting).total, 10 * round);
    EXPECT_EQ(inside(counter, [&] { return see(stepper, counting).total; }), 10 * round);
  }
  address_of(counting.first);  // From here on, all run on the original.
  EXPECT_EQ(see(counter, counting).total, 31);
  EXPECT_EQ(see(counting).total, 31);
  EXPECT_EQ(see(counter, counting).total, 32);
}

TEST_F(state, makes_launches_take_turns_only_for_other_bytes) {
  const unit& hiding = unit_of<kind::hiding>();
  const std::array banks{bank(hiding.first), bank(hiding.first)};
  const std::array<probe::stream, 2> streams;
  const probe::pinned<int> flags(2);
  const probe::pinned<sight> out;
  for (const bank& next : banks) put(next, hiding.first, 5);
  see(banks[0], hiding);
  probe::launch_gate(flags.get(), streams[0]);
  EXPECT_CUDA(inside(banks[0], [&] { return launch_look(hiding, out.get(), streams[0]); }));
  {
    const bank::scope in(banks[1]);
    EXPECT_CUDA(launch_look(hiding, out.get(), streams[1]));
    streams[1].wait();
  }
  std::atomic_ref<int>(flags[0]).store(1);
  streams[0].wait();
  EXPECT_EQ(flags[1], 0) << "the second launch waited for the first";
}

TEST_F(state, is_given_as_the_reason_for_turns_on_request) {
  const auto said_for = [](const unit& in) {
    setenv("CBANK_VERBOSE", "1", 1);
    testing::internal::CaptureStderr();
    const bank own(in.first);
    unsetenv("CBANK_VERBOSE");
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(said_for(plain), "");
  EXPECT_EQ(
      said_for(unit_of<kind::counting>()),
      "cbank: the kernels that can read counting::first take turns on one load, because their "
      "module has the __device__ variable counting::total, which is not named\n");
  EXPECT_NE(said_for(unit_of<kind::hiding>()).find("static variable hiding::count()::hidden"),
            std::string::npos);
}
