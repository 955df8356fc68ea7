#include "report/rules.hpp"

#include <algorithm>
#include <array>

namespace cbank::report {

std::span<const rule> rules() {
  using enum rule_id;
  static constexpr auto all = std::to_array<rule>({
      {private_copy, "private-copy",
       "A kernel reads a copy that nobody writes, while another copy is written"},
      {never_written, "never-written", "A kernel reads an all-zero constant that nobody writes"},
      {bank_overflow, "bank-overflow",
       "Constants do not fit in the constant bank or in the budget"},
      {split_link, "split-link", "Two device links share one stand-in for two copies"},
      {divergent_index, "divergent-index", "A constant's index differs within a warp"},
      {unused, "unused", "No kernel reads any copy of a constant"},
      {not_reentrant, "not-reentrant",
       "Calls or objects each upload a value of their own to one variable"},
      {layout_mismatch, "layout-mismatch", "Host and device disagree on a constant's size"},
      {out_of_bounds, "out-of-bounds", "A read at a fixed offset is past the end of a constant"},
      {misaligned_read, "misaligned-read", "A read at a fixed offset is not aligned"},
      {kernel_write, "kernel-write", "A kernel stores through a constant's address"},
      {host_access, "host-access",
       "Host code uses a constant's stand-in as if it were the constant"},
      {lost_upload, "lost-upload",
       "A constant is uploaded, but the compiler folded its initial value"},
      {merged_name, "merged-name", "Two unrelated declarations of the library's share a name"},
      {not_analysed, "not-analysed", "Part of the input could not be analysed"},
      {race, "race", "An upload is not ordered against a reader or another upload"},
      {interleaved, "interleaved",
       "Another thread uploads between one thread's upload and its launch"},
      {dangling_source, "dangling-source",
       "A graph copies into a constant from a stack frame that has returned"},
      {host_pointer, "host-pointer",
       "An uploaded value holds a host address that the device cannot reach"},
      {failed_upload, "failed-upload", "A copy to a symbol failed"},
      {partial_write, "partial-write",
       "A kernel reads unwritten bytes of a partly written constant"},
      {stale_value, "stale-value", "A kernel reads an old value, although all work is ordered"},
      {changed_source, "changed-source",
       "The source of an upload gets a new value before the copy has run"},
      {dangling_pointer, "dangling-pointer",
       "A kernel reads a constant that points into freed memory"},
      {device_fault, "device-fault", "A kernel faulted"},
  });
  return all;
}

std::string_view name_of(rule_id id) { return std::ranges::find(rules(), id, &rule::id)->name; }

std::optional<rule_id> rule_named(std::string_view name) {
  const auto found = std::ranges::find(rules(), name, &rule::name);
  return found != rules().end() ? std::optional(found->id) : std::nullopt;
}

}  // namespace cbank::report
