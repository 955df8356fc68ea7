// How long a deep copy on the host lives. Under the address sanitizer, one that dies early is a
// failure even where its bytes survive.

#include <malloc.h>

#include <gtest/gtest.h>

#include <cbank/cbank.hpp>

#include <vector>

using cbank::host;

namespace held {

struct link {
  int weight;
  const link* next;
};
CBANK_POINTERS(link, next);

#pragma pack(push, 1)
struct packed {
  char kind;
  const int* value;
};
#pragma pack(pop)
CBANK_POINTERS(packed, value);

/// Its pointer is not declared, so a deep copy takes it as bytes.
struct opaque {
  const link* hidden;
  const int* value;
};
CBANK_POINTERS(opaque, value);

struct blob {
  const char* bytes;
  int count;
};
CBANK_POINTERS(blob, (bytes, count));

CBANK_CONSTANT(link[2], links);
CBANK_CONSTANT(const link*, first);
CBANK_CONSTANT(packed[3], squeezed);
CBANK_CONSTANT(blob, large);
CBANK_TABLE(link, entries);

}  // namespace held

using namespace held;

namespace {

cbank::owned_value<held::link> leading_to(int weight) {
  const held::link second{weight, nullptr};
  return cbank::deep_copy(held::link{0, &second}, host);
}

/// Would take the place of any block that was freed too early.
std::vector<cbank::owned_value<held::link>> churn() {
  std::vector<cbank::owned_value<held::link>> copies(100);
  for (auto& copy : copies) copy = leading_to(-1);
  return copies;
}

std::size_t heap_in_use() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

}  // namespace

TEST(host_holds, last_from_a_batchs_set_to_its_commit) {
  cbank::batch writes(host);
  writes.set(links[0], leading_to(42));
  const auto before = churn();
  writes.commit();
  const auto after = churn();
  EXPECT_EQ(cbank::value(links)[0].next->weight, 42);
}

TEST(host_holds, follow_members_and_pointer_constants) {
  cbank::set(links[1].next, leading_to(1)[0].next, host);
  cbank::set(first, leading_to(2)[0].next, host);
  cbank::set(links[1].weight, 9, host);
  const auto others = churn();
  EXPECT_EQ(cbank::value(links)[1].next->weight, 1);
  EXPECT_EQ(cbank::value(first)->weight, 2);
}

TEST(host_holds, follow_undeclared_pointers_of_a_deep_copy) {
  const auto outer = cbank::deep_copy(opaque{leading_to(3)[0].next, nullptr}, host);
  const auto others = churn();
  EXPECT_EQ(outer[0].hidden->weight, 3);
}

TEST(host_holds, are_kept_for_each_entry_of_a_table) {
  constexpr std::size_t count = 20'000;
  cbank::set(entries, std::vector<held::link>(count), host);
  for (std::size_t i = 0; i < count; ++i) {
    cbank::set(cbank::slice(entries, i, 1), leading_to(static_cast<int>(i)), host);
  }
  const auto table = cbank::value(entries);
  const std::vector<held::link> reversed(std::make_reverse_iterator(table.end()),
                                         std::make_reverse_iterator(table.begin()));
  cbank::set(entries, reversed, host);
  const auto others = churn();
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_EQ(table[count - 1 - i].next->weight, static_cast<int>(i));
  }
  cbank::release(entries, host);
}

TEST(host_holds, follow_declared_pointers_in_packed_structs) {
#if defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "the undefined-behaviour sanitizer stops at the misaligned member";
#endif
  const int value = 4;
  cbank::set(squeezed[0], cbank::deep_copy(packed{'a', &value}, host), host);
  const auto others = churn();
  EXPECT_EQ(*cbank::value(squeezed)[0].value, 4);
}

TEST(host_holds, end_when_the_pointer_is_overwritten) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer holds on to freed memory";
#endif
  const std::vector<char> bytes(1 << 20);
  const std::size_t before = heap_in_use();
  cbank::set(large, cbank::deep_copy(blob{bytes.data(), 1 << 20}, host), host);
  cbank::set(large.count, 1, host);
  EXPECT_GT(heap_in_use(), before + bytes.size());
  cbank::set(large.bytes, nullptr, host);
  EXPECT_LT(heap_in_use(), before + bytes.size() / 2);
}

TEST(host_holds, free_a_long_chain_without_recursion) {
  cbank::owned_value<opaque> chain;
  const int value = 5;
  const int* previous = nullptr;
  for (int i = 0; i < 200'000; ++i) {
    chain = cbank::deep_copy(opaque{reinterpret_cast<const held::link*>(previous), &value}, host);
    previous = chain[0].value;
  }
  EXPECT_EQ(*reinterpret_cast<const int*>(chain[0].hidden), 5);
}
