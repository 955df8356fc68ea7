// Finds the uses of variables in the machine code of a cubin.
#pragma once

#include <map>

#include "binary/bytes.hpp"
#include "binary/device/flow/call_graph.hpp"
#include "binary/device/flow/recorder.hpp"

namespace cbank::binary::sass {

/// A place in a variable that a relocation names.
struct reference {
  std::uint32_t variable = 0;
  std::uint32_t offset = 0;
};

/// A function that a relocation names.
struct callee {
  std::string_view symbol = {};
  std::uint32_t function = no_function;  ///< Its section, if it has one here.
};

/// One code section of a cubin, and what is needed to understand it.
struct section {
  unsigned architecture = 0;
  byte_view code = {};
  byte_view literals = {};                                        ///< Its part of bank 2.
  const std::map<std::uint64_t, reference>* addresses = nullptr;  ///< Bank 4, by offset.
  // Relocations, by instruction offset.
  std::map<std::uint64_t, reference> patches = {};
  std::map<std::uint64_t, callee> callees = {};
};

/// Records what each section does with variables, in the function of the same index.
void find_uses(std::span<const section> texts, const use_recorder& recorder,
               std::span<device_function> functions);

}  // namespace cbank::binary::sass
