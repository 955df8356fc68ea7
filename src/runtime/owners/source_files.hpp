#pragma once

// The source file that a registered variable came from, for a pattern of the form `file:name`.

#include <string>
#include <vector>

#include "runtime/model/module.hpp"

namespace cbank::runtime {

/// For variables of one binary: "blur.cu", or nothing where the binary does not say.
std::vector<std::string> source_files_of(const std::vector<variable_ref>& variables);

}  // namespace cbank::runtime
