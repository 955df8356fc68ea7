// A launch reads its owner's last upload. For bytes that its owner has no value for, it reads the
// latest upload of anyone.

#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;

using rule = fixture;

TEST_F(rule, gives_a_bank_without_a_value_the_latest_upload) {
  const bank uploading(plain.first);
  const bank skipping(plain.first);
  put(uploading, plain.first, 7);
  EXPECT_EQ(see(skipping, plain).first[0], 7);
  put(plain.first, 8);
  EXPECT_EQ(see(skipping, plain).first[0], 8);
  EXPECT_EQ(see(uploading, plain).first[0], 7);
}

TEST_F(rule, goes_by_bytes_so_that_a_late_init_arrives) {
  const bank own(plain.first);
  put(plain.first, 10, 0);
  put(own, plain.first, 7, 1);
  EXPECT_EQ(see(own, plain).first, (words{10, 7, 0, 0}));
  put(plain.first, 11, 0);
  put(plain.first, 12, 1);
  EXPECT_EQ(see(own, plain).first, (words{11, 7, 0, 0}));
  EXPECT_EQ(see(plain).first, (words{11, 12, 0, 0}));
}

TEST_F(rule, gives_a_librarys_workers_the_upload_of_their_caller) {
  const bank own(plain.first);
  const bank::scope in(own);
  put(plain.first, 7);
  EXPECT_EQ(on_new_thread([&] { return see(plain).first[0]; }), 7);
}

TEST_F(rule, starts_a_bank_with_what_was_uploaded_even_if_that_is_zero) {
  put(plain.first, 0, 0);
  const bank own(plain.first);
  put(plain.first, 5, 0);
  put(plain.first, 6, 1);
  EXPECT_EQ(see(own, plain).first, (words{0, 6, 0, 0}));
}

TEST_F(rule, starts_a_bank_and_the_code_outside_with_an_initialiser) {
  const bank own(first().gain);
  const bank other(first().gain);
  put(other, first().gain, 0x100);
  EXPECT_EQ(look(own).gain, 1);
  EXPECT_EQ(look().gain, 1);
}

TEST_F(rule, keeps_a_set_in_its_bank_and_passes_a_copy_on) {
  const bank own(tone);
  const bank other(tone);
  inside(own, [] { cbank::set(tone, 4); });
  EXPECT_EQ(look(other).tone + look().tone + look(bank(tone)).tone, 0);
  EXPECT_EQ(inside(own, [] { return look(bank(tone)).tone; }), 4);
  const int value = 5;
  EXPECT_CUDA(inside(own, [&] { return cbank::copy_to_sync(tone, &value, sizeof value); }));
  EXPECT_EQ(look(other).tone, 5);
  cbank::set(tone, 6);
  EXPECT_EQ(look(other).tone * 10 + look(own).tone, 65);
}

TEST_F(rule, names_a_headers_copies_in_the_other_files) {
  const bank own(first().gain);
  const bank other(first().gain);
  put(own, second().gain, 10);
  put(other, second().gain, 20);
  EXPECT_EQ(look(own, second()).gain, 10);
  EXPECT_EQ(look(second()).gain, 1);
  EXPECT_EQ(look(own, first()).gain, 1) << "each file still has a copy of its own";
}

TEST_F(rule, lets_nested_scopes_hold_together) {
  const bank outer(plain.first, first().gain);
  const bank inner(plain.second);
  put(plain.first, 1);
  put(plain.second, 2);
  {
    const bank::scope in_outer(outer);
    put(plain.first, 10);
    put(first().gain, 30);
    const bank::scope in_inner(inner);
    put(plain.second, 20);
    EXPECT_EQ(see(plain).first[0] + see(plain).second[0] + look().gain, 60);
    put(plain.first, 11);
  }
  EXPECT_EQ(see(outer, plain).first[0] + see(outer, plain).second[0], 13);
  EXPECT_EQ(see(inner, plain).first[0] + see(inner, plain).second[0], 21);
}

TEST_F(rule, gives_each_launch_the_value_of_its_time_on_any_stream) {
  constexpr int rounds = 40;
  const std::array<probe::stream, 8> streams;
  const probe::pinned<sight> out(rounds);
  const probe::pinned<int> sources(rounds);
  const bank own(plain.first);
  for (const bool is_in_bank : {true, false}) {
    std::optional<bank::scope> in;
    if (is_in_bank) in.emplace(own);
    for (int i = 0; i < rounds; ++i) {
      const int pageable = sources[i] = 100 + i;
      cudaStream_t on = streams[i % streams.size()];
      EXPECT_CUDA(upload(plain.first, i % 3 == 0 ? &sources[i] : &pageable, on));
      EXPECT_CUDA(launch_look(plain, &out[i], on, nullptr, 200));
    }
    EXPECT_CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < rounds; ++i) EXPECT_EQ(out[i].first[0], 100 + i);
  }
}

TEST_F(rule, gives_a_read_what_a_launch_would_see) {
  const bank own(plain.first);
  put(plain.first, 3, 2);
  put(own, plain.first, 4, 3);
  words back{};
  EXPECT_CUDA(inside(own, [&] { return cudaMemcpyFromSymbol(&back, plain.first, sizeof back); }));
  EXPECT_EQ(back, (words{0, 0, 3, 4}));
}
