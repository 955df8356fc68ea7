#include "trim/evidence.hpp"

#include <algorithm>

#include "binary/device/ptx/tokens.hpp"

namespace cbank::trim {
namespace {

using binary::fatbin_entry;
using binary::image_kind;

std::string doubt_about(const binary::fatbin& module) {
  if (module.entries.empty()) return "the module has no code";
  for (const fatbin_entry& code : module.entries) {
    if (code.kind == image_kind::lto_ir) return "the module has LTO-IR, which cbank cannot read";
    if (code.kind == image_kind::tile_ir)
      return "the module has tile code, which cbank cannot read";
    // Another architecture's PTX may differ under __CUDA_ARCH__.
    const bool has_ptx = std::ranges::any_of(module.entries, [&](const fatbin_entry& other) {
      return other.kind == image_kind::ptx && other.architecture == code.architecture &&
             other.suffix == code.suffix;
    });
    if (has_ptx) continue;
    binary::image named{.architecture = code.architecture, .suffix = code.suffix};
    const std::string machine_code = binary::architecture_name(named);
    named.kind = image_kind::ptx;
    return "the module has " + machine_code + " without its PTX. Build for " +
           binary::architecture_name(named) + " too";
  }
  return {};
}

/// A symbol's first mention is its declaration.
void add_mentions(std::string_view ptx, const symbol_set& wanted, evidence& into) {
  symbol_set declared;
  bool in_debug_section = false;
  binary::ptx::tokeniser tokens(ptx);
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    in_debug_section = token == ".section" || (in_debug_section && token != "}");
    const auto found = wanted.find(token);
    if (found == wanted.end() || declared.insert(*found).second) continue;
    (in_debug_section ? into.debugged : into.named).insert(*found);
  }
}

/// -gencode can make machine code from other PTX than the module keeps.
void add_reads(const binary::image& code, const symbol_set& wanted, symbol_set& named) {
  for (const binary::kernel& reader : code.kernels) {
    for (const binary::use& use : reader.uses) {
      const auto found = wanted.find(code.variables[use.variable].symbol);
      if (found != wanted.end() && use.read == binary::certainty::definite) named.insert(*found);
    }
  }
}

}  // namespace

evidence examine(const binary::fatbin& module, const symbol_set& wanted,
                 binary::entry_reader& reader) {
  evidence found{doubt_about(module)};
  if (!found.doubt.empty()) return found;
  for (const fatbin_entry& code : module.entries) {
    if (code.kind == image_kind::ptx) {
      add_mentions(reader.text_of(code), wanted, found);
    } else {
      add_reads(reader.read(code, binary::scope::constants, false), wanted, found.named);
    }
  }
  return found;
}

}  // namespace cbank::trim
