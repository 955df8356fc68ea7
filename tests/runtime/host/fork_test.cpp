#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cbank/cbank.hpp>

#include <cstdlib>
#include <thread>

namespace forked {

struct box {
  const int* value;
};
CBANK_POINTERS(box, value);
CBANK_CONSTANT(box, current);

}  // namespace forked

namespace {

int set_and_read(int value) {
  const auto copy = cbank::deep_copy(forked::box{&value}, cbank::host);
  cbank::batch(cbank::host).set(forked::current, copy).commit();
  return *copy[0].value;
}

}  // namespace

TEST(fork, leaves_the_child_free_to_set_and_to_exit) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's own locks do not survive a fork beside another thread";
#endif
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) set_and_read(1);
  });
  std::fflush(nullptr);
  for (int i = 0; i < 200 && !HasFailure(); ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      std::exit(set_and_read(7));
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 7) << "status " << status;
  }
}
