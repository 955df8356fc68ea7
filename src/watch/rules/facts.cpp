#include "watch/rules/facts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cbank::watch {

bool is_python(const actor& who, const copy& target) {
  return who.called_by().python && target.source.run_time;
}

report::cause why_shared(const copy& target) {
  using enum report::cause;
  if (target.source.bank) return callers_share_bank;
  return target.source.run_time ? callers_share_module : callers_share;
}

void place_in_binary(report::finding& found, const copy& target) {
  found.unit = found.binary = target.source.object;
}

report::cause why_apart(const copy& read, const copy& written) {
  using enum report::cause;
  const module_source& own = read.source;
  const module_source& other = written.source;
  if (read.context != written.context) return context_copies;
  if (own.run_time || other.run_time) return module_copies;
  if (own.object != other.object && !own.object.empty() && !other.object.empty())
    return binary_copies;
  return read.module == written.module ? static_copies : file_copies;
}

void place_in_modules(report::finding& found, const copy& read, const copy& written,
                      const caller& uploader) {
  found.unit = fmt::format("{} {}", std::min(read.module, written.module),
                           std::max(read.module, written.module));
  found.facts.is_device = read.global;
  if (!uploader.function.empty() && !uploader.python) found.facts.uploaders = {uploader.function};
}

}  // namespace cbank::watch
