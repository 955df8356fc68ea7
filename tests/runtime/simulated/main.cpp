#include <tuple>

#include "device/rig.hpp"
#include "simulated/reader.hpp"

namespace probe {

std::size_t expected_copies() { return readers().size(); }

const char* plugin_path() { return PLUGIN_PATH; }

}  // namespace probe

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const auto files = []<int... Number>(std::integer_sequence<int, Number...>) {
    return std::tuple<probe::simulated_reader<Number>...>();
  }(std::make_integer_sequence<int, 8>());
  return RUN_ALL_TESTS();
}
