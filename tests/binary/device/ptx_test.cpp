// The grammar of PTX, and what its instructions do with variables.
#include "binary/device/ptx/reader.hpp"

#include <gtest/gtest.h>

#include "binary/bytes.hpp"

namespace cbank::binary {
namespace {

image read(const std::string& text) {
  return read_ptx(".version 8.0\n.target sm_90a, debug\n" + text);
}

/// What a kernel with this body does with the first variable.
use use_of(const std::string& declarations, const std::string& body) {
  const image code = read(declarations + ".entry k() {" + body + "}");
  const bool used = !code.kernels.empty() && code.kernels[0].uses[0].variable == 0;
  return used ? code.kernels[0].uses[0] : use{};
}

TEST(ptx, lays_out_every_form_of_declaration) {
  const image code = read(R"(
    .const .u8 a, b[3];
    .const .v4 .f32 c = {0f00000000, 0f80000000, 0, 0};
    .const .align 8 .s16 d[][2] = {{0, 0x0}, {0, 0}, {0, 0}};
    .extern .const .b8 e[];
    .global .attribute(.managed) .align 4 .u32 f;)");
  EXPECT_EQ(architecture_name(code), "compute_90a");
  std::vector<byte_extent> places;
  for (const variable& variable : code.variables) {
    if (variable.in_bank()) places.push_back({variable.offset, variable.size});
  }
  EXPECT_EQ(places, (std::vector<byte_extent>{{0, 1}, {1, 3}, {16, 16}, {32, 12}}));
  EXPECT_EQ(code.bank_bytes, 44U);
  EXPECT_TRUE(code.variables[2].initialised);
  EXPECT_FALSE(code.variables[3].initialised);
  EXPECT_TRUE(code.relocatable);
  EXPECT_TRUE(code.variables[5].managed);
}

TEST(ptx, a_name_counts_only_as_an_operand) {
  EXPECT_EQ(
      use_of(".const .u32 hi;", "madc.hi.u32 %r1, %r2, %r3, %r4; // ld.const.u32 %r, [hi]; }\n")
          .read,
      certainty::no);
}

TEST(ptx, fixed_reads_give_byte_ranges) {
  const use seen = use_of(".const .b8 t[64];", R"(
    .loc 1 2 3
    start: @!%p1 ld.const.v2.u32 {%r1, %r2}, [t+8];
    mov.u64 %rd1, t; cvta.const.u64 %rd2, %rd1; add.s64 %rd3, %rd2, 48; ld.u16 %rs1, [%rd3+-2];)");
  EXPECT_EQ(seen.read, certainty::definite);
  EXPECT_FALSE(seen.indexed);
  EXPECT_EQ(seen.fixed, (std::vector<byte_extent>{{8, 8}, {46, 2}}));
}

TEST(ptx, an_address_that_escapes_is_a_possible_use) {
  const use seen = use_of(".global .u32 g;", "mov.u64 %rd1, g; st.global.u64 [%rd2], %rd1;");
  EXPECT_EQ(seen.read, certainty::possible);
  EXPECT_EQ(seen.written, certainty::possible);
}

TEST(ptx, a_choice_of_two_addresses_loses_both) {
  EXPECT_EQ(use_of(".global .u32 g, h;", "selp.b64 %rd1, g, h, %p1; st.u32 [%rd1], 1;").written,
            certainty::possible);
}

TEST(ptx, calls_are_followed_and_indirect_ones_are_doubted) {
  const std::string module =
      ".const .u32 c; .func f() { ld.const.u32 %r1, [c]; call f; } .global .u64 p = f;";
  EXPECT_EQ(use_of(module, "call.uni f, ();").read, certainty::definite);
  EXPECT_EQ(use_of(module, "proto: .callprototype _ (); call %rd1, (), proto;").read,
            certainty::possible);
  EXPECT_EQ(use_of(module, "ret;").read, certainty::no);
}

TEST(ptx, directives_need_no_line_of_their_own) {
  const image code = read_ptx(
      ".version 8.7 .target sm_90, debug .address_size 64 .const .u32 x; .file 1 \"/a\" \"b.cu\", "
      "1, 2"
      "\n#line 3 \"{.cu\"\n.entry k() { .loc 1 7 2 ld.const.u32 %r1, [x]; }");
  ASSERT_EQ(code.kernels.size(), 1U);
  EXPECT_EQ(code.kernels[0].uses[0].where, (source_line{"/a/b.cu", 7}));
}

TEST(ptx, an_alias_leads_to_its_function) {
  const std::string module =
      ".const .u32 c; .func f() { ld.const.u32 %r1, [c]; } .func g(); .alias g, f;";
  EXPECT_EQ(use_of(module, "call.uni g, ();").read, certainty::definite);
}

TEST(ptx, a_block_hides_the_names_that_it_declares) {
  const std::string module = ".const .u32 t1;";
  EXPECT_EQ(use_of(module, "{ .reg.b32 a, t1; st.u32 [%rd1], t1; }").read, certainty::no);
  EXPECT_EQ(use_of(module, "{ .reg .b32 t<2>; st.u32 [%rd1], t1; }").read, certainty::no);
  EXPECT_EQ(use_of(module, "bra t1; t1: ret;").read, certainty::no);
  EXPECT_EQ(use_of(module, "{ .reg .b32 t1; } ld.const.u32 %r1, [t1];").read, certainty::definite);
}

TEST(ptx, a_function_has_constants_of_its_own) {
  const image code =
      read(".const .u8 x; .entry k() { .const .u32 x[2] = {1, 2}; ld.const.u32 %r1, [x+4]; }");
  EXPECT_EQ(code.bank_bytes, 12U);
  ASSERT_EQ(code.kernels.at(0).uses.size(), 1U);
  EXPECT_EQ(code.kernels[0].uses[0].variable, 1U);
}

TEST(ptx, an_address_is_followed_into_a_call_unless_the_callee_hides_it) {
  const auto use_with = [](const std::string& body) {
    return use_of(".const .u32 c[4]; .func f(.param .b64 p) {" + body + "}",
                  "{ .param .b64 a; mov.u64 %rd1, c; st.param.b64 [a], %rd1; call f, (a); }");
  };
  EXPECT_EQ(use_with("ld.param.u64 %rd1, [p]; ld.u32 %r1, [%rd1+8];").fixed,
            (std::vector<byte_extent>{{8, 4}}));
  EXPECT_EQ(use_with("mov.u64 %rd1, p; ld.local.u64 %rd2, [%rd1];").read, certainty::possible);
  EXPECT_EQ(
      use_with("{ .param .b64 q; ld.param.u64 %rd1, [p]; st.param.b64 [q], %rd1; call f, (q); }")
          .read,
      certainty::possible);
  // A function that serves arrays of any length is no overrun.
  EXPECT_TRUE(use_with("ld.param.u64 %rd1, [p]; @%p1 ld.u32 %r1, [%rd1+16];").faults.empty());
  EXPECT_EQ(use_with("ld.param.u64 %rd1, [p]; ld.u32 %r1, [%rd1+16];").faults.at(0).kind,
            fault_kind::out_of_bounds);
}

TEST(ptx, a_table_of_pointers_leads_only_to_the_constants_in_it) {
  const image code = read(
      ".const .u32 in, out; .const .u64 table = in; .entry k() { ld.const.u64 %rd1, [table]; }");
  EXPECT_FALSE(code.kernels.at(0).may_read_any);
  ASSERT_EQ(code.kernels[0].uses.size(), 2U);
  EXPECT_EQ(code.kernels[0].uses[0].variable, 0U);
  EXPECT_EQ(code.kernels[0].uses[0].read, certainty::possible);
}

TEST(ptx, every_cut_is_refused_or_read_as_a_shorter_module) {
  const std::string whole =
      ".const .u32 c[2] = {1, 2};.entry k(.param .u64 p) { ld.const.u32 %r1, [c]; }";
  const std::size_t between = whole.find(".entry");
  for (std::size_t length = 1; length < whole.size(); ++length) {
    if (length == between) continue;
    EXPECT_THROW(read(whole.substr(0, length)), input_error) << length;
  }
  EXPECT_EQ(read(whole.substr(0, between)).bank_bytes, 8U);
}

TEST(ptx, the_quick_test_tells_declarations_from_instructions) {
  EXPECT_FALSE(may_declare_variables("ld.global.u32 %r1, [%rd1];", scope::all_variables));
  EXPECT_TRUE(
      may_declare_variables("st.global.u32 [g], 1; }\n.global .u32 g;", scope::all_variables));
  EXPECT_FALSE(may_declare_variables(".global .u32 g;", scope::constants));
}

}  // namespace
}  // namespace cbank::binary
