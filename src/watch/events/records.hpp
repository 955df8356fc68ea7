// The parts that events are made of. As in events.hpp, their names and defaults are a file format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "binary/model/certainty.hpp"
#include "bytes/byte_map.hpp"
#include "report/binary_facts.hpp"
#include "watch/events/fields.hpp"

namespace cbank {

template <class Archive>
void serialize(Archive& archive, byte_range& range) {
  archive(cereal::make_nvp("begin", range.begin), cereal::make_nvp("end", range.end));
}

}  // namespace cbank

namespace cbank::watch {

using id = std::uint64_t;

/// One module's copy of a `__constant__` or `__device__` variable.
struct variable_info {
  id variable = 0;
  std::string name = {};  ///< As in the source, so equal for all copies.
  std::uint64_t size = 0;
  bool global = false;       ///< `__device__`, not `__constant__`.
  bool initialised = false;  ///< It does not start as all zeros.
  bool unread = false;       ///< No kernel of its module can read it.
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(name), CEREAL_NVP(size), CEREAL_NVP(global),
               CEREAL_NVP(initialised), CEREAL_NVP(unread))
};

/// How sure it is that a kernel's code does a thing to a variable.
using binary::certainty;

struct variable_use {
  id variable = 0;
  certainty read = certainty::no;
  certainty written = certainty::no;
  bool indexed = false;                ///< Also read at offsets that only the device knows.
  std::vector<byte_range> fixed = {};  ///< Read at offsets that are in the code; sorted.
  /// The part of `fixed` whose use depends on a test of parameters or constants; sorted.
  std::vector<byte_range> guarded = {};
  bool all_guarded = false;  ///< Every read depends on such a test, indexed ones too.
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(read), CEREAL_NVP(written), CEREAL_NVP(indexed),
               CEREAL_NVP(fixed), CEREAL_NVP(guarded), CEREAL_NVP(all_guarded))
};

/// An uploaded word that points into memory which CUDA allocated.
struct stored_pointer {
  std::uint64_t offset = 0;
  id allocation = 0;
  bool operator==(const stored_pointer&) const = default;
  CBANK_FIELDS(CEREAL_NVP(offset), CEREAL_NVP(allocation))
};

struct variable_write {
  id variable = 0;
  byte_range bytes = {};
  std::uint64_t digest = 0;  ///< Equal for equal host bytes; 0 when they were not seen.
  std::vector<std::uint64_t> host_pointers = {};  ///< Offsets of addresses only the host can use.
  std::vector<std::uint64_t> vtables = {};        ///< Those of them that lead to virtual functions.
  std::vector<stored_pointer> pointers = {};
  id source = 0;          ///< Host bytes that CUDA reads later, when the copy runs.
  bool possible = false;  ///< A kernel is given the variable's address, and may write there.
  bool escaped = false;   ///< It runs at once, although its thread is capturing a graph.
  bool operator==(const variable_write&) const = default;
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(bytes), CEREAL_NVP(digest),
               CEREAL_NVP(host_pointers), CEREAL_NVP(vtables), CEREAL_NVP(pointers),
               CEREAL_NVP(source), CEREAL_NVP(possible), CEREAL_NVP(escaped))
};

/// The last upload to a constant when one of its readers was captured.
struct captured_value {
  id variable = 0;
  byte_range bytes = {};
  std::uint64_t digest = 0;
  id site = 0;
  bool escaped = false;   ///< It was made during that capture.
  bool refilled = false;  ///< It escaped, and its source now holds other bytes.
  bool operator==(const captured_value&) const = default;
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(bytes), CEREAL_NVP(digest), CEREAL_NVP(site),
               CEREAL_NVP(escaped), CEREAL_NVP(refilled))
};

enum class action : std::uint8_t {
  work,       ///< A kernel, a copy, or anything else that runs in stream order.
  record,     ///< Records `marker`, a CUDA event.
  wait,       ///< Waits for `marker`, if there is one.
  handshake,  ///< May signal, or wait for, something that the watcher cannot see.
  extend,     ///< What waits for `marker` may also wait for the stream's work since its record.
};

