#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "host/declared.hpp"
#include "support/refusal.hpp"

using cbank::host;

CBANK_CONSTANT(int, two_types);

TEST(host_values, start_as_their_initialisers) {
  EXPECT_EQ(cbank::value(sim::gravity)[2], -9.8F);
  EXPECT_EQ(cbank::value(sim::limits).second, 4.5F);
  EXPECT_EQ(cbank::value(sim::untouched).dt, 0.25F);
  EXPECT_EQ(cbank::value(sim::external), 41);
}

TEST(host_values, are_shared_by_files_whose_addresses_differ) {
  cbank::set(sim::params, {0.5F, 7}, host);
  EXPECT_EQ(elsewhere::dt(), 0.5F);
  cbank::set(sim::params.dt, 2, host);
  EXPECT_EQ(elsewhere::dt(), 2.0F);
  EXPECT_EQ(cbank::get(sim::params, host).steps, 7);
  EXPECT_NE(elsewhere::address_of_params(), &sim::params);
}

TEST(host_values, can_be_set_by_a_static_initialiser) {
  EXPECT_EQ(elsewhere::early_value_before_main(), 2);
  EXPECT_EQ(cbank::value(sim::early), 2);
}

TEST(host_values, in_an_anonymous_namespace_are_private) {
  cbank::set(own, 6, host);
  EXPECT_EQ(cbank::value(own), 6);
  EXPECT_EQ(elsewhere::own_value(), 5);
  EXPECT_REFUSED(cbank::find("(anonymous namespace)::own"), unknown_name, "own");
}

TEST(host_values, take_any_contiguous_range_and_keep_the_tail) {
  cbank::set(sim::weights, std::vector<float>(64, 1), host);
  cbank::set(sim::weights, std::array<float, 4>{2, 2, 2, 2}, host);
  const float three[] = {3, 3, 3};
  cbank::set(sim::weights, three, host);
  cbank::set(cbank::slice(sim::weights, 0, 2), {4, 4}, host);
  cbank::set(sim::weights, std::span(three, 1), host);
  cbank::set(sim::weights, std::vector<float>(), host);
  cbank::set(cbank::slice(sim::weights, 5, 2), std::array{9.0F}, host);
  std::vector<float> seen;
  EXPECT_EQ(cbank::get(cbank::slice(sim::weights, 0, 7), seen, host), 7U);
  EXPECT_EQ(seen, (std::vector<float>{3, 4, 3, 2, 1, 9, 1}));
  EXPECT_EQ(elsewhere::weight(5), 9);
}

TEST(host_values, may_be_rows_strings_and_pointers) {
  cbank::set(sim::grid[1], {4, 5, 6}, host);
  int rows[2][3] = {};
  cbank::get(sim::grid, rows, host);
  EXPECT_EQ(rows[1][2], 6);
  cbank::set(sim::label, "abc", host);
  std::string label;
  cbank::get(cbank::slice(sim::label, 0, 3), label, host);
  EXPECT_EQ(label, "abc");
  const float sample = 1;
  cbank::set(sim::samples, &sample, host);
  EXPECT_EQ(cbank::value(sim::samples), &sample);
  cbank::set(sim::samples, nullptr, host);
  EXPECT_EQ(cbank::value(sim::samples), nullptr);
}

TEST(host_values, may_be_set_from_themselves) {
  cbank::set(cbank::slice(sim::weights, 0, 3), {1, 2, 3}, host);
  cbank::set(cbank::slice(sim::weights, 1, 3), std::span(cbank::value(sim::weights), 3), host);
  EXPECT_EQ(elsewhere::weight(2), 2);
  EXPECT_EQ(elsewhere::weight(3), 3);
}

TEST(host_values, refuse_bad_input_and_write_nothing) {
  cbank::set(sim::weights, std::vector<float>(64, 1), host);
  EXPECT_REFUSED(cbank::set(sim::weights, std::vector<float>(80), host), out_of_range,
                 "cbank::set(sim::weights): 80 floats do not fit in float[64]");
  EXPECT_REFUSED(cbank::set(cbank::slice(sim::weights, 0, 2), {0, 0, 0}, host), out_of_range,
                 "3 floats do not fit in a slice of 2");
  EXPECT_REFUSED(cbank::slice(sim::weights, 60, 8), out_of_range,
                 "(sim::weights): a slice of 8 floats from 60 goes past the end of float[64]");
  EXPECT_REFUSED(cbank::slice(sim::weights, 1, SIZE_MAX), out_of_range, "past the end");
  EXPECT_REFUSED(cbank::slice(sim::grid, 2, 1), out_of_range, "int[2][3]");
  float few[2] = {};
  EXPECT_REFUSED(cbank::get(sim::weights, few, host), out_of_range, "room for 2 of 64 floats");
  EXPECT_REFUSED(cbank::set(few[0], 1, host), not_enrolled, "not part of a CBANK_CONSTANT");
  EXPECT_EQ(elsewhere::weight(0), 1);
}

TEST(host_values, refuse_one_name_with_two_types) {
  EXPECT_REFUSED(cbank::set(two_types, 1, host), type_conflict,
                 "(two_types): this name is declared with two types, int (4 bytes) and double");
  EXPECT_REFUSED(cbank::find("two_types"), type_conflict, "two types");
}

