#include "program.hpp"

int app::current_host_result() { return formula(); }

int app::current_size() { return cbank::value(größe); }

void app::set_scale_with_current_headers(int value, cbank::destination to) {
  cbank::set(scale, value, to);
}
