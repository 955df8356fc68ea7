// Addresses that code keeps, passes to kernels, or stores.

#include "device/module.hpp"
#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;

namespace {

using addresses = fixture;

void write_through(int* address, int value) {
  EXPECT_CUDA(cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice));
  EXPECT_CUDA(cudaDeviceSynchronize());
}

int read_through(const int* address) {
  int value = 0;
  EXPECT_CUDA(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

void store_link(const unit& in, const int* target) {
  EXPECT_CUDA(cudaMemcpyToSymbol(in.link, static_cast<const void*>(&target), sizeof target));
  EXPECT_CUDA(cudaDeviceSynchronize());
}

}  // namespace

TEST_F(addresses, follow_the_caller_wherever_they_were_taken) {
  for (const bool is_taken_early : {true, false}) {
    SetUp();
    int* kept = is_taken_early ? address_of(plain.first) : nullptr;
    const bank taker(plain.first);
    const bank other(plain.first);
    if (!is_taken_early) kept = inside(taker, [&] { return address_of(plain.first); });
    write_through(kept + 1, 1);
    inside(taker, [&] { write_through(kept + 1, 2); });
    inside(other, [&] { write_through(kept + 1, 3); });
    EXPECT_EQ(see(plain).first[1], 1);
    EXPECT_EQ(see(taker, plain).first[1], 2);
    EXPECT_EQ(see(other, plain).first[1], 3);
    EXPECT_EQ(inside(other, [&] { return read_through(kept + 1); }), 3);
    EXPECT_EQ(inside(other, [&] { return see(plain, nullptr, kept + 1).pointed; }), 3);
    const unit& elsewhere = unit_of<kind::hiding>();
    EXPECT_EQ(see(elsewhere, nullptr, kept + 1).pointed, 1) << "from a kernel of another module";
    EXPECT_EQ(see(taker, plain).first[1], 2);
  }
}

TEST_F(addresses, take_memsets_and_copies_between_variables) {
  const bank own(plain.first, plain.second);
  int* const from = address_of(plain.first);
  put(plain.second, 9);
  {
    const bank::scope in(own);
    EXPECT_CUDA(cudaMemsetAsync(from, 1, sizeof(words), nullptr));
    for (const void* to : {plain.second, plain.common})
      EXPECT_CUDA(cudaMemcpyToSymbol(to, from, sizeof(int), 0, cudaMemcpyDeviceToDevice));
    EXPECT_EQ(see(plain).second[0], 0x01010101);
  }
  EXPECT_EQ(see(plain).second[0], 9);
  EXPECT_EQ(see(plain).common[0], 0x01010101);
}

TEST_F(addresses, of_a_bank_keep_what_cbank_does_not_see_written) {
  const bank own(plain.first);
  const bank::scope in(own);
  const probe::pinned<int> source;
  const std::array<probe::stream, 2> streams;
  source[0] = 6;
  probe::call_driver("cuMemcpyAsync", address_of(plain.first), source.get(), sizeof(int),
                     cudaStream_t{streams[0]});
  streams[0].wait();
  const probe::pinned<sight> out(2);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_CUDA(upload(plain.second, source.get(), streams[i]));
    EXPECT_CUDA(launch_look(plain, &out[i], streams[i], nullptr, 500));
  }
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(out[0].first[0] + out[1].first[0], 12);
  EXPECT_EQ(see(bank(plain.first), plain).first[0], 6);
}

TEST_F(addresses, of_a_shared_constant_reach_every_bank) {
  const bank early(plain.first);
  int* const kept = inside(early, [&] { return address_of(plain.common); });
  const bank late(plain.first);
  write_through(kept, 12);
  EXPECT_EQ(see(early, plain).common[0] + see(late, plain).common[0], 24);
  const probe::pinned<int> unseen;
  unseen[0] = 13;
  probe::call_driver("cuMemcpyAsync", kept, unseen.get(), sizeof(int), cudaStream_t{nullptr});
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(see(early, plain).common[0] + see(late, plain).common[0], 26);
}

TEST_F(addresses, in_an_initialiser_lead_to_the_owners_value) {
  const unit& pointing = unit_of<kind::pointing>();
  put(pointing.first, 1);
  for (const bool is_link_named : {false, true}) {
    const bank own = is_link_named ? bank(pointing.first, pointing.link) : bank(pointing.first);
    put(own, pointing.first, 7);
    EXPECT_EQ(see(own, pointing).linked, 7);
    EXPECT_EQ(see(pointing).linked, 1);
  }
}

TEST_F(addresses, that_are_uploaded_lead_to_the_owners_value) {
  enum class stored { before_any_bank, outside, in_a_bank };
  for (const stored when : {stored::before_any_bank, stored::outside, stored::in_a_bank}) {
    SetUp();
    const auto store = [&] { store_link(plain, address_of(plain.first)); };
    if (when == stored::before_any_bank) store();
    const bank storer(plain.first);
    const bank other(plain.first);
    if (when == stored::outside) store();
    if (when == stored::in_a_bank) inside(storer, store);
    put(plain.first, 1);
    put(storer, plain.first, 2);
    put(other, plain.first, 3);
    EXPECT_EQ(see(plain).linked, 1);
    EXPECT_EQ(see(other, plain).linked, 3);
    EXPECT_EQ(see(storer, plain).linked, 2);
  }
}

TEST_F(addresses, that_each_bank_stores_for_itself_stay_apart) {
  const std::array banks{bank(plain.first, plain.link), bank(plain.first, plain.link)};
  for (int i = 0; i < 2; ++i) {
    const bank::scope in(banks[i]);
    store_link(plain, address_of(plain.first));
    put(plain.first, 10 + i);
  }
  EXPECT_EQ(see(banks[0], plain).linked, 10);
  EXPECT_EQ(see(banks[1], plain).linked, 11);
  EXPECT_EQ(inside(banks[0], [&] { return see(bank(plain.first, plain.link), plain).linked; }), 10);
}

TEST_F(addresses, are_not_written_past_their_variable) {
  const bank own(plain.first);
  const bank::scope in(own);
  const words four{};
  EXPECT_TRUE(
      fails_with(cudaMemcpy(address_of(plain.first) + 1, &four, sizeof four, cudaMemcpyDefault),
                 "in cudaMemcpy, 16 bytes at offset 4 do not fit in its 16"));
}
