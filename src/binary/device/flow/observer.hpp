// Turns the loads, stores, calls and escapes of a routine into uses and faults, once the values of
// its registers have settled.
#pragma once

#include "binary/device/flow/blocks.hpp"
#include "binary/device/flow/recorder.hpp"
#include "binary/device/flow/value.hpp"

namespace cbank::binary {

/// What a function does when it is called with certain values.
struct summary {
  use_set uses = {};
  std::uint64_t divergent_reads = 0;
  std::vector<std::pair<std::uint64_t, value>> results = {};  ///< By the key of their port.
};

class observer {
 public:
  struct setting {
    const routine& code;
    block_graph& blocks;
    const use_recorder& recorder;
    const arithmetic& values;
    std::uint32_t function;
    bool given_addresses;  ///< Its caller passes addresses, and perhaps what guards their use.
  };

  observer(const setting& where, summary& into);

  /// `operand` is the value of the step's first operand.
  void see(const step& step, const value& operand);
  void see_call(const step& step, const summary& callee);
  void escape(const step& step, const value& address);
  void finish();

  /// Whether it met an address that could be too many things.
  bool lost_track() const { return lost_track_; }
  /// For a routine that cannot be followed: every address that it takes is lost.
  void lose_everything();

 private:
  struct pending_load {
    const step* by;
    value address;
  };
  static constexpr std::size_t none = ~std::size_t{0};

  code_site site_of(const step& step) const { return {at_.function, step.instruction}; }
  bool is_guarded(const step& step);
  /// The variables that an address with a named origin can be in.
  std::vector<std::uint32_t> variables_of(const value& address) const;

  void load_named(const pending_load& load);
  void load_fixed(const pending_load& load);
  void load_indexed(std::span<const pending_load> loads);
  void load_table(const pending_load& load, std::uint32_t table);
  void read(const pending_load& load, std::uint32_t index, std::int64_t offset, certainty sure);
  void judge(const pending_load& load, std::uint32_t index, std::int64_t offset, bool inferred);
  void store(const step& step, const value& address);

  setting at_;
  summary& into_;
  std::vector<std::size_t> last_load_;  ///< For each register, the load whose result it holds.
  std::vector<pending_load> loads_;
  std::optional<std::uint32_t> last_divergent_;  ///< The instruction that was counted last.
  bool lost_track_ = false;
};

}  // namespace cbank::binary
