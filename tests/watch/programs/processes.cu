// A race in a forked child, one in a program that it starts, and one just before it is killed.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "scenario.cuh"

SUBJECT(in_forked_child);
SUBJECT(in_started_program);
SUBJECT(before_the_kill);

namespace {

void race(const subject& c) {
  const bench t;
  t.upload(c, t.a);
  t.launch(c, t.b);
  expect("error", "race", c.name);
}

void in_child(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    std::exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  OK(status);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    race(in_started_program_subject);
    return 0;
  }
  in_child([] { race(in_forked_child_subject); });
  race(before_the_kill_subject);
  in_child([&] { OK(execl(argv[0], argv[0], "child", nullptr)); });
  raise(SIGKILL);
}
