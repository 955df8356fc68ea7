// Any bytes must give a model or an input error, and the rules must accept any model.
#include <stdexcept>

#include "binary/load.hpp"
#include "check/baseline.hpp"
#include "check/comparison.hpp"
#include "check/rules.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cbank;
  const binary::byte_view bytes(data, size);
  binary::inventory found;
  binary::load_bytes(bytes, "input", {.for_checking = true}, found);
  report::results all = check::check_files(found.files, 64);
  check::compare(found.files, {});
  try {
    check::apply_baseline(binary::as_text(bytes), all);
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
