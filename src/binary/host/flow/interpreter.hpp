// Carries out steps on what is known, and records the calls and events among them.
#pragma once

#include "binary/host/flow/state.hpp"
#include "binary/host/flow/tracer.hpp"

namespace cbank::binary::host {

class interpreter {
 public:
  interpreter(tracer& functions, address_range extent, trace& out);

  joiner& values() { return values_; }

  /// Nothing is recorded until the states have settled.
  void start_recording() { recording_ = true; }
  void finish(std::span<const step> all);

  /// Returns false if the block ends in a call that never returns.
  bool run(std::span<const step> steps, state& now, bool in_handler);

 private:
  void expose_frame(const state& now);
  value number(std::uint64_t plain) const;
  value compute(const step& step, const state& now);
  bool holds_stream(const value& place) const;
  value load(const step& step, const state& now);
  void store(const step& step, state& now);
  bool transfer(const step& step, state& now, bool in_handler);
  call describe_call(const step& step, const state& now);
  input_set inputs_of_result(const call& made, const call_outcome& outcome) const;
  void return_from(const call& made, state& now);
  void note(event::kind what, std::uint64_t site, const value& address, input_set stored = 0);

  tracer& functions_;
  const host_image& host_;
  convention rules_;
  address_range extent_;
  trace& out_;
  joiner values_;
  std::set<std::int64_t> filled_by_cuda_;  ///< Local variables that have got a device address.
  /// Where streams have been created in the frame, and how many bytes may hold them.
  std::map<std::int64_t, std::int64_t> streams_;
  bool recording_ = false;
  std::vector<std::uint64_t> loaded_;
  std::vector<std::uint64_t> bases_;
};

}  // namespace cbank::binary::host
