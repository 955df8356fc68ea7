// Built with the released headers. It makes every call that they can make.

#include <string>
#include <vector>

#include "program.hpp"
#include "support/refusal.hpp"

using namespace app;

namespace {

/// Gives `formula` the result `2 * scale + 220`.
template <class Where>
void write_and_read(Where where) {
  const int extras[] = {100, 200};
  cbank::release(offsets, where);
  cbank::reserve(offsets, 8, where);
  cbank::batch(where)
      .set(chosen, cbank::deep_copy(item{cbank::ref_to(shines, 1), extras, 2}, where))
      .set(offsets, {10, 0})
      .commit();
  cbank::set(cbank::slice(offsets, 1, 1), {20}, where);
  cbank::set(scale, 7, where);
  std::vector<int> read;
  cbank::get(offsets, read, where);
  EXPECT_EQ(read, (std::vector<int>{10, 20}));
  EXPECT_EQ(cbank::get(scale, where), 7);
}

}  // namespace

TEST(released, headers_share_host_values_with_todays) {
  write_and_read(cbank::host);
  EXPECT_EQ(formula(), 234);
  EXPECT_EQ(current_host_result(), 234);
  set_scale_with_current_headers(8, cbank::host);
  EXPECT_EQ(formula(), 236);
}

TEST(released, handles_find_the_same_constants) {
  const cbank::handle found = cbank::find("app::scale");
  EXPECT_EQ(found, cbank::handle_of(scale));
  EXPECT_STREQ(found.name(), "app::scale");
  EXPECT_EQ(found.size(), sizeof scale);
  EXPECT_EQ(found.copies(), CBANK_HAS_CUDA ? 2U : 0U);
  EXPECT_EQ(cbank::list().size(), 5U);
  cbank::set(größe, 6, cbank::host);
  EXPECT_EQ(current_size(), 6);
}

TEST(released, errors_keep_their_codes) {
  int other[2] = {};
  EXPECT_REFUSED(cbank::slice(shines, 1, 2), out_of_range, "app::shines");
  EXPECT_REFUSED(cbank::ref_to(shines, 2), out_of_range, "app::shines");
  EXPECT_REFUSED(item{}.shine = cbank::ref_to(other, 0), not_enrolled, "cbank::ref_to");
  EXPECT_REFUSED(cbank::find("scale"), unknown_name, "scale");
  EXPECT_TRUE(std::string(cbank::last_error()).starts_with("cbank::find"));
}

#if CBANK_HAS_CUDA

#include "support/gpu.hpp"

TEST(released_on_gpu, headers_share_device_values_with_todays) {
  if (!has_gpu()) GTEST_SKIP();
  cbank::preload();
  cbank::lease held(nullptr, scale, offsets);
  write_and_read(nullptr);
  held.release();
  EXPECT_EQ(released_kernel_result(), 234);
  EXPECT_EQ(current_kernel_result(), 234);
  set_scale_with_current_headers(8, nullptr);
  EXPECT_EQ(released_kernel_result(), 236);

  int value = 9;
  EXPECT_EQ(cbank::copy_to(scale, &value, sizeof value), cudaSuccess);
  EXPECT_EQ(current_kernel_result(), 238);
  EXPECT_EQ(cbank::copy_from(&value, offsets, sizeof value), cudaSuccess);
  EXPECT_EQ(value, 10);
  EXPECT_EQ(cudaMemcpy(&value, cbank::address(scale), sizeof value, cudaMemcpyDefault),
            cudaSuccess);
  EXPECT_EQ(value, 9);
  EXPECT_EQ(cbank::copy_to(value, &value, sizeof value), cudaErrorInvalidSymbol);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidSymbol) << "a plain variable goes to CUDA";
}

#endif
