// How symbols are spelt, and whose they are.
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

TEST(short_name, keeps_only_the_qualified_name) {
  for (const auto& [symbol, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"plain", "plain"},
           {"_ZN3sim4stepIfLi4EEEvPT_", "sim::step"},
           {"_ZN12_GLOBAL__N_14gridIiE3runEv", "grid::run"},
           {"_ZNK3vecIfEclEi", "vec::operator()"},
           {"_ZNKR3vecixEi", "vec::operator[]"},
           {"_ZN3vecltERKS_", "vec::operator<"},
           {"_ZlsIiEvR3logT_", "operator<<"},
           {"_ZN3ptrptEv", "ptr::operator->"},
           {"_ZNK3veccvjEv", "vec::operator unsigned int"},
           {"_ZN3vecD1Ev", "vec::~vec"},
           {"_Z9operatorsv", "operators"},
           {"_ZZNK3sim3runEiENKUlfE_clEf", "sim::run::lambda"},
           {"_Z5applyIZ4mainEUlfE_EvT_", "apply"},
           {"_Z4nameB5cxx11v.cold", "name"},
           {"_Z1fILi3EENSt9enable_ifIXltT_Li4EEvE4typeEv", "f"},
           {"_Z1fILi3EENSt9enable_ifIXgeT_Li4EEvE4typeEv", "f"},
           {"_Z1fILi3EENSt9enable_ifIXgtT_Li4EEvE4typeEv", "f"},
           {"_Z1fIiEDTplfp_fp_ET_", "f"},
           {"_Z9constantsIiEPKcv", "constants"}}) {
    EXPECT_EQ(short_name(symbol), name) << demangle(symbol);
  }
}

TEST(short_name, reads_the_front_of_a_symbol_too_long_to_demangle) {
  EXPECT_EQ(short_name("_ZN12_GLOBAL__N_13sim4gemmI" + std::string(5000, 'i') + "EEvv"),
            "sim::gemm");
  EXPECT_EQ(short_name("_Z4gemm4tile" + std::string(5000, 'i')), "gemm");
  EXPECT_EQ(short_name(std::string(5000, 'x')).size(), 100U);
}

TEST(is_toolkit_variable, spares_a_programs_own_namespace_of_that_name) {
  for (const char* symbol : {"_ZN4cuda4gainE", "_ZN4cuda6detail5tableE", "_ZN6thrust5forceE",
                             "_ZN3cub4sideE", "_ZN4cute6kittenE", "_ZN4cuda12_GLOBAL__N_14gainE"}) {
    EXPECT_FALSE(is_toolkit_variable(symbol)) << symbol;
  }
  for (const char* symbol : {"_ZN4cuda3__44wideE", "_ZN6thrust23THRUST_300001_SM_750_NS3seqE",
                             "_ZN6thrust12placeholders2_1E", "_ZN4cute1_E", "_ZN4cute7productE"}) {
    EXPECT_TRUE(is_toolkit_variable(symbol)) << symbol;
  }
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

TEST(variable_symbol, mangles_identifiers_and_nothing_else) {
  EXPECT_EQ(variable_symbol("gain"), "gain");
  EXPECT_EQ(variable_symbol("::gain"), "gain");
  EXPECT_EQ(variable_symbol("sim::v1::params"), "_ZN3sim2v16paramsE");
  EXPECT_EQ(variable_symbol("_ZN3sim6paramsE"), "_ZN3sim6paramsE");
  for (const char* name : {"", "sim::", "a:b", "scale<float>", "(anonymous namespace)::x"}) {
    EXPECT_EQ(variable_symbol(name), "") << name;
  }
}

}  // namespace
}  // namespace cbank::symbols
