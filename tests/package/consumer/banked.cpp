#include <cbank/bank.hpp>

#include <cstdio>

void set_level(int value);
int level_seen();

int main() try {
  const cbank::bank own(cbank::matching("level"));
  set_level(1);
  {
    const cbank::bank::scope in(own);
    set_level(2);
    std::printf("%d ", level_seen());
  }
  std::printf("%d\n", level_seen());
} catch (const cbank::error& error) {
  std::puts(error.what());
  return error.code() == cbank::errc::no_device ? 0 : 1;
}
