// After a reset, CUDA may give the address of a deep copy to any later allocation.

#include "device/rig.hpp"
#include "simulated/machine.hpp"

using namespace probe;

namespace {

/// `stale_` was made on device 0, which is then reset. Device 1 lives on.
class a_reused_address : public testing::Test {
 protected:
  static constexpr const char* went = "went with a device reset";
  static constexpr float one = 1;

  void SetUp() override {
    for (const int device : {1, 0}) {
      EXPECT_CUDA(cudaSetDevice(device));
      EXPECT_CUDA(cudaDeviceReset());
      cbank::preload();
    }
    stale_ = cbank::deep_copy(holder{&one});
    bare_ = stale_;
  }
  void TearDown() override { EXPECT_CUDA(cudaSetDevice(0)); }

  /// Returns the size of the allocation that will get the address.
  std::size_t reset_and_go_to(int device, bool pinned) const {
    const std::size_t size = simulated::locked()->find(bare_.value)->size;
    simulated::locked()->reset_and_reuse(bare_.value, pinned);
    EXPECT_CUDA(cudaSetDevice(device));
    return size;
  }

  void let_cbank_take_it(int device, bool pinned) {
    reset_and_go_to(device, pinned);
    const stream on;
    for (int i = 0; i < 2000 && simulated::locked()->find(bare_.value) == nullptr; ++i)
      fresh_.push_back(cbank::deep_copy(holder{&one}, on));
    ASSERT_NE(simulated::locked()->find(bare_.value), nullptr);
    EXPECT_CUDA(cudaSetDevice(0));
  }

  cbank::owned_value<holder> stale_;
  holder bare_{};
  std::vector<cbank::owned_value<holder>> fresh_;
};

}  // namespace

TEST_F(a_reused_address, is_refused_in_memory_that_cbank_keeps_to_itself) {
  for (const int device : {0, 1}) {
    for (const bool pinned : {false, true}) {
      SCOPED_TRACE(testing::Message() << "device " << device << ", pinned " << pinned);
      SetUp();
      let_cbank_take_it(device, pinned);
      EXPECT_REFUSED(cbank::set(holders[0], bare_), bad_pointer, went);
      EXPECT_REFUSED(cbank::deep_copy(bare_), bad_pointer, went);
      EXPECT_EQ(cbank::get(holders[0]).value, nullptr);
    }
  }
}

TEST_F(a_reused_address, is_taken_in_the_programs_memory_unless_it_comes_from_its_old_owner) {
  for (const int device : {0, 1}) {
    for (const bool pinned : {false, true}) {
      SCOPED_TRACE(testing::Message() << "device " << device << ", pinned " << pinned);
      SetUp();
      const std::size_t size = reset_and_go_to(device, pinned);
      void* mine = nullptr;
      EXPECT_CUDA(pinned ? cudaMallocHost(&mine, size) : cudaMalloc(&mine, size));
      ASSERT_NE(simulated::locked()->find(bare_.value), nullptr);
      EXPECT_REFUSED(cbank::set(holders[0], stale_), bad_pointer, went);
      EXPECT_NO_THROW(cbank::set(holders[0], bare_));
      EXPECT_EQ(cbank::get(holders[0]).value, bare_.value);
      EXPECT_NO_THROW(fresh_.push_back(cbank::deep_copy(bare_)));
    }
  }
}
