// Tells what a call means from its callee: by name, or by what the callee calls in turn.
#pragma once

#include <map>
#include <set>

#include "binary/host/flow/tracer.hpp"
#include "binary/host/known_calls.hpp"

namespace cbank::binary::host {

class callees {
 public:
  explicit callees(tracer& functions);

  /// Also finds the functions of a static cudart in a stripped file.
  known_call meaning_of(std::uint64_t function);

  /// Whether a function with this role has a name in the file.
  bool names_any(role wanted) const { return named_.contains(wanted); }

  /// Whether the function has this role, or calls one that has, within `depth` calls.
  bool leads_to(std::uint64_t function, role wanted, int depth);

  /// The same for a trait, through functions of no great size.
  bool leads_to(std::uint64_t function, trait wanted, int depth);

  /// Whether a function calls Python's own, as one does that converts its arguments.
  bool is_binding(const trace& code) const;

  /// Whether it does nothing with its parameters but hand them to a kernel.
  bool is_stub(std::uint64_t function);

  /// `leads_to` through small functions only, such as a `std::lock_guard`'s constructor.
  bool briefly_leads_to(std::uint64_t function, role wanted);

  /// Notes where cudart's function that registers a kernel or a variable lies.
  void note_registrar(std::uint64_t function) { registrar_ = function; }

  /// For a tracer's `foreknowledge`.
  call_outcome outcome_of(std::uint64_t function);

  /// Whether a call that `caller` makes may block until another thread has acted.
  bool may_wait(const trace& caller, const call& made);

  bool never_returns(std::uint64_t function);

 private:
  bool is_cuda_function(std::uint64_t function);
  known_call meaning_from_code(std::uint64_t function);
  bool search(std::uint64_t function, role wanted, int depth, std::size_t largest);

  tracer& functions_;
  std::uint64_t registrar_ = 0;
  bool has_wrappers_ = false;  ///< It links cbank::banks.
  std::set<role> named_;
  std::unordered_map<std::uint64_t, known_call> meanings_;
  std::unordered_map<std::uint64_t, call_outcome> outcomes_;
  std::map<std::tuple<std::uint64_t, role, int, std::size_t>, bool> searched_;
  std::map<std::tuple<std::uint64_t, trait, int>, bool> traits_;
};

}  // namespace cbank::binary::host
