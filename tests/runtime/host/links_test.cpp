#include <cbank/cbank.hpp>

#include <cstring>
#include <vector>

#include "support/many_functions.hpp"
#include "support/random_graph.hpp"
#include "support/refusal.hpp"

using cbank::host;

namespace scene {

struct material {
  float kd;
};
CBANK_CONSTANT(material[4], materials);
CBANK_CONSTANT(material[4], spare_materials);
CBANK_TABLE(material, palette);

struct sphere {
  CBANK_REF(materials) surface;
  CBANK_REF(palette) paint;
  CBANK_REF(spheres) next;
};
CBANK_CONSTANT(sphere[2], spheres);

struct row {
  const int* cells;
  short width;
};
CBANK_POINTERS(row, (cells, width));

class sheet {
 public:
  sheet(const row* const* rows, std::size_t count) : rows_(rows), count_(count) {}
  const row& at(std::size_t index) const { return *rows_[index]; }

  row margins[2] = {};
  const int* corners[2] = {};

 private:
  CBANK_FRIEND(sheet);
  const row* const* rows_;
  std::size_t count_;
};
CBANK_POINTERS(sheet, (rows_, count_), margins, corners);

struct alignas(128) wide {
  int value;
};
struct mixed {
  const char* letter;
  const wide* aligned;
};
CBANK_POINTERS(mixed, letter, aligned);

CBANK_CONSTANT(node, head);
CBANK_FUNCTIONS(int(int), adders, PLUS_200);

}  // namespace scene

TEST(refs, start_null_and_see_later_sets) {
  static_assert(sizeof(CBANK_REF(scene::materials)) == 4);
  scene::sphere first{};
  EXPECT_FALSE(first.surface);
  EXPECT_EQ(first.surface, nullptr);
  first.surface = cbank::ref_to(scene::materials, 3);
  first.next = cbank::ref_to(scene::spheres, 0);
  cbank::set(scene::spheres[0], first, host);
  cbank::set(scene::materials[3].kd, 0.5F, host);
  EXPECT_EQ(first.surface.index(), 3U);
  EXPECT_EQ(first.next->next->surface->kd, 0.5F);
}

TEST(refs, lead_into_tables) {
  cbank::set(scene::palette, {{1}, {2}}, host);
  const CBANK_REF(scene::palette) paint = cbank::ref_to(scene::palette, 1);
  cbank::set(scene::palette, std::vector<scene::material>(100, {9}), host);
  EXPECT_EQ(paint->kd, 9);
  EXPECT_EQ((*paint).kd, 9);
}

TEST(refs, are_checked_where_they_are_made) {
  EXPECT_REFUSED(cbank::ref_to(scene::materials, 4), out_of_range,
                 "cbank::ref_to(scene::materials): index 4 is outside its 4 scene::materials");
  EXPECT_REFUSED(cbank::ref_to(scene::materials, -1), out_of_range, "index -1");
  cbank::release(scene::palette, host);
  EXPECT_REFUSED(cbank::ref_to(scene::palette, 0), out_of_range, "Set a table before");
  scene::sphere ball{};
  EXPECT_REFUSED(ball.surface = cbank::ref_to(scene::spare_materials, 0), invalid_argument,
                 "CBANK_REF(scene::materials)");
}

TEST(host_deep_copy, of_a_random_graph_equals_its_source) {
  for (unsigned seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const random_graph graph(seed);
    const auto copy = cbank::deep_copy(graph.roots(), host);
    graph_comparison comparison(std::memcpy);
    for (std::size_t i = 0; i < copy.size(); ++i)
      comparison.expect_equal(graph.roots()[i], copy[i]);
  }
}