/// One item in a stream, or one node of a graph.
struct operation {
  action kind = action::work;
  id kernel = 0;
  id marker = 0;
  std::vector<variable_write> writes = {};  ///< Unordered among themselves.
  id site = 0;                              ///< Where a graph's node was captured.
  std::vector<captured_value> captured = {};
  bool operator==(const operation&) const = default;
  CBANK_FIELDS(CEREAL_NVP(kind), CEREAL_NVP(kernel), CEREAL_NVP(marker), CEREAL_NVP(writes),
               CEREAL_NVP(site), CEREAL_NVP(captured))
};

/// Where work came from.
struct origin {
  id thread = 0;
  id stream = 0;
  id site = 0;  ///< 0 for work that touches no variable.
  CBANK_FIELDS(CEREAL_NVP(thread), CEREAL_NVP(stream), CEREAL_NVP(site))
};

struct graph_node {
  std::vector<std::uint64_t> after = {};  ///< Indices of earlier nodes.
  operation step = {};
  std::vector<std::uint64_t> after_start = {};  ///< Kernels that need only have begun.
  CBANK_FIELDS(CEREAL_NVP(after), CEREAL_NVP(step), CEREAL_NVP(after_start))
};

/// A node whose source holds other bytes than at the graph's last launch.
struct refilled_node {
  std::uint64_t node = 0;
  operation step = {};
  CBANK_FIELDS(CEREAL_NVP(node), CEREAL_NVP(step))
};

/// A copy node whose source lay in a stack frame that has since returned.
struct dead_source {
  id variable = 0;
  id site = 0;  ///< Where the node was given that source.
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(site))
};

/// The watcher fills in `object` and `offset`; the `cbank` command finds the rest.
struct stack_frame {
  std::string object = {};
  std::uint64_t offset = 0;
  std::string function = {};
  std::string file = {};
  std::uint64_t line = 0;
  bool python = false;  ///< Then the watcher fills in `function`, `file` and `line` itself.
  CBANK_FIELDS(CEREAL_NVP(object), CEREAL_NVP(offset), CEREAL_NVP(function), CEREAL_NVP(file),
               CEREAL_NVP(line), CEREAL_NVP(python))
};

/// An address in a binary's static data. The `cbank` command finds the symbol, if there is one.
struct host_place {
  std::string object = {};
  std::uint64_t offset = 0;
  bool read_only = false;
  std::string symbol = {};
  std::uint64_t size = 0;  ///< Of the symbol.
  bool inside = false;     ///< The address is not the symbol's start.
  CBANK_FIELDS(CEREAL_NVP(object), CEREAL_NVP(offset), CEREAL_NVP(read_only), CEREAL_NVP(symbol),
               CEREAL_NVP(size), CEREAL_NVP(inside))
};

/// Where a module came from.
struct module_source {
  std::string object = {};  ///< The binary that holds its code, if that is known. The `cbank`
                            ///< command drops its folder.
  bool run_time = false;    ///< The program compiled it, or read it from a file.
  bool bank = false;        ///< A `cbank::bank` has loaded it again.
  std::uint64_t image = 0;  ///< Equal for all loads of the same code.
  CBANK_FIELDS(CEREAL_NVP(object), CEREAL_NVP(run_time), CEREAL_NVP(bank), CEREAL_NVP(image))
};

/// What the code of a binary shows of one of its variables.
struct variable_evidence : report::variable_facts {
  CBANK_FIELDS(CEREAL_NVP(name), CEREAL_NVP(source), CEREAL_NVP(is_uploaded),
               CEREAL_NVP(is_per_call), CEREAL_NVP(is_cached), CEREAL_NVP(is_declared),
               CEREAL_NVP(is_named), CEREAL_NVP(is_misnamed))
};

enum class stream_kind : std::uint8_t { non_blocking, blocking, per_thread, legacy };
enum class scope : std::uint8_t { stream, marker, context };
enum class misuse : std::uint8_t { copy_to, copy_from, argument };
enum class upload_fault : std::uint8_t {
  other,
  string_name,
  address_of_symbol,
  not_a_symbol,
  no_code,
  too_long,
};

}  // namespace cbank::watch
