// Puts the layer in front of the driver, for the processes that get these variables.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cbank::isolate {

struct choices {
  std::vector<std::string> constants;
  std::vector<std::string> shared;
};

struct layer_setup {
  std::filesystem::path layer;  ///< In a private folder.
  std::map<std::string, std::string> environment;
};

/// Throws `std::runtime_error` if the layer could not work here.
layer_setup set_layer_up(const choices& chosen);

}  // namespace cbank::isolate
