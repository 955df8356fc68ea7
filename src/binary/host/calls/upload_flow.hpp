// Whether a function has uploaded a variable by the time that it gets to each of its calls.
#pragma once

#include <map>

#include "binary/host/callees.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

/// Where paths meet, the state that comes later in this list is kept.
enum class upload_state : std::uint8_t {
  unreached,  ///< Only an exception or a failed CUDA call leads here.
  done,
  pending,
  skipped,  ///< Some path skips the upload.
  waited,   ///< It has blocked since, so another thread may have uploaded.
  cached,   ///< Static state decides whether the upload is skipped.
};

/// The state after each call that uploads, by its site.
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
  /// The state after a call of the function: `done`, `skipped` or worse.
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
  std::vector<prospect> prospects_;      ///< Whether an upload follows each block, ignoring loops.
  std::vector<std::uint32_t> finished_;  ///< The order in which a depth-first walk left each block.
  std::vector<upload_state> before_;
  upload_state at_return_ = upload_state::unreached;
};

}  // namespace cbank::binary::host
