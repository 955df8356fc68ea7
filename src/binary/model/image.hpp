// Device code for one architecture, reduced to its variables and the kernels that use them.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "binary/model/certainty.hpp"
#include "binary/model/source_line.hpp"

namespace cbank::binary {

/// The size of the bank that holds a module's `__constant__` variables.
inline constexpr std::uint64_t bank_capacity = 65536;

enum class memory_space { constant, global };

/// A `__constant__` or `__device__` variable.
struct variable {
  std::string symbol = {};  ///< As in the image; `source_name` gives the spelling in the source.
  memory_space space = memory_space::constant;
  std::uint64_t offset = 0;  ///< Within the bank, for a constant.
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  bool defined = true;           ///< False for an `extern` that the device link will resolve.
  bool external = false;         ///< Other units of a device link can name it.
  bool managed = false;          ///< `__managed__`.
  bool initialised = false;      ///< It starts with a non-zero byte or with an address.
  bool holds_functions = false;  ///< Its initialiser has the address of a function.
  bool holds_constants = false;  ///< Its initialiser has the address of a constant.
  bool address_stored = false;   ///< Another variable's initialiser has its address.
  /// The first bytes of an initialised constant in a cubin; the rest are zero.
  std::vector<std::uint8_t> initial = {};

  bool in_bank() const { return space == memory_space::constant && defined; }
};

struct byte_extent {
  std::uint64_t offset = 0;  ///< From the start of the variable.
  std::uint64_t size = 0;

  auto operator<=>(const byte_extent&) const = default;
};

enum class fault_kind { divergent, out_of_bounds, misaligned, store };

/// An access to a constant that is slow or wrong.
struct fault {
  fault_kind kind = fault_kind::divergent;
  /// For `divergent`, the read is outside any loop and a small part of the kernel's work. For the
  /// rest, a condition may keep the access from ever running.
  bool mild = false;
  /// It rests on a guess: which constant an address is meant for, or where the constant will lie.
  bool inferred = false;
  std::int64_t offset = 0;  ///< The fixed part of the address, from the start of the constant.
  std::uint32_t size = 0;
  source_line where = {};

  bool outranks(const fault& other) const {
    return std::tie(mild, inferred) < std::tie(other.mild, other.inferred);
  }
};

/// What the address of a load must be a multiple of.
constexpr std::uint32_t alignment_of_load(std::uint32_t size) {
  return size == 0 ? 1 : size < 16 ? size : 16;
}

/// What one kernel, with everything that it calls, does with one variable.
struct use {
  std::uint32_t variable = 0;  ///< An index into `image::variables`.
  certainty read = certainty::no;
  certainty written = certainty::no;    ///< Only `__device__` variables are written.
  bool indexed = false;                 ///< Read at an offset that is computed at run time.
  std::vector<byte_extent> fixed = {};  ///< Constant bytes read at fixed offsets; sorted, disjoint.
  source_line where = {};               ///< One of the surest reads, with `-lineinfo` or `-G`.
  std::vector<fault> faults = {};       ///< The worst of each kind.
  /// The part of `fixed` that matters only if parameters or constants say so. Only a running
  /// program's cubins have these two.
  std::vector<byte_extent> guarded = {};
  bool all_guarded = false;  ///< That holds for every read, indexed ones too.
};

struct kernel {
  std::string symbol = {};
  std::vector<use> uses = {};  ///< Sorted by variable.
  /// It computes an address in the bank, so it may also read constants that `uses` does not list.
  bool may_read_any = false;
};

/// Tile IR comes from `nvcc --enable-tile`, which does not let tile code use a `__constant__`.
enum class image_kind { cubin, ptx, lto_ir, tile_ir };

/// Whether cbank can tell nothing of such an image but its architecture.
constexpr bool is_opaque(image_kind kind) {
  return kind == image_kind::lto_ir || kind == image_kind::tile_ir;
}

struct image {
  image_kind kind = image_kind::cubin;
  unsigned architecture = 0;  ///< 90 for sm_90.
  char suffix = '\0';         ///< The 'a' of sm_90a or the 'f' of sm_100f.
  bool relocatable = false;   ///< Built with `-rdc` and not yet device-linked.
  bool code_read = true;      ///< False if opaque, and for machine code that cbank cannot decode.
  std::uint64_t bank_bytes = 0;
  std::vector<variable> variables = {};
  /// Only the kernels that use a variable. In a relocatable image, device functions too.
  std::vector<kernel> kernels = {};
};

/// Which variables a reader lists. Following `__device__` variables takes longer.
enum class scope { constants, all_variables };

/// The bytes of the bank that its constants need. A device link can leave more, dead, where it has
/// merged `inline` constants.
std::uint64_t live_bytes(const image& code);

/// "sm_90a", "compute_90", "lto_90" or "tile_100".
std::string architecture_name(const image& code);

}  // namespace cbank::binary