TEST(host_deep_copy, follows_nested_private_and_arrayed_pointers) {
  int cells[] = {1, 2, 3, 4};
  const scene::row tail{cells + 2, 2};
  const scene::row* const rows[] = {&tail, &tail};
  scene::sheet source(rows, 2);
  source.margins[1] = {cells, 4};
  source.corners[1] = cells + 3;
  const auto copy = cbank::deep_copy(source, host);
  cells[3] = 0;
  EXPECT_EQ(copy[0].at(1).cells[1], 4);
  EXPECT_EQ(&copy[0].at(0), &copy[0].at(1));
  EXPECT_EQ(copy[0].at(0).cells, copy[0].margins[1].cells + 2);
  EXPECT_EQ(copy[0].corners[1], copy[0].margins[1].cells + 3);
  EXPECT_EQ(copy[0].corners[0], nullptr);
}

TEST(host_deep_copy, keeps_alignment) {
  const char letter = 'x';
  const scene::wide aligned{7};
  const auto copy = cbank::deep_copy(scene::mixed{&letter, &aligned}, host);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(copy[0].aligned) % 128, 0U);
  EXPECT_EQ(copy[0].aligned->value, 7);
}

TEST(host_deep_copy, walks_a_list_of_a_million_nodes) {
  std::vector<node> list(1'000'000);
  for (std::size_t i = 1; i < list.size(); ++i) list[i - 1].next = &list[i];
  const auto copy = cbank::deep_copy(list.front(), host);
  std::size_t length = 0;
  for (const node* at = copy.data(); at != nullptr; at = at->next) ++length;
  EXPECT_EQ(length, list.size());
}

TEST(host_deep_copy, walks_overlapping_arrays_once) {
  // Each node owns all that follow it: 20 billion visits if each array were walked whole.
  std::vector<node> all(200'000);
  for (std::size_t i = 1; i < all.size(); ++i) {
    all[i - 1].children = &all[i];
    all[i - 1].child_count = static_cast<unsigned>(all.size() - i);
  }
  const auto copy = cbank::deep_copy(all.front(), host);
  EXPECT_EQ(copy[0].children[1000].children, copy[0].children + 1001);
}

TEST(host_deep_copy, names_the_member_that_is_wrong) {
  const float sample = 0;
  const node negative{0, nullptr, &sample, -2, nullptr, 0};
  const node missing{0, nullptr, nullptr, 3, nullptr, 0};
  EXPECT_REFUSED(cbank::deep_copy(node{0, &negative, nullptr, 0, nullptr, 0}, host), bad_pointer,
                 "node::samples has the negative count -2");
  EXPECT_REFUSED(cbank::deep_copy(missing, host), bad_pointer,
                 "node::samples is null but has the count 3");
  const scene::row* const row = nullptr;
  EXPECT_REFUSED(cbank::deep_copy(scene::sheet(&row, SIZE_MAX / 4), host), bad_pointer,
                 "sheet::rows_ has the count");
}

TEST(host_deep_copy, makes_a_pointer_to_nothing_null) {
  const float sample = 0;
  EXPECT_EQ(cbank::deep_copy(node{0, nullptr, &sample, 0, nullptr, 0}, host)[0].samples, nullptr);
  EXPECT_EQ(cbank::deep_copy(std::vector<node>(), host).size(), 0U);
}

TEST(host_deep_copy, lives_on_in_the_constant) {
  {
    const node second{2, nullptr, nullptr, 0, nullptr, 0};
    cbank::set(scene::head, cbank::deep_copy(node{1, &second, nullptr, 0, nullptr, 0}, host), host);
  }
  const node other{9, nullptr, nullptr, 0, nullptr, 0};
  const auto reuser = cbank::deep_copy(node{9, &other, nullptr, 0, nullptr, 0}, host);
  EXPECT_EQ(cbank::value(scene::head).next->weight, 2);
}

TEST(function_tables, call_host_functions_on_the_host) {
  static_assert(scene::adders.size() == 200);
  for (int i = 0; i < 200; ++i) EXPECT_EQ(cbank::value(scene::adders)[i](5), 1005 + i);
}
