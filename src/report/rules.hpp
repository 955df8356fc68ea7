// The rules of `cbank check` and `cbank run`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace cbank::report {

enum class rule_id : std::uint8_t {
  private_copy,
  never_written,
  bank_overflow,
  split_link,
  divergent_index,
  unused,
  not_reentrant,
  layout_mismatch,
  out_of_bounds,
  misaligned_read,
  kernel_write,
  host_access,
  lost_upload,
  merged_name,
  not_analysed,
  race,
  interleaved,
  dangling_source,
  host_pointer,
  failed_upload,
  partial_write,
  stale_value,
  changed_source,
  dangling_pointer,
  device_fault,
};

struct rule {
  rule_id id;
  std::string_view name;
  std::string_view summary;
};

std::span<const rule> rules();

std::string_view name_of(rule_id id);

std::optional<rule_id> rule_named(std::string_view name);

}  // namespace cbank::report
