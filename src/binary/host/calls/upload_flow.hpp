// Whether a function has uploaded a variable by the time that it gets to each of its calls.
#pragma once

#include <map>

#include "binary/host/callees.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

/// Where paths meet, the later one is kept.
enum class upload_state : std::uint8_t {
  unreached,  ///< But for exceptions, and after a call of CUDA has failed.
  done,
  pending,
  skipped,  ///< Some path leaves it out.
  waited,   ///< Another thread may have had its turn since.
  cached,   ///< Static state decides whether it is left out.
};

/// What the calls that upload leave, by their sites.
using upload_map = std::map<std::uint64_t, upload_state>;

struct flow_options {
  upload_state at_entry = upload_state::pending;
  /// A callee has had its launch already. So a call through a pointer may well hand the next step
  /// to another thread.
  bool is_past_launch = false;
  /// It converts Python's arguments for a callee that uploads, so the static state that it tests is
  /// the interpreter's.
  bool is_binding = false;
};

class upload_flow {
 public:
  upload_flow(const trace& code, const upload_map& uploads, callees& names,
              flow_options options = {});

  upload_state before(const call& made) const {
    return before_[static_cast<std::size_t>(&made - code_.calls.data())];
  }
  /// What a call of the function leaves: `done`, or `skipped` at least.
  upload_state at_return() const;

  void add_calls_after_upload(std::vector<code_extent>& into) const;

 private:
  enum class prospect : std::uint8_t { never, perhaps, surely };

  void rank_blocks();
  upload_state skipped_by(input_set condition) const;
  std::span<const call> calls_in(std::uint32_t block) const;
  upload_state run(std::uint32_t block, upload_state now);
  upload_state after(const call& made, upload_state now, input_set condition);
  upload_state along(std::uint32_t from, std::uint32_t to, upload_state now) const;

  const trace& code_;
  const upload_map& uploads_;
  callees& names_;
  flow_options options_;
  std::vector<prospect> prospects_;      ///< Of an upload, from each block on, without going round.
  std::vector<std::uint32_t> finished_;  ///< The order in which a depth-first walk left each block.
  std::vector<upload_state> before_;
  upload_state at_return_ = upload_state::unreached;
};

}  // namespace cbank::binary::host
