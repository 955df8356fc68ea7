#include "watch/events/channel.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <thread>

namespace cbank::watch {
namespace {

class channel : public testing::Test {
 protected:
  void poll_to_the_end() {
    while (received.empty() || !std::holds_alternative<events::process_end>(received.back())) {
      reader.poll();
    }
  }

  std::vector<event> received;
  channel_reader reader{[this](id, event& next) { received.push_back(next); }};
};

TEST_F(channel, carries_more_than_its_ring_holds_in_order) {
  constexpr id count = 400'000;
  const std::string large(9 << 20, 'x');
  const std::jthread sender([&] {
    channel_writer writer(reader.directory());
    writer.send(events::failure{large});
    for (id i = 1; i <= count; ++i) writer.send(events::thread_end{i});
  });
  poll_to_the_end();
  ASSERT_EQ(received.size(), count + 2);
  EXPECT_TRUE(std::get<events::failure>(received[0]).message == large);
  for (id i = 1; i <= count; ++i) ASSERT_EQ(std::get<events::thread_end>(received[i]).thread, i);
}

TEST_F(channel, loses_nothing_when_the_sender_is_killed) {
  const pid_t child = ::fork();
  if (child == 0) {
    channel_writer writer(reader.directory());
    writer.send(events::failure{"last words"});
    ::raise(SIGKILL);
  }
  ::waitpid(child, nullptr, 0);
  poll_to_the_end();
  ASSERT_EQ(received.size(), 2U);
  EXPECT_EQ(std::get<events::failure>(received[0]).message, "last words");
}

TEST_F(channel, tells_a_live_sender_from_one_that_has_gone) {
  channel_writer writer(reader.directory());
  writer.send(events::process_begin{});
  reader.poll();
  EXPECT_EQ(received.size(), 1U);
  reader.close();
  EXPECT_TRUE(std::get<events::process_end>(received.back()).running);
}

TEST_F(channel, hears_of_a_sender_that_finds_no_directory) {
  std::filesystem::remove(reader.directory());
  EXPECT_THROW(channel_writer{reader.directory()}, std::system_error);
  ASSERT_TRUE(report_loss(reader.directory(), "no room"));
  reader.poll();
  EXPECT_EQ(std::get<events::lost_process>(received.at(0)).message, "no room");
}

TEST(lost_reader, does_not_block_the_sender) {
  std::optional<channel_reader> reader(std::in_place, [](id, event&) {});
  channel_writer writer(reader->directory());
  reader.reset();
  EXPECT_FALSE(writer.send(events::failure{std::string(9 << 20, 'x')}));
}

}  // namespace
}  // namespace cbank::watch
