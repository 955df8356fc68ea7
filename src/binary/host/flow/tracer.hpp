// Traces host functions on demand, and remembers them.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "binary/host/flow/trace.hpp"
#include "binary/host/known_calls.hpp"
#include "binary/host/processor.hpp"

namespace cbank::binary::host {

/// Whether it leads to a static variable that may change. An array with an initialiser that is read
/// by index is taken for a table that lacks its `const`.
inline bool is_state(const host_image& host, const value& place) {
  return place.kind == form::address && !host.is_read_only(place.number) &&
         (place.exact || host.region_at(place.number) == nullptr);
}

/// What a call leaves behind.
struct call_outcome {
  input_set result = other_inputs;
  bool gives_address = false;  ///< It is cudaGetSymbolAddress.
  trait does = trait::none;
};

/// What an earlier look at the code has shown.
struct foreknowledge {
  std::function<call_outcome(std::uint64_t function)> outcome_of = [](auto) {
    return call_outcome{};
  };
  /// The static variables that keep a device address, each with its stand-in.
  std::map<std::uint64_t, std::uint64_t> kept_addresses = {};
};

class tracer {
 public:
  explicit tracer(const host_image& host, foreknowledge known = {})
      : host_(host), known_(std::move(known)) {}

  const foreknowledge& known() const { return known_; }
  const host_image& image() const { return host_; }

  /// From `address` to the end of its function; empty if that is not code. It lives as long as the
  /// tracer.
  const trace& trace_of(std::uint64_t address);

  /// The function that a PLT entry leads to. Any other address is returned as it is.
  std::uint64_t resolve(std::uint64_t address);

  /// The parameter that a small function only hands back, as `std::forward` does when not inlined.
  std::optional<std::size_t> parameter_returned(std::uint64_t function);

  /// For the functions that are traced from now on.
  void add_stand_in(std::uint64_t address) { stand_ins_.insert(address); }
  bool is_stand_in(const value& pointer) const {
    return pointer.is(form::address) && stand_ins_.contains(pointer.number);
  }

 private:
  const host_image& host_;
  foreknowledge known_;
  std::unordered_set<std::uint64_t> stand_ins_;
  std::unordered_map<std::uint64_t, trace> traces_;
  std::unordered_map<std::uint64_t, std::uint64_t> resolved_;
  int depth_ = 0;
};

}  // namespace cbank::binary::host
