// What a rule has found out about a fault. advice/ turns this into the words for its cause and fix.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace cbank::report {

/// Why a program goes wrong. Each has one fix, and several rules may lead to it.
enum class cause : std::uint8_t {
  // One name has several copies.
  file_copies,
  static_copies,
  binary_copies,
  static_runtimes,
  plain_upload,  ///< Of one of cbank's constants.
  module_copies,
  context_copies,
  two_device_links,
  two_declarations,

  // Several callers have one copy.
  callers_share,
  callers_share_module,  ///< One that was loaded at run time.
  callers_share_bank,
  objects_share,
  separate_setter,
  cached_upload,
  named_cached_upload,
  launch_outside_scope,

  // Work is not ordered.
  upload_in_other_stream,  ///< The readers are all in one stream.
  upload_in_flight,
  reader_in_flight,
  uploads_unordered,
  missing_edge,
  batch_overlaps,

  // A value does not arrive.
  no_upload,
  no_set,
  short_upload,
  long_upload,
  two_layouts,
  long_upload_or_layout,
  folded_const,
  symbol_in_quotes,
  address_of_symbol,
  symbol_before_main,
  symbol_unknown,
  symbol_inside,
  no_code_for_gpu,
  call_refused,
  escaped_capture,
  skipped_in_capture,

  // The wrong bytes arrive.
  dead_source,
  refilled_source,
  shared_source,
  host_pointer,
  virtual_functions,
  freed_pointee,

  // Host code takes a stand-in for the variable.
  stand_in_read,
  stand_in_written,
  stand_in_as_argument,
  host_value_written,
  shared_initialiser,

  // Kernels.
  full_bank,
  full_device_link,
  divergent_read,
  read_past_end,
  underaligned,
  misaligned_offset,
  store_to_constant,
  kernel_fault,
  no_reader,
  upload_without_reader,

  // Something was not analysed.
  closed_form,
  unread_kernels,
  unread_architecture,
  run_time_modules,
  foreign_host,
  no_registration,
  unfollowed_uploads,
  unfollowed_run,
};

/// What qualifies a cause. Most are the reason for a lower level.
enum class caveat : std::uint8_t {
  held_one_value,
  sizes_differ,
  has_initialiser,
  computed_address,
  separate_programs,
  no_sure_launch,
  named_by_host,
  managed,
  found_by_name,
  written_by_pointer,
  set_by_library,
  set_by_other_binary,
  set_before_read,
  unseen_writes,
  guarded_by_parameters,
  one_copy_is_read,
  no_sure_upload,
  folded_by_clang,
  lock_held,
  interpreter_lock,
  own_part,
  some_threads,
  hidden_guards,
  unmodelled_order,
  given_address,
  equal_values,
  unknown_values,
  computed_index,
  outside_loops,
  may_be_neighbour,
  guarded_by_condition,
  predicted_place,
  optional_store,
  several_in_flight,
};

struct facts {
  cause why = cause::unfollowed_run;
  std::set<caveat> caveats = {};
  bool in_python = false;                ///< The fix belongs in a script, and not in an extension.
  bool is_device = false;                ///< One of the variables is `__device__`, and no constant.
  std::set<std::string> uploaders = {};  ///< The host functions that a fix must change.
  std::uint64_t size = 0;                ///< Of the variable.
  std::uint64_t offset = 0;              ///< Of the access.
  std::uint64_t length = 0;  ///< Of an upload; or what a load's address must be a multiple of.
};

}  // namespace cbank::report
