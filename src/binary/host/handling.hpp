// Follows an address into the functions that it is passed to, and says what becomes of it.
#pragma once

#include "binary/host/callees.hpp"
#include "binary/host/references.hpp"

namespace cbank::binary::host {

enum class effect : std::uint8_t {
  harmless,  ///< It is registered, declared, or asked for its size.
  upload,
  library_write,
  download,
  address_query,
  host_read,
  host_write,
  host_source,  ///< CUDA copies from the host's bytes.
  copied_to,    ///< CUDA is given it as if it were a device pointer.
  kernel_argument,
  escape,
};

/// What an upload's bytes depend on, in the terms of one function.
struct upload_source {
  input_set inputs = 0;
  value size = {};
  std::uint64_t literals = 0;  ///< A hash of the rest of what they depend on.
  value bytes = {};  ///< The pointer to them. One into a callee's frame keeps only its kind.
  value offset = {.kind = form::number};  ///< Into the variable.
  value stream = {};

  /// The same for a caller, which makes this call.
  upload_source seen_from(const call& made, const trace& caller) const;
};

struct handling {
  value address = {};
  effect what = effect::escape;
  std::uint64_t site = 0;
  upload_source source = {};
  bool is_in_frame = false;  ///< It escapes only in that a pointer to its stack frame does.
};

class handling_finder {
 public:
  /// Whether an address that may have other uses too is assumed to have the likeliest one.
  enum class guessing : std::uint8_t { where_likely, never };

  handling_finder(tracer& functions, callees& names, guessing guesses = guessing::where_likely)
      : functions_(functions), names_(names), guesses_(guesses == guessing::where_likely) {}

  /// What a function, with all that it calls, does with the addresses that it takes in `wanted`.
  std::vector<handling> in(std::uint64_t function, const range_set& wanted);

  using filter = std::function<bool(const value&)>;
  /// The same for any values.
  std::vector<handling> collect(const trace& code, const filter& is_wanted);

 private:
  const std::vector<handling>& of_parameter(std::uint64_t function, std::size_t parameter);
  void follow_argument(const trace& code, const call& made, std::size_t position,
                       const value& given, std::vector<handling>& into);
  std::optional<std::size_t> library_target_of(std::uint64_t function, int depth);
  void follow_frame(const trace& code, const call& made, const filter& is_wanted,
                    std::vector<handling>& into);

  tracer& functions_;
  callees& names_;
  bool guesses_;
  std::map<std::pair<std::uint64_t, std::size_t>, std::vector<handling>> parameters_;
  int depth_ = 0;
};

}  // namespace cbank::binary::host
