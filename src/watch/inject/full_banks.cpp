// PTX whose constants do not fit in the constant bank. CUDA says only that it is invalid.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "binary/bytes.hpp"
#include "binary/device/ptx/reader.hpp"
#include "symbols/names.hpp"
#include "watch/inject/recorder.hpp"

namespace cbank::watch {

void recorder::check_code(std::string_view text) const try {
  constexpr std::size_t most_named = 3;
  if (!binary::is_ptx(text) || !binary::may_declare_variables(text, binary::scope::constants))
    return;
  binary::image code = binary::read_ptx(text, binary::scope::constants);
  if (code.bank_bytes <= binary::bank_capacity) return;
  if (context != nullptr) process.known_streams.context(context);
  events::full_bank full{{.thread = thread.thread, .site = process.sites.here()}, code.bank_bytes};
  std::ranges::stable_sort(code.variables, std::greater{}, &binary::variable::size);
  for (const binary::variable& constant : code.variables) {
    if (constant.in_bank() && full.largest.size() < most_named)
      full.largest.push_back(
          {.name = symbols::source_name(constant.symbol), .size = constant.size});
  }
  process.emit(full);
} catch (const binary::input_error&) {  // NOLINT(bugprone-empty-catch): the PTX really is invalid.
}

// PTX ends with a NUL, and every other form of code has one among its first bytes.
void recorder::check_code(const void* code) const {
  if (code != nullptr) check_code(std::string_view(static_cast<const char*>(code)));
}

void recorder::check_code_in(const char* path) const {
  std::error_code ignored;
  if (path == nullptr || !std::filesystem::is_regular_file(path, ignored)) return;
  std::string text;
  std::getline(std::ifstream(path, std::ios::binary), text, '\0');
  check_code(text);
}

}  // namespace cbank::watch
