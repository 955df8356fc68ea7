#include "device/rig.hpp"
#include "support/gpu.hpp"

namespace probe {

std::size_t expected_copies() { return EXPECTED_COPIES; }

const char* plugin_path() { return PLUGIN_PATH; }

}  // namespace probe

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return has_gpu() ? RUN_ALL_TESTS() : skipped;
}
