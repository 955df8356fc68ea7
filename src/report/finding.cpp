#include "report/finding.hpp"

#include <array>

namespace cbank::report {

std::string_view name_of(severity level) {
  switch (level) {
    case severity::note: return "note";
    case severity::warning: return "warning";
    case severity::error: break;
  }
  return "error";
}

std::span<const rule> rules() {
  static constexpr auto all = std::to_array<rule>({
      {"private-copy", "A kernel reads a copy that nobody writes, while another copy is written"},
      {"never-written", "A kernel reads an all-zero constant that nobody writes"},
      {"bank-overflow", "Constants do not fit in the constant bank or in the budget"},
      {"split-link", "Two device links share one stand-in for two copies"},
      {"divergent-index", "A constant's index differs within a warp"},
      {"unused", "No kernel reads any copy of a constant"},
      {"not-reentrant", "An entry point uploads a changing value, then launches a reader"},
      {"layout-mismatch", "Host and device disagree on a constant's size"},
      {"out-of-bounds", "A read at a fixed offset is past the end of a constant"},
      {"misaligned-read", "A read at a fixed offset is not aligned"},
      {"kernel-write", "A kernel stores through a constant's address"},
      {"host-access", "Host code uses a constant's stand-in as if it were the constant"},
      {"lost-upload", "A constant is uploaded, but the compiler folded its initial value"},
      {"merged-name", "Two unrelated declarations of the library's share a name"},
      {"not-analysed", "Part of the input could not be analysed"},
      {"race", "An upload is not ordered against a reader or another upload"},
      {"interleaved", "Another thread uploads between one thread's upload and its launch"},
      {"dangling-source", "A graph copies into a constant from a stack frame that has returned"},
      {"host-pointer", "An uploaded value holds a host address that the device cannot reach"},
      {"failed-upload", "A copy to a symbol failed"},
      {"partial-write", "A kernel reads unwritten bytes of a partly written constant"},
      {"stale-value", "A kernel reads an old value, although all work is ordered"},
      {"changed-source", "The source of an upload gets a new value before the copy has run"},
      {"dangling-pointer", "A kernel reads a constant that points into freed memory"},
      {"device-fault", "A kernel faulted"},
  });
  return all;
}

}  // namespace cbank::report
