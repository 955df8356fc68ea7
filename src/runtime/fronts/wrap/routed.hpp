#pragma once

// What every route does around its work.

#include <functional>

#include "runtime/base/own_call.hpp"
#include "runtime/base/process.hpp"
#include "runtime/base/right_of_way.hpp"
#include "runtime/fronts/wrap/routes.hpp"
#include "runtime/model/record.hpp"

namespace cbank::runtime {

/// Makes a wrapper's real call, and throws if CUDA refuses it.
class real_call {
 public:
  struct refusal {};

  explicit real_call(const cbank_real_call& call) : call_(call) {}

  void operator()(const void* first = nullptr, const void* second = nullptr) {
    was_made = true;
    const own_call inside;
    if (call_.make(call_.closure, const_cast<void*>(first), const_cast<void*>(second)) != 0)
      throw refusal();
  }

  bool was_made = false;
  bool is_quiet = false;  ///< A failure is CUDA's own, which it would not print.

 private:
  const cbank_real_call& call_;
};

/// Runs `work(real)`. `as_given` is the real call's first argument for the program's own call.
template <class Work>
int routed(const cbank_real_call& call, const void* as_given, Work work) noexcept {
  const auto pass_on = [&] {
    const int status = call.make(call.closure, const_cast<void*>(as_given), nullptr);
    return status != 0 ? cbank_was_refused : CBANK_OK;
  };
  if (own_call::is_active() || inherited_cuda()) return pass_on();
  right_of_way::give();
  real_call real(call);
  try {
    work(real);
    return CBANK_OK;
  } catch (const real_call::refusal&) {
    return cbank_was_refused;
  } catch (failure& caught) {
    // Where there is no GPU or no code for it, or CUDA is shutting down, cudart says so itself.
    const bool is_cudas = caught.code == errc::no_device || caught.code == errc::no_code ||
                          (is_exiting() && caught.code != errc::bank);
    if (is_cudas && !real.was_made) return pass_on();
    const int kind = guarded("bank", [&] {
      caught.cause = text("in ", call.name, ", ", caught.cause);
      throw;
    });
    if (!real.is_quiet) print_last_failure();
    return kind;
  } catch (...) {
    return report_current_exception("bank");
  }
}

/// The same for work that makes no real call. `name` is the wrapped one's.
template <class Work>
int routed_query(const char* name, Work work) noexcept {
  const cbank_real_call nothing{name, [](void*, void*, void*) { return 0; }, nullptr};
  return routed(nothing, nullptr, [&](real_call&) { work(); });
}

}  // namespace cbank::runtime
