// What a watched process did, as plain values: the boundary between CUDA and the rules.
//
// The field names are the keys of a trace file, and the defaults are what an absent key means.
// Changing either needs a new `trace_version`. Ids start at 1 and belong to one process.
#pragma once

#include <cereal/cereal.hpp>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "watch/events/byte_map.hpp"

namespace cbank::watch {

/// Lists a record's fields for the channel and for trace files.
#define CBANK_FIELDS(...)            \
  template <class Archive>           \
  void serialize(Archive& archive) { \
    archive(__VA_ARGS__);            \
  }
#define CBANK_EVENT(name, ...)             \
  static constexpr const char* tag = name; \
  CBANK_FIELDS(__VA_ARGS__)

using id = std::uint64_t;

template <class Archive>
void serialize(Archive& archive, byte_range& range) {
  archive(cereal::make_nvp("begin", range.begin), cereal::make_nvp("end", range.end));
}

/// One module's copy of a `__constant__` or `__device__` variable.
struct variable_info {
  id variable = 0;
  std::string name = {};  ///< As in the source, so equal for all copies.
  std::uint64_t size = 0;
  bool global = false;       ///< `__device__`, not `__constant__`.
  bool initialised = false;  ///< It does not start as all zeros.
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(name), CEREAL_NVP(size), CEREAL_NVP(global),
               CEREAL_NVP(initialised))
};

/// How sure it is that a kernel's code does a thing to a variable.
enum class certainty : std::uint8_t { no, possible, likely, definite };

struct variable_use {
  id variable = 0;
  certainty read = certainty::no;
  certainty written = certainty::no;
  bool indexed = false;                ///< Also read at offsets that only the device knows.
  std::vector<byte_range> fixed = {};  ///< Read at offsets that are in the code; sorted.
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(read), CEREAL_NVP(written), CEREAL_NVP(indexed),
               CEREAL_NVP(fixed))
};

struct variable_write {
  id variable = 0;
  byte_range bytes = {};
  std::uint64_t digest = 0;  ///< Equal for equal host bytes; 0 when they were not seen.
  std::vector<std::uint64_t> host_pointers = {};  ///< Offsets of addresses only the host can use.
  CBANK_FIELDS(CEREAL_NVP(variable), CEREAL_NVP(bytes), CEREAL_NVP(digest),
               CEREAL_NVP(host_pointers))
};

enum class action : std::uint8_t {
  work,       ///< A kernel, a copy, or anything else that takes its turn.
  record,     ///< Records `marker`, a CUDA event.
  wait,       ///< Waits for `marker`.
  handshake,  ///< May signal, or wait for, something that the watcher cannot see.
};

/// One item in a stream, or one node of a graph.
struct operation {
  action kind = action::work;
  id kernel = 0;  ///< 0 unless it is a kernel that uses a variable.
  id marker = 0;
  std::vector<variable_write> writes = {};  ///< Unordered among themselves.
  CBANK_FIELDS(CEREAL_NVP(kind), CEREAL_NVP(kernel), CEREAL_NVP(marker), CEREAL_NVP(writes))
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
  CBANK_FIELDS(CEREAL_NVP(after), CEREAL_NVP(step))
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
  CBANK_FIELDS(CEREAL_NVP(object), CEREAL_NVP(offset), CEREAL_NVP(function), CEREAL_NVP(file),
               CEREAL_NVP(line))
};

enum class stream_kind : std::uint8_t { non_blocking, blocking, per_thread, legacy };
enum class scope : std::uint8_t { stream, marker, context };
enum class upload_fault : std::uint8_t {
  other,
  string_name,
  address_of_symbol,
  not_a_symbol,
  no_code,
  too_long,
};

