#pragma once

// The runtime's one exception, its message, and how it becomes a status.

#include <cbank/error.hpp>

#include <concepts>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace cbank::runtime {

/// Thrown inside the runtime. `guarded` turns it into what the C interface returns.
struct failure : std::exception {
  failure(errc kind, std::string why, int status = 0);

  const char* what() const noexcept override { return cause.c_str(); }

  errc code;
  int cuda_status;
  std::string cause;
  std::string subject;  ///< The constant's name, filled in by the nearest caller that knows it.
};

inline void append(std::string& out, std::string_view part) { out += part; }
void append(std::string& out, std::integral auto part) { out += std::to_string(part); }

template <class... Parts>
std::string text(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

template <class... Parts>
[[noreturn]] void fail(errc code, const Parts&... parts) {
  throw failure(code, text(parts...));
}

/// Runs `work`, and gives a failure that has no subject the one that `name()` returns.
template <class Name, class Work>
decltype(auto) with_subject(Name&& name, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (failure& caught) {
    if (caught.subject.empty()) caught.subject = std::forward<Name>(name)();
    throw;
  }
}

const cbank_failure& last_failure() noexcept;

/// Stores the exception being handled as this thread's last failure, and returns its kind.
int report_current_exception(const char* call) noexcept;

/// Runs `work`, and returns CBANK_OK or the kind of the failure that it threw.
template <class Work>
int guarded(const char* call, Work&& work) noexcept {
  try {
    std::forward<Work>(work)();
    return CBANK_OK;
  } catch (...) {
    return report_current_exception(call);
  }
}

/// Writes to standard error, unless CBANK_QUIET=1.
void print_warnings(const std::string& lines);

/// Unchanged code does not know to ask cbank for the cause, and `<<<>>>` drops even the status. A
/// repeat on the same thread is left out.
void print_last_failure() noexcept;

/// A name or path from the program: short enough for two in a message, and harmless in a terminal.
std::string printable(std::string_view given);

}  // namespace cbank::runtime
