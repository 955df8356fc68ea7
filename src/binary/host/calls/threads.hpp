// Tells whether the threads that a file starts can be in two calls that upload and launch at once.
#pragma once

#include "binary/host/calls/callers.hpp"
#include "binary/host/calls/sequence.hpp"

namespace cbank::binary::host {

struct thread_question {
  std::uint64_t stand_in = 0;
  meeting_point met = {};

  auto operator<=>(const thread_question&) const = default;
};

struct thread_answer {
  /// Set if it can overlap a call for the same variable, to the weaker protection of the two.
  std::optional<protection> overlap = {};
  bool is_left_running = false;  ///< It is on a thread that outlasts the call into the file.
  bool has_c_entry = false;      ///< An exported function with a C name leads to it.
};

/// An answer for each question. They come together because each search reads all the code.
std::vector<thread_answer> find_overlaps_on_threads(std::span<const thread_question> questions,
                                                    const call_tools& with);

}  // namespace cbank::binary::host
