#include "symbols/names.hpp"

#include <gtest/gtest.h>

namespace cbank::symbols {
namespace {

TEST(source_name, is_the_same_for_every_compilers_spelling) {
  for (const char* symbol :
       {"coef", "_ZL4coef", "__nv_static_22__adc13066_4_r_cu__Z1fi_coef",
        "_ZN29_INTERNAL_ef6dc817_4_a_cu_ptr4coefE", "_ZL4coef__static__9f3a"}) {
    EXPECT_EQ(source_name(symbol), "coef") << symbol;
  }
  for (const char* symbol :
       {"_ZN12_GLOBAL__N_14anonE",
        "_ZN29_INTERNAL_ef6dc817_4_a_cu_ptr31_GLOBAL__N__ef6dc817_4_a_cu_ptr4anonE"}) {
    EXPECT_EQ(source_name(symbol), "(anonymous namespace)::anon") << symbol;
  }
}

TEST(source_name, keeps_what_only_looks_generated) {
  EXPECT_EQ(source_name("i"), "i");  // Not `int`.
  EXPECT_EQ(source_name("_ZN13MY_INTERNAL_x1aE"), "MY_INTERNAL_x::a");
  EXPECT_EQ(source_name("__nv_static_99_x"), "__nv_static_99_x");
}

TEST(source_file_in, reads_a_module_id) {
  EXPECT_EQ(source_file_in("__fatbinwrap_28042c00_9_my_sim_cu__Z1zPi"), "my_sim.cu");
  EXPECT_EQ(source_file_in("_deadbeef_"), "");
  EXPECT_EQ(source_file_in("_deadbeef"), "");
}

TEST(is_toolkit_variable, goes_by_the_outermost_namespace) {
  EXPECT_TRUE(is_toolkit_variable("__cr_lgamma_table"));
  EXPECT_TRUE(is_toolkit_variable("_ZN29_INTERNAL_ef6dc817_4_a_cu_ptr4cuda3std3__45__cpo5beginE"));
  EXPECT_FALSE(is_toolkit_variable("_ZN6engine6thrustE"));
  EXPECT_FALSE(is_toolkit_variable("_ZN3sim13cube_verticesE"));
  EXPECT_FALSE(is_toolkit_variable("__constants"));
}

TEST(is_toolkit_variable, knows_the_device_runtime_by_its_file) {
  EXPECT_TRUE(is_toolkit_variable(
      "__nv_static_52__f4510a67_22_cuda_device_runtime_cu_3ecce0c0_2317245_set_kernel32"));
  EXPECT_FALSE(is_toolkit_variable("set_kernel32"));
}

}  // namespace
}  // namespace cbank::symbols
