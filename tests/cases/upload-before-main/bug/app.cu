#include <cstdio>

void set_watts(int watts);
int glow();

struct Defaults {
  Defaults() { set_watts(60); }
};
static Defaults
    defaults;  // This file is linked first, so this runs before lamp.cu registers anything.

int main() { std::printf("glow=%d\n", glow()); }
