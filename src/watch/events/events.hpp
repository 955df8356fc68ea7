// What a watched process did, as plain values: the boundary between CUDA and the rules.
//
// The field names are the keys of a trace file, and the defaults are what an absent key means.
// A new event, or a change to either, needs a new `trace_version`. Ids start at 1 and belong to one
// process.
#pragma once

#include <variant>

#include "watch/events/records.hpp"

namespace cbank::watch {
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

/// From here on the process may synchronise in ways that the watcher cannot see.
struct blind_spot {
  std::string feature = {};
  bool writes = false;   ///< It may write variables unseen, too.
  bool unknown = false;  ///< It is newer than this cbank, and may do anything.
  CBANK_EVENT("blind_spot", CEREAL_NVP(feature), CEREAL_NVP(writes), CEREAL_NVP(unknown))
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
  module_source source = {};
  CBANK_EVENT("module_begin", CEREAL_NVP(module), CEREAL_NVP(context), CEREAL_NVP(variables),
              CEREAL_NVP(source))
};

struct module_end {
  id module = 0;
  CBANK_EVENT("module_end", CEREAL_NVP(module))
};

struct kernel_info {
  id kernel = 0;
  id module = 0;  ///< 0 for a kernel that uses no variable.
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
  id thread = 0;           ///< Set only if a `wait_begin` was sent for this wait.
  CBANK_EVENT("host_wait", CEREAL_NVP(on), CEREAL_NVP(target), CEREAL_NVP(uncertain),
              CEREAL_NVP(thread))
};

/// A thread is inside a call that waits, and what other threads queue from now on is not covered.
/// It is sent only if they do queue something.
struct wait_begin {
  id thread = 0;
  scope on = scope::stream;
  id target = 0;
  CBANK_EVENT("wait_begin", CEREAL_NVP(thread), CEREAL_NVP(on), CEREAL_NVP(target))
};

struct wait_end {
  id thread = 0;
  CBANK_EVENT("wait_end", CEREAL_NVP(thread))
};

/// A kernel that uses a variable has been captured into a graph.
struct capture {
  id kernel = 0;
  id thread = 0;
  CBANK_EVENT("capture", CEREAL_NVP(kernel), CEREAL_NVP(thread))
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
  std::vector<refilled_node> refills = {};
  CBANK_EVENT("graph_launch", CEREAL_NVP(from), CEREAL_NVP(graph), CEREAL_NVP(dead_sources),
              CEREAL_NVP(refills))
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
  id next = 0;            ///< The variable that it ran into.
  host_place place = {};  ///< What was passed in place of a symbol that CUDA does not know.
  CBANK_EVENT("failed_upload", CEREAL_NVP(from), CEREAL_NVP(call), CEREAL_NVP(error),
              CEREAL_NVP(fault), CEREAL_NVP(variable), CEREAL_NVP(bytes), CEREAL_NVP(next),
              CEREAL_NVP(place))
};

/// An upload names a constant by its stand-in, the host variable of the same name. It is sent only
/// if the upload is longer than all earlier ones to that constant.
struct stand_in {
  origin from = {};
  id variable = 0;
  std::uint64_t length = 0;
  host_place place = {};
  CBANK_EVENT("stand_in", CEREAL_NVP(from), CEREAL_NVP(variable), CEREAL_NVP(length),
              CEREAL_NVP(place))
};

/// CUDA is given an address in static host data, which may be a stand-in, as if it were the
/// device's.
struct host_access {
  origin from = {};
  misuse how = misuse::copy_to;
  id kernel = 0;
  id variable = 0;  ///< Set if an earlier copy to a symbol used this stand-in.
  host_place place = {};
  CBANK_EVENT("host_access", CEREAL_NVP(from), CEREAL_NVP(how), CEREAL_NVP(kernel),
              CEREAL_NVP(variable), CEREAL_NVP(place))
};

/// A constant is the source of a copy.
struct read_back {
  id variable = 0;
  CBANK_EVENT("read_back", CEREAL_NVP(variable))
};

/// From here on cbank gives each thread its own value of this variable, in every load of its code.
struct isolated {
  id variable = 0;
  CBANK_EVENT("isolated", CEREAL_NVP(variable))
};

/// The bytes of a write's `source` are no longer those that it was queued with.
struct source_changed {
  origin from = {};  ///< The later upload from the same bytes, if there is one.
  id source = 0;
  CBANK_EVENT("source_changed", CEREAL_NVP(from), CEREAL_NVP(source))
};

/// Two captured copies share a source. At its graph's first launch, the earlier copy sends the
/// bytes that were meant for the later one.
struct source_shared {
  id variable = 0;
  id site = 0;
  id later_site = 0;
  CBANK_EVENT("source_shared", CEREAL_NVP(variable), CEREAL_NVP(site), CEREAL_NVP(later_site))
};

/// Memory that a constant has pointed into is freed.
struct allocation_end {
  origin from = {};
  id allocation = 0;
  CBANK_EVENT("allocation_end", CEREAL_NVP(from), CEREAL_NVP(allocation))
};

/// CUDA has reported that a kernel faulted.
struct device_fault {
  id context = 0;
  std::string error = {};
  CBANK_EVENT("device_fault", CEREAL_NVP(context), CEREAL_NVP(error))
};

/// The program has tried to load a module whose constants do not fit in the constant bank.
struct full_bank {
  origin from = {};
  std::uint64_t bytes = 0;
  std::vector<variable_info> largest = {};  ///< They have no ids.
  CBANK_EVENT("full_bank", CEREAL_NVP(from), CEREAL_NVP(bytes), CEREAL_NVP(largest))
};

/// What `cbank check` sees in a binary on which a fix depends. It belongs to no process.
struct binary_evidence {
  std::string object = {};
  bool has_banks = false;
  bool has_own_runtime = false;
  std::vector<variable_evidence> variables = {};
  CBANK_EVENT("binary_evidence", CEREAL_NVP(object), CEREAL_NVP(has_banks),
              CEREAL_NVP(has_own_runtime), CEREAL_NVP(variables))
};

/// The one fault that traces of version 1 record.
struct illegal_address {
  id context = 0;
  CBANK_EVENT("illegal_address", CEREAL_NVP(context))
};

/// A process that was never watched, or that could still start CUDA. It belongs to no process.
struct lost_process {
  std::string message = {};  ///< Why it was not watched; empty if it outlived the run.
  CBANK_EVENT("lost_process", CEREAL_NVP(message))
};

/// The last event of a run. It belongs to no process.
struct run_end {
  std::uint64_t status = 0;
  std::uint64_t signal = 0;
  std::string obstacle = {};  ///< Why nothing on this machine can be watched, if that is so.
  CBANK_EVENT("run_end", CEREAL_NVP(status), CEREAL_NVP(signal), CEREAL_NVP(obstacle))
};

}  // namespace events

using event = std::variant<
    events::submit, events::host_wait, events::process_begin, events::process_end, events::failure,
    events::blind_spot, events::thread_end, events::context_begin, events::context_end,
    events::stream_begin, events::stream_end, events::marker_end, events::module_begin,
    events::module_end, events::kernel_info, events::call_site, events::graph_begin,
    events::graph_launch, events::graph_end, events::failed_upload, events::illegal_address,
    events::run_end, events::wait_begin, events::wait_end, events::capture, events::stand_in,
    events::host_access, events::read_back, events::source_changed, events::source_shared,
    events::allocation_end, events::device_fault, events::lost_process, events::full_bank,
    events::binary_evidence, events::isolated>;

}  // namespace cbank::watch
