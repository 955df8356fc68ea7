// Banks that name a constant with a copy in a module that the program has loaded itself.

#include "device/module.hpp"
#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;

namespace {

constexpr const char* symbol = "_ZN7subject4toneE";

template <class Handle>
class attached : public fixture {
 protected:
  void SetUp() override {
    fixture::SetUp();
    module.emplace(probe::variable(symbol, sizeof tone) + probe::peek(symbol));
  }

  int in_module() const { return module->template read<int>(symbol); }

  void launch_peek(int* out, cudaStream_t on) const {
    CUfunction function = nullptr;
    if constexpr (std::is_same_v<Handle, CUlibrary>) {
      CUkernel kernel = nullptr;
      probe::call_driver("cuLibraryGetKernel", &kernel, Handle{*module}, "peek");
      probe::call_driver("cuKernelGetFunction", &function, kernel);
    } else {
      probe::call_driver("cuModuleGetFunction", &function, Handle{*module}, "peek");
    }
    void* arguments[] = {static_cast<void*>(&out)};
    EXPECT_EQ(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, on, arguments, nullptr), CUDA_SUCCESS);
  }

  std::optional<probe::loaded<Handle>> module;
};

using handles = testing::Types<CUlibrary, CUmodule>;
TYPED_TEST_SUITE(attached, handles);

}  // namespace

TYPED_TEST(attached, kernels_read_the_bank_that_launches_them) {
  constexpr int each = 200;
  const auto link = cbank::attach(tone, *this->module);
  cbank::set(tone, 1);
  const probe::pinned<int> out(2 * each + 1);
  this->launch_peek(&out[2 * each], nullptr);
  const bank first_to_name(tone);
  this->launch_peek(&out[2 * each], nullptr);
  {
    const auto work = [&](int id) {
      const probe::stream on;
      const bank own(tone);
      const bank::scope in(own);
      for (int i = id; i < 2 * each; i += 2) {
        cbank::set(tone, 100 + i, on);
        this->launch_peek(&out[i], on);
      }
    };
    const std::jthread even(work, 0);
    const std::jthread odd(work, 1);
  }
  this->launch_peek(&out[2 * each], nullptr);
  EXPECT_CUDA(cudaDeviceSynchronize());
  for (int i = 0; i < 2 * each; ++i) ASSERT_EQ(out[i], 100 + i);
  EXPECT_EQ(out[2 * each], 1);
}

TYPED_TEST(attached, copies_follow_the_scope_where_cbank_sees_no_launch) {
  cbank::set(tone, 1);
  const bank own(tone);
  inside(own, [] { cbank::set(tone, 2); });
  const auto link = cbank::attach(tone, *this->module);
  EXPECT_EQ(this->in_module(), 1);
  {
    const bank::scope in(own);
    EXPECT_EQ(this->in_module(), 2);
    cbank::set(tone, 3);
    EXPECT_EQ(this->in_module() * 10 + look().tone, 33);
  }
  EXPECT_EQ(this->in_module(), 1);
}

TYPED_TEST(attached, copies_of_a_shared_constant_get_a_set_from_any_scope) {
  const bank own(first().gain);
  const bank::scope in(own);
  const auto link = cbank::attach(tone, *this->module);
  cbank::set(tone, 6);
  EXPECT_EQ(look().tone + this->in_module(), 12);
}
