#include "runtime/base/failure.hpp"

#include <algorithm>
#include <cstdio>
#include <new>
#include <utility>

#include "runtime/base/process.hpp"

namespace cbank::runtime {
namespace {

thread_local cbank_failure kept_failure{};

/// The numbers are cudaError_t's, which a build without the toolkit cannot name.
int nearest_cuda_status(errc code) {
  switch (code) {
    case errc::out_of_memory: return 2;  // cudaErrorMemoryAllocation
    case errc::not_enrolled:
    case errc::unknown_name:
    case errc::type_conflict:
    case errc::linking: return 13;     // cudaErrorInvalidSymbol
    case errc::no_device: return 100;  // cudaErrorNoDevice
    case errc::no_code: return 209;    // cudaErrorNoKernelImageForDevice
    case errc::lease: return 800;      // cudaErrorNotPermitted
    case errc::capture: return 900;    // cudaErrorStreamCaptureUnsupported
    case errc::cuda: return 999;       // cudaErrorUnknown
    default: return 1;                 // cudaErrorInvalidValue
  }
}

void keep_failure(errc code, int status, const char* call, const char* subject, const char* cause) {
  kept_failure.code = static_cast<int>(code);
  kept_failure.cuda_status = status;
  // A very long name is cut so that the cause still fits.
  std::snprintf(kept_failure.message, sizeof kept_failure.message,
                *subject != '\0' ? "cbank::%s(%.300s): %s" : "cbank::%s%s: %s", call, subject,
                cause);
}

}  // namespace

failure::failure(errc kind, std::string why, int status)
    : code(kind),
      cuda_status(status != 0 ? status : nearest_cuda_status(kind)),
      cause(std::move(why)) {}

const cbank_failure& last_failure() noexcept { return kept_failure; }

int report_current_exception(const char* call) noexcept {
  try {
    throw;
  } catch (const failure& caught) {
    keep_failure(caught.code, caught.cuda_status, call, caught.subject.c_str(), caught.what());
  } catch (const std::bad_alloc&) {
    keep_failure(errc::out_of_memory, nearest_cuda_status(errc::out_of_memory), call, "",
                 "out of host memory");
  } catch (const std::exception& caught) {
    keep_failure(errc::invalid_argument, nearest_cuda_status(errc::invalid_argument), call, "",
                 caught.what());
  }
  return kept_failure.code;
}

void print_warnings(const std::string& lines) {
  if (!lines.empty() && !is_set("CBANK_QUIET", "1")) std::fputs(lines.c_str(), stderr);
}

void print_last_failure() noexcept {
  thread_local std::size_t last_printed = 0;
  const std::size_t hash = std::hash<std::string_view>{}(kept_failure.message);
  if (std::exchange(last_printed, hash) != hash && !is_set("CBANK_QUIET", "1"))
    std::fprintf(stderr, "%s\n", kept_failure.message);
}

std::string printable(std::string_view given) {
  constexpr std::size_t longest = 120;
  std::string out = given.size() > longest ? text("...", given.substr(given.size() - longest))
                                           : std::string(given);
  std::ranges::replace_if(out, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
  return out;
}

}  // namespace cbank::runtime
