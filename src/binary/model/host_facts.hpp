// What host code does with one copy of a variable. The runtime API names a copy by the address of a
// host variable, its stand-in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/model/source_line.hpp"

namespace cbank::binary {

/// The most that host code does with a stand-in, as far as writing the copy goes.
enum class host_use {
  none,
  read_back,        ///< It is only the source of copies to the host.
  dead_code,        ///< Only functions that nothing calls could write it.
  perhaps_written,  ///< It is exported, or code that could not be decoded may name it.
  written,          ///< Live code uploads it, or its address goes where an upload may follow.
};

/// A place in host code.
struct host_site {
  std::string function = {};  ///< Mangled; empty where the file has no symbol for it.
  source_line where = {};     ///< With `-g`.
};

/// Live code treats the stand-in as if it were the variable.
struct host_access {
  enum class kind { read, copied_from, kernel_argument, write, copied_to };
  kind what = kind::read;
  host_site site = {};
};

/// What is held from an upload until after the launch that follows it.
enum class protection {
  none,
  lock,
  unknown,  ///< The file can take leases or enter banks, in code that has no symbols.
  lease_or_bank,
};

/// Where a copy's device address may go.
enum class address_reach { nowhere, copies, anywhere };

/// One call uploads a value that can differ between calls, and then launches a reader. Or it sets
/// a `__device__` variable, and then launches a kernel that uses it.
struct upload_then_launch {
  std::string entry = {};  ///< Mangled; empty where the file has no symbol for it.
  std::uint64_t entry_address = 0;
  host_site upload = {};
  std::string kernel = {};
  protection held = protection::none;
};

/// Where one of cbank's macros declares the variable.
struct library_declaration {
  source_line where = {};
  std::string unit = {};      ///< The file that was compiled.
  bool is_static = false;     ///< Its binary has a runtime of its own.
  bool is_local = false;      ///< CBANK_LOCAL.
  bool is_shared = false;     ///< CBANK_SHARE.
  bool in_main_file = false;  ///< Rather than in a header.
};

/// A first address, and the one after the last.
using code_extent = std::pair<std::uint64_t, std::uint64_t>;

/// Where a thread can be, if the call that it is in has surely uploaded a copy.
struct upload_reach {
  bool empty() const { return calls.empty() && tail_callers.empty(); }

  /// Sorted: call instructions, before which their function has uploaded.
  std::vector<code_extent> calls = {};
  /// Functions that upload, and then leave for a use by a jump.
  std::vector<code_extent> tail_callers = {};
};

struct stand_in_facts {
  /// Whether each thread can have its own value, within `after_upload`.
  bool is_per_call() const { return !sequences.empty() && !after_upload.empty(); }

  std::uint64_t address = 0;
  host_use use = host_use::none;
  std::string function =
      {};                 ///< One function that has that use, mangled; empty in a stripped file.
  std::string unit = {};  ///< Under `-rdc`, the source file that registers it.
  std::vector<host_site> writers = {};  ///< The live code that uploads it, or else that may.
  std::uint64_t size = 0;               ///< Of its symbol, or else as it is registered; or 0.
  std::uint64_t longest_upload = 0;     ///< Among those of a fixed length.
  std::uint64_t least_device_size = 0;  ///< Among the images that define it.
  bool is_const = false;
  bool uploaded = false;        ///< Live code passes it to an upload.
  bool set_by_library = false;  ///< Live code passes it to `cbank::set` or the like.
  bool escapes = false;         ///< Its address, or the copy's, goes where it cannot be followed.
  std::optional<library_declaration> declared = {};
  std::vector<host_access> accesses = {};  ///< One of each kind at most.
  std::vector<upload_then_launch> sequences = {};
  upload_reach after_upload = {};
  bool has_cached_upload = false;  ///< Static state can skip one.
  address_reach address_goes = address_reach::nowhere;
};

}  // namespace cbank::binary
