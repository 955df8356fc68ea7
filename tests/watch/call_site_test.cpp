// Stack frames and call sites, in this very program.
#include <thread>

#include "story.hpp"
#include "watch/inject/watcher.hpp"
#include "watch/process/symbolizer.hpp"

namespace cbank::watch {
namespace {

TEST(stack_slot, another_thread_sees_a_frame_end_once_it_is_reused) {
  std::optional<stack_slot> slot;
  bool returned = true;
  const auto ask_elsewhere = [&] {
    std::jthread([&] { returned = slot && slot->returned(); }).join();
  };
  const std::function<void()> owner = [&] {
    const int local = 0;
    slot = stack_slot::at(reinterpret_cast<std::uintptr_t>(&local));
    ask_elsewhere();
  };
  // Through a volatile pointer, so that it has a frame of its own.
  const std::function<void()>* volatile opaque = &owner;
  (*opaque)();
  EXPECT_FALSE(returned);
#ifdef __x86_64__
  const std::function<void()> later = ask_elsewhere;
  opaque = &later;
  (*opaque)();
  EXPECT_TRUE(returned);
#else
  GTEST_SKIP() << "only x86-64 keeps a return address at a known place in the frame";
#endif
}

[[gnu::noinline]] id site_below(call_sites& sites, std::size_t bytes, bool other_line) {
  void* room = __builtin_alloca(bytes);
  asm volatile("" : : "r"(room) : "memory");
  id site = sites.here();
  if (other_line) site = sites.here();
  asm volatile("" : : "r"(room) : "memory");
  return site;
}

TEST(call_site, is_recognised_again_even_through_a_frame_that_varies) {
  const emitter drop = [](const event&) {};
  binaries mapped;
  call_sites sites(drop, mapped);
  // Volatile, so that the loop is not unrolled into several calls.
  const volatile std::size_t turns = 8;
  std::vector<id> seen(turns);
  for (std::size_t turn = 0; turn < turns; ++turn)
    seen[turn] = site_below(sites, turn < 4 ? 16 : 64 * turn, turn % 2 == 1);
  EXPECT_EQ(seen, (std::vector<id>{1, 2, 1, 2, 1, 2, 1, 2}));
}

TEST(call_site, has_the_file_and_line_of_the_call) {
  events::call_site stack;
  const emitter keep = [&](const event& next) { stack = std::get<events::call_site>(next); };
  binaries mapped;
  call_sites sites(keep, mapped);
  const auto [key, line] = std::pair(sites.here(), std::uint64_t{__LINE__});
  EXPECT_EQ(key, 1U);
  // In a real run the first frame is in the injected library, which is passed over.
  stack.frames.erase(stack.frames.begin());
  symbolizer().resolve(stack);
  ASSERT_EQ(stack.frames.size(), 2U);
  EXPECT_TRUE(stack.frames[0].file.ends_with("call_site_test.cpp")) << stack.frames[0].file;
  EXPECT_EQ(stack.frames[0].line, line);
}

constexpr std::uint64_t inner_line = __LINE__ + 1;
[[gnu::always_inline]] inline id inner_site(call_sites& sites) { return sites.here(); }
[[gnu::always_inline]] inline id outer_site(call_sites& sites) { return inner_site(sites); }

TEST(call_site, has_a_frame_for_each_inlined_call_innermost_first) {
  events::call_site stack;
  const emitter keep = [&](const event& next) { stack = std::get<events::call_site>(next); };
  binaries mapped;
  call_sites sites(keep, mapped);
  EXPECT_EQ(outer_site(sites), 1U);
  stack.frames.erase(stack.frames.begin());
  symbolizer().resolve(stack);
  ASSERT_EQ(stack.frames.size(), 2U);
  EXPECT_EQ(stack.frames[0].function, "inner_site");
  EXPECT_EQ(stack.frames[0].line, inner_line);
  EXPECT_EQ(stack.frames[1].function, "outer_site");
  EXPECT_EQ(stack.frames[1].line, inner_line + 1);
}

}  // namespace
}  // namespace cbank::watch
