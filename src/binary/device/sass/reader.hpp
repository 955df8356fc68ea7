// Finds the uses of variables in one section of machine code.
#pragma once

#include <map>

#include "binary/bytes.hpp"
#include "binary/device/flow/steps.hpp"
#include "binary/device/flow/uses.hpp"

namespace cbank::binary::sass {

/// A place in a variable that a relocation names.
struct reference {
  std::uint32_t variable = 0;
  std::uint32_t offset = 0;
};

/// One code section of a cubin, and what is needed to understand it.
struct section {
  unsigned architecture = 0;
  byte_view code = {};
  byte_view literals = {};                          ///< Its part of bank 2.
  std::map<std::uint64_t, reference> patches = {};  ///< Relocations, by instruction offset.
  const std::map<std::uint64_t, reference>* addresses = nullptr;  ///< Bank 4, by offset.
};

/// Records what the code does with variables.
void find_uses(const section& text, const use_recorder& recorder, use_set& into);

}  // namespace cbank::binary::sass
