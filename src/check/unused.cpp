// unused. nvcc keeps every constant that a file declares, read or not.
#include <fmt/format.h>

#include <algorithm>

#include "check/rules.hpp"
#include "report/text.hpp"

namespace cbank::check {
namespace {

/// clang gives a private variable the symbol that the C++ ABI does; nvcc does not.
bool is_uploaded_under_clang(const copy& one) {
  const std::string& symbol = one.declared.symbol;
  return (symbol.starts_with("_ZL") || symbol.find("12_GLOBAL__N_1") != std::string::npos) &&
         one.handle != nullptr && one.handle->use == binary::host_use::written;
}

}  // namespace

void find_unused(const named_copies& group, findings& into) {
  const auto may_be_used = [](const copy& one) {
    // Before the device link, another object may read an external constant.
    return !one.is_constant() || !one.readers.empty() || one.may_be_read ||
           (one.relocatable && one.declared.external);
  };
  if (std::ranges::any_of(group.copies, may_be_used)) return;
  report::finding found{
      .rule = "unused",
      .level = report::severity::note,
      .symbol = group.name,
      .message = fmt::format("no kernel reads {}", group.name),
      .cause =
          "It takes room in the bank all the same, even if its value was folded into the code.",
      .fix = "remove it, or make it constexpr if its value is fixed",
      .where = {group.copies.front().file->path}};
  for (const copy& one : std::span(group.copies).first(std::min(group.copies.size(), most_rows))) {
    found.evidence.push_back({one.module_label(), report::counted(one.declared.size, "byte")});
  }
  if (std::ranges::any_of(group.copies, is_uploaded_under_clang)) {
    found.cause +=
        " If a kernel in another file should see this upload: clang turns a private copy that its "
        "own file never writes into its initial value.";
  }
  shorten(found, group.copies.size(), "copies");
  into.push_back(std::move(found));
}

}  // namespace cbank::check
