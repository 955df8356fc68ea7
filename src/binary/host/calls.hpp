#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "binary/host/image.hpp"

namespace cbank::binary {

/// A number or an address, and the instruction that produced it.
struct known_value {
  std::uint64_t value = 0;
  std::uint64_t site = 0;  ///< 0 if the value is not known.

  bool is(std::uint64_t number) const { return site != 0 && value == number; }
};

/// A call or a tail call, with what is known of the six integer arguments.
struct host_call {
  std::uint64_t target = 0;  ///< 0 for a call through an unknown pointer.
  std::array<known_value, 6> arguments = {};
  std::vector<std::uint64_t> loaded = {};  ///< Every value produced since the previous call.
};

/// An instruction that mentions an address or a large number.
struct host_mention {
  std::uint64_t site = 0;
  std::uint64_t target = 0;
  std::uint8_t length = 0;
  bool takes_address = false;  ///< Rather than reading or writing what is there.
};

struct function_trace {
  std::vector<host_call> calls;
  std::vector<host_mention> mentions;  ///< Sorted.
  std::vector<std::uint64_t> stored;   ///< The sites of values that go from a register to memory.

  bool fully_decoded = true;

  /// The instruction around `place`, if it does mention `target`.
  const host_mention* mention_of(std::uint64_t target, std::uint64_t place) const;
};

/// Decodes functions in address order, tracking the constants in registers.
class call_tracer {
 public:
  explicit call_tracer(const host_image& host) : host_(host) {}

  /// The trace from `address` to the end of its function. It lives as long as the tracer.
  const function_trace& trace(std::uint64_t address);

 private:
  const host_image& host_;
  std::unordered_map<std::uint64_t, function_trace> traces_;
};

}  // namespace cbank::binary
