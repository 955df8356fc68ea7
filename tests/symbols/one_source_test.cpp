// Each site is a header's path, the compiled file's, and a line.

#include "symbols/one_source.hpp"

#include <gtest/gtest.h>

using cbank::symbols::declaration_site;
using cbank::symbols::nearness;

namespace {

declaration_site at(const char* header, const char* unit, unsigned line = 2) {
  return {header, unit, line, false, false};
}

struct pair_of_sites {
  declaration_site first;
  declaration_site second;
  nearness apart = nearness::one_binary;
};

void expect_all(bool are_one, std::initializer_list<pair_of_sites> all) {
  for (const auto& [first, second, apart] : all) {
    EXPECT_EQ(have_one_source(first, second, apart), are_one) << first.file << ", " << second.file;
    EXPECT_EQ(have_one_source(second, first, apart), are_one) << second.file << ", " << first.file;
  }
}

constexpr nearness two = nearness::two_binaries;

}  // namespace

TEST(one_header, is_known_by_any_of_its_paths) {
  expect_all(
      true,
      {
          {at("c.cuh", "a.cu"), at("./c.cuh", "b.cu")},
          {at("/p/lib/c.cuh", "/p/lib/a.cu"), at("/p/app/../lib//c.cuh", "/p/app/b.cu")},
          {at("/p/lib/c.cuh", "/p/lib/a.cu"), at("../lib/c.cuh", "b.cu")},
          {at("c.cuh", "a.cu"), at("../lib/c.cuh", "b.cu")},
          {at("c.cuh", "a.cu"), at("/p/lib/c.cuh", "b.cu")},
          {at("../../lib/c.cuh", "../../lib/a.cu"), at("../lib/c.cuh", "../lib/b.cu")},
          {at("./lib/c.cuh", "./lib/a.cu"), at("/p/lib/c.cuh", "/p/lib/b.cu")},
          {at("/src/lib/c.cuh", "/src/lib/a.cu"), at("/home/p/lib/c.cuh", "/home/p/lib/b.cu")},
          {at("/p/c.cuh", "/p/a.cu", 2), at("/p/c.cuh", "/p/b.cu", 9), two},
      });
}

TEST(one_header, is_known_once_it_is_installed) {
  expect_all(
      true,
      {
          {at("/p/include/c.cuh", "/p/src/a.cu"), at("/opt/x/include/c.cuh", "/q/b.cu")},
          {at("/p/src/c.cuh", "/p/src/a.cu"), at("/p/prefix/include/lib/c.cuh", "/p/app/b.cu")},
          {at("src/c.cuh", "src/a.cu"), at("/usr/include/lib/c.cuh", "b.cu"), two},
          {at("/p/include/c.cuh", "/p/a.cu"), at("/usr/include/c.cuh", "/usr/src/app/b.cu"), two},
          {at("/p/include/lib/c.cuh", "/p/a.cu"), at("/u/include/lib/c.cuh", "/u/app/b.cu")},
          {at("/p/include/c.cuh", "/p/a.cu", 2), at("/usr/include/lib/c.cuh", "/q/b.cu", 7), two},
          {at("/build/include/c.cuh", "/p/a.cu"), at("/usr/include/c.cuh", "/q/b.cu"), two},
      });
}

TEST(two_headers, of_one_name_are_told_apart) {
  expect_all(
      false,
      {
          {at("blur/c.cuh", "blur/a.cu"), at("sharpen/c.cuh", "sharpen/b.cu")},
          {at("c.cuh", "a.cu"), at("sharpen/c.cuh", "sharpen/b.cu")},
          {at("../blur/c.cuh", "../blur/a.cu"), at("../sharpen/c.cuh", "../sharpen/b.cu"), two},
          {at("/p/blur/src/c.cuh", "/p/blur/src/a.cu"),
           at("/p/sharpen/src/c.cuh", "/p/sharpen/src/b.cu"), two},
          {at("/p/blur/include/c.cuh", "/p/blur/src/a.cu"),
           at("/p/sharpen/include/c.cuh", "/p/sharpen/src/b.cu"), two},
          {at("/p/blur/include/c.cuh", "/p/app/a.cu"),
           at("/p/sharpen/include/c.cuh", "/p/app/b.cu")},
          {at("/p/blur/c.cuh", "/p/app/a.cu"), at("./sharpen/c.cuh", "./app/b.cu")},
          {at("/usr/include/blur/c.cuh", "a.cu"), at("/usr/include/sharpen/c.cuh", "b.cu"), two},
          {at("/p/include/blur/c.cuh", "/p/a.cu"), at("/usr/include/sharpen/c.cuh", "b.cu"), two},
          {at("c.cuh", "a.cu", 2), at("c.cuh", "b.cu", 3), two},
          {at("/p/c.cuh", "/p/a.cu", 2), at("/usr/include/lib/c.cuh", "/p/b.cu", 3)},
          {at("a.cuh", "a.cu"), at("b.cuh", "a.cu")},
          {at("", ""), at("/", "..", 3)},
      });
}

TEST(two_source_files, are_never_one_unless_they_share_an_object) {
  const declaration_site plain{"a.cu", "a.cu", 2, true, false};
  const declaration_site shared{"a.cu", "a.cu", 2, true, true};
  expect_all(false, {{plain, plain}, {shared, shared}});
  expect_all(true, {{shared, shared, nearness::one_stand_in}});
}