namespace events {

struct process_begin {
  std::string program = {};
  CBANK_EVENT("process_begin", CEREAL_NVP(program))
};

struct process_end {
  bool running = false;  ///< It outlived the program that `cbank run` started.
  CBANK_EVENT("process_end", CEREAL_NVP(running))
};

/// The process could not be watched, or not to its end.
struct failure {
  std::string message = {};
  CBANK_EVENT("failure", CEREAL_NVP(message))
};

/// From here on the process may order things unseen.
struct blind_spot {
  std::string feature = {};
  bool writes = false;  ///< It may write variables unseen, too.
  CBANK_EVENT("blind_spot", CEREAL_NVP(feature), CEREAL_NVP(writes))
};

struct thread_end {
  id thread = 0;
  CBANK_EVENT("thread_end", CEREAL_NVP(thread))
};

struct context_begin {
  id context = 0;
  CBANK_EVENT("context_begin", CEREAL_NVP(context))
};

struct context_end {
  id context = 0;
  CBANK_EVENT("context_end", CEREAL_NVP(context))
};

struct stream_begin {
  id stream = 0;
  id context = 0;
  stream_kind kind = stream_kind::non_blocking;
  CBANK_EVENT("stream_begin", CEREAL_NVP(stream), CEREAL_NVP(context), CEREAL_NVP(kind))
};

struct stream_end {
  id stream = 0;
  CBANK_EVENT("stream_end", CEREAL_NVP(stream))
};

struct marker_end {
  id marker = 0;
  CBANK_EVENT("marker_end", CEREAL_NVP(marker))
};

struct module_begin {
  id module = 0;
  id context = 0;
  std::vector<variable_info> variables = {};
  CBANK_EVENT("module_begin", CEREAL_NVP(module), CEREAL_NVP(context), CEREAL_NVP(variables))
};

struct module_end {
  id module = 0;
  CBANK_EVENT("module_end", CEREAL_NVP(module))
};

struct kernel_info {
  id kernel = 0;
  id module = 0;
  std::string name = {};
  std::vector<variable_use> uses = {};
  CBANK_EVENT("kernel", CEREAL_NVP(kernel), CEREAL_NVP(module), CEREAL_NVP(name), CEREAL_NVP(uses))
};

struct call_site {
  id site = 0;
  std::vector<stack_frame> frames = {};  ///< Innermost first.
  CBANK_EVENT("site", CEREAL_NVP(site), CEREAL_NVP(frames))
};

struct submit {
  origin from = {};
  operation step = {};
  CBANK_EVENT("submit", CEREAL_NVP(from), CEREAL_NVP(step))
};

/// A host thread has seen that the work of a stream, an event or a context is complete.
struct host_wait {
  scope on = scope::stream;
  id target = 0;
  bool uncertain = false;  ///< The call may wait, but CUDA does not promise it.
  CBANK_EVENT("host_wait", CEREAL_NVP(on), CEREAL_NVP(target), CEREAL_NVP(uncertain))
};

/// Defines an executable graph, or replaces it after an update.
struct graph_begin {
  id graph = 0;
  std::vector<graph_node> nodes = {};
  CBANK_EVENT("graph_begin", CEREAL_NVP(graph), CEREAL_NVP(nodes))
};

struct graph_launch {
  origin from = {};
  id graph = 0;
  std::vector<dead_source> dead_sources = {};
  CBANK_EVENT("graph_launch", CEREAL_NVP(from), CEREAL_NVP(graph), CEREAL_NVP(dead_sources))
};

struct graph_end {
  id graph = 0;
  CBANK_EVENT("graph_end", CEREAL_NVP(graph))
};

struct failed_upload {
  origin from = {};
  std::string call = {};
  std::string error = {};  ///< Empty for a copy that CUDA let run past the variable's end.
  upload_fault fault = upload_fault::other;
  id variable = 0;  ///< 0 when the call named none.
  byte_range bytes = {};
  CBANK_EVENT("failed_upload", CEREAL_NVP(from), CEREAL_NVP(call), CEREAL_NVP(error),
              CEREAL_NVP(fault), CEREAL_NVP(variable), CEREAL_NVP(bytes))
};

/// CUDA has reported that a kernel used an address that it cannot reach.
struct illegal_address {
  id context = 0;
  CBANK_EVENT("illegal_address", CEREAL_NVP(context))
};

/// The last event of a run. It belongs to no process.
struct run_end {
  std::uint64_t status = 0;
  std::uint64_t signal = 0;
  std::string obstacle = {};  ///< Why nothing on this machine can be watched, if that is so.
  CBANK_EVENT("run_end", CEREAL_NVP(status), CEREAL_NVP(signal), CEREAL_NVP(obstacle))
};

}  // namespace events

using event =
    std::variant<events::submit, events::host_wait, events::process_begin, events::process_end,
                 events::failure, events::blind_spot, events::thread_end, events::context_begin,
                 events::context_end, events::stream_begin, events::stream_end, events::marker_end,
                 events::module_begin, events::module_end, events::kernel_info, events::call_site,
                 events::graph_begin, events::graph_launch, events::graph_end,
                 events::failed_upload, events::illegal_address, events::run_end>;

#undef CBANK_EVENT
#undef CBANK_FIELDS

}  // namespace cbank::watch
