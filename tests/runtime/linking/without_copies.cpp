// In place of the .cu files, for a plugin that declares the constants and has no copy.

#include "linking/shared.hpp"

namespace traps {

int first_on_host() { return static_cast<int>(cbank::value(level).value); }
int first_on_device() { return 0; }
int second_on_device() { return 0; }
bool sees_gpu() { return false; }
std::size_t free_on_device() { return 0; }

}  // namespace traps
