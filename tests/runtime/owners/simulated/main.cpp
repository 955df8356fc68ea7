#include "owners/fixture.hpp"

const char* subject::library_path() { return LIBRARY_PATH; }

const char* probe::plugin_path() { return nullptr; }

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
