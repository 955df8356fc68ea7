#include <cstdio>

namespace gate {
void open();
int count(int threads);
}  // namespace gate

int main() {
  gate::open();
  std::printf("tally=%d\n", gate::count(64));
}