TEST(host_tables, take_the_length_of_each_set) {
  cbank::release(sim::transition, host);
  EXPECT_EQ(cbank::value(sim::transition).size(), 0U);
  cbank::set(sim::transition, {1, 2, 3}, host);
  const double* const storage = cbank::value(sim::transition).data();
  cbank::set(sim::transition, {7, 8}, host);
  EXPECT_EQ(cbank::value(sim::transition).data(), storage);
  EXPECT_EQ(cbank::value(sim::transition).size(), 2U);
  EXPECT_REFUSED(cbank::set(cbank::slice(sim::transition, 2, 1), {0}, host), out_of_range,
                 "double[2], the table's present length");
  cbank::reserve(sim::transition, 1000, host);
  EXPECT_EQ(elsewhere::transition(1), 8);
  EXPECT_EQ(storage[1], 8) << "outgrown storage is kept";
  EXPECT_REFUSED(cbank::reserve(sim::transition, SIZE_MAX / 2, host), out_of_memory, "1 TiB");
}

TEST(host_tables, as_buffers_are_writable) {
  cbank::set(sim::counts, std::vector<int>(3), host);
  cbank::value(sim::counts)[1] += 5;
  std::vector<int> counts;
  cbank::get(sim::counts, counts, host);
  EXPECT_EQ(counts, (std::vector<int>{0, 5, 0}));
}

TEST(host_batch, checks_everything_before_it_writes) {
  cbank::batch(host).set(sim::params.dt, 1).set(sim::transition, {1, 2}).commit();
  cbank::batch wrong(host);
  wrong.set(sim::params.dt, 2).set(cbank::slice(sim::transition, 2, 1), {0});
  EXPECT_REFUSED(wrong.commit(), out_of_range, "cbank::batch(sim::transition)");
  EXPECT_EQ(elsewhere::dt(), 1);
}

TEST(handles, are_equal_in_every_file) {
  const cbank::handle params = cbank::handle_of(sim::params);
  EXPECT_EQ(params, elsewhere::handle_of_params());
  EXPECT_EQ(params, cbank::find("sim::params"));
  EXPECT_EQ(params, cbank::find(std::string("::sim::params")));
  EXPECT_STREQ(params.name(), "sim::params");
  EXPECT_EQ(params.size(), sizeof(sim::settings));
  EXPECT_EQ(params.copies(), 0U);
  EXPECT_REFUSED(cbank::find("params"), unknown_name, "cbank::find(\"params\"): no loaded");
  EXPECT_REFUSED(cbank::handle_of(sim::params.dt), invalid_argument, "whole constant");
  EXPECT_REFUSED(cbank::handle().name(), not_enrolled, "the handle is empty");
}

TEST(handles, are_listed_by_name) {
  std::vector<std::string> names;
  for (const cbank::handle constant : cbank::list()) names.emplace_back(constant.name());
  EXPECT_TRUE(std::ranges::is_sorted(names));
  EXPECT_EQ(std::ranges::count(names, "sim::transition"), 1);
  EXPECT_EQ(std::ranges::count(names, "(anonymous namespace)::own"), 3);
}

TEST(spans, give_a_pointer_its_length) {
  const float source[] = {1, 2, 3};
  const float* const pointer = source;
  cbank::set(sim::weights, std::vector<float>(64, 9), host);
  cbank::set(sim::weights, cbank::span(pointer, 2), host);
  cbank::batch(host).set(cbank::slice(sim::weights, 3, 1), {pointer + 2, 1}).commit();
  float read[4] = {};
  cbank::get(cbank::slice(sim::weights, 0, 4), cbank::span(&read[0], 4), host);
  EXPECT_TRUE(std::ranges::equal(read, std::vector<float>{1, 2, 9, 3}));
  EXPECT_REFUSED(cbank::set(sim::weights, cbank::span(pointer, -1), host), out_of_range,
                 "do not fit in float[64]");
  EXPECT_REFUSED(cbank::set(sim::weights, cbank::span<float>(nullptr, 1), host), invalid_argument,
                 "null pointer");
}

TEST(host_values, of_several_dimensions_take_rows_or_elements) {
  cbank::set(sim::grid, {{1, 2, 3}, {4, 5, 6}}, host);
  cbank::set(sim::grid, std::vector<int>{7, 7, 7, 7}, host);
  EXPECT_EQ(cbank::value(sim::grid)[1][0], 7);
  EXPECT_EQ(cbank::value(sim::grid)[1][1], 5);
  EXPECT_REFUSED(cbank::set(sim::grid, std::vector<int>(7), host), out_of_range, "7 ints");
}

TEST(host_tables, grow_in_few_steps_when_reserved_in_a_loop) {
  cbank::release(sim::counts, host);
  std::set<const int*> storage;
  for (std::size_t frame = 1; frame <= 1000; ++frame) {
    cbank::reserve(sim::counts, frame * 64, host);
    storage.insert(cbank::value(sim::counts).data());
  }
  EXPECT_LE(storage.size(), 20U);
}
