// What host code does with one copy of a variable. The runtime API names a copy by the address of a
// host variable, its stand-in.
#pragma once

#include <algorithm>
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

/// What may keep two callers from running with each other's values.
enum class protection {
  none,
  interpreter_lock,  ///< Only Python calls it, and the file never lets go of Python's lock.
  own_part,          ///< The caller chooses the offset, so each may have a part to itself.
  some_threads,      ///< In a program, a test of arguments may keep all threads but one from it.
  lock,              ///< It is held from the upload until after the launch.
  unknown,           ///< The file can take leases or enter banks, in code that has no symbols.
  lease_or_bank,
};

/// How a launch can come to read what another caller has uploaded.
enum class sharing {
  /// One call uploads a value that can differ between calls, and then launches a reader. Or it sets
  /// a `__device__` variable, and then launches a kernel that uses it.
  per_call,
  newer_object_wins,    ///< Making an object uploads, and a call on that object launches.
  setter_and_launcher,  ///< One entry point uploads, and another launches.
  cached_upload,        ///< One last value for all callers decides whether a call uploads.
};

/// Where a copy's device address may go.
enum class address_reach { nowhere, copies, anywhere };

/// An upload, and a launch that relies on it.
struct upload_then_launch {
  std::string entry = {};  ///< Mangled; empty where the file has no symbol for it.
  std::uint64_t entry_address = 0;
  host_site upload = {};
  std::string kernel = {};
  protection held = protection::none;
  sharing kind = sharing::per_call;
  std::string launcher = {};  ///< Mangled, if it is another entry point and has a symbol.
  /// False in a program, unless its own threads or streams can make two such calls at once.
  bool can_overlap = true;
  std::uint64_t upload_address = 0;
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

/// The places in host code that a thread can reach only after its current call has uploaded a copy.
struct upload_reach {
  bool empty() const { return calls.empty() && tail_callers.empty(); }

  /// Sorted: call instructions, before which their function has uploaded.
  std::vector<code_extent> calls = {};
  /// Functions that upload, and then launch or read back through a tail call.
  std::vector<code_extent> tail_callers = {};
};

struct stand_in_facts {
  /// Whether each thread can have its own value, within `after_upload`.
  bool is_per_call() const {
    return !sequences.empty() && !after_upload.empty() &&
           (is_constant || address_goes != address_reach::anywhere);
  }
  /// Whether CBANK_ISOLATE names it, although static state can skip a thread's upload.
  bool is_misnamed() const {
    return is_isolated && std::ranges::any_of(handovers, [](const upload_then_launch& found) {
             return found.kind == sharing::cached_upload;
           });
  }

  std::uint64_t address = 0;
  host_use use = host_use::none;
  /// One function that has that use, mangled; empty in a stripped file.
  std::string function = {};
  std::string unit = {};                ///< Under `-rdc`, the source file that registers it.
  std::vector<host_site> writers = {};  ///< The live code that uploads it, or else that may.
  std::uint64_t size = 0;               ///< Of its symbol, or else as it is registered; or 0.
  std::uint64_t longest_upload = 0;     ///< Among those of a fixed length.
  std::uint64_t least_device_size = 0;  ///< Among the images that define it.
  bool is_constant = false;             ///< Rather than `__device__`.
  bool is_const = false;
  bool uploaded = false;        ///< Live code passes it to an upload.
  bool set_by_library = false;  ///< Live code passes it to `cbank::set` or the like.
  bool escapes = false;         ///< Its address, or the copy's, goes where it cannot be followed.
  std::optional<library_declaration> declared = {};
  std::vector<host_access> accesses = {};          ///< One of each kind at most.
  std::vector<upload_then_launch> sequences = {};  ///< Those that are `per_call`.
  std::vector<upload_then_launch> handovers = {};  ///< The other kinds.
  upload_reach after_upload = {};
  bool has_cached_upload = false;  ///< Static state can skip an upload.
  bool is_isolated = false;        ///< A CBANK_ISOLATE line of the same file names it.
  address_reach address_goes = address_reach::nowhere;
};

}  // namespace cbank::binary
