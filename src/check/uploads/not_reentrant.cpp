// not-reentrant. A constant has one value for all threads and streams, so two calls of a function
// that uploads and then launches can read each other's. binary/host/calls/sequences.cpp finds such
// functions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "check/binaries.hpp"
#include "check/uploads/rules.hpp"
#include "report/text.hpp"
#include "symbols/names.hpp"
#include "symbols/spelling.hpp"

namespace cbank::check {
namespace {

using binary::protection;

struct step {
  const binary::module* home;
  std::string_view symbol;
  const binary::stand_in_facts* handle;
  const binary::upload_then_launch* found;
};

/// By the constant's name, its least protected upload.
using step_map = std::map<std::string, step>;

binary::source_line line_of_read(const step& one) {
  for (const binary::image& code : one.home->images) {
    const auto reader = std::ranges::find(code.kernels, one.found->kernel, &binary::kernel::symbol);
    if (reader == code.kernels.end()) continue;
    for (const binary::use& read : reader->uses) {
      if (code.variables[read.variable].symbol == one.symbol && read.where.known())
        return read.where;
    }
  }
  return {};
}

report::finding describe(const binary::binary_file& file, const std::string& entry,
                         const step_map& steps) {
  // The largest constant leads, as it is the likeliest to hold the call's own data.
  std::vector<const step_map::value_type*> order;
  for (const auto& one : steps) order.push_back(&one);
  std::ranges::sort(order, {}, [](const auto* one) {
    return std::tuple(one->second.found->held, ~one->second.handle->size,
                      std::string_view(one->first));
  });
  std::vector<std::string> names;
  report::finding found{.rule = rule_id::not_reentrant,
                        .level = report::severity::warning,
                        .symbol = order.front()->first};
  for (const auto* one : order) {
    const auto& [name, its] = *one;
    names.push_back(name);
    if (found.evidence.size() == most_rows) continue;
    const std::string& uploader = its.found->upload.function;
    found.evidence.push_back({name,
                              uploader.empty() ? binary::label_of(file, *its.home)
                                               : "uploaded in " + name_of_host(uploader),
                              "read by " + symbols::short_name(its.found->kernel)});
  }
  shorten(found, order.size(), "constants");
  const step& first = order.front()->second;
  found.message = fmt::format("{} {} shared by all calls of {}, which uploads and then launches",
                              symbols::listed(names, 1), names.size() == 1 ? "is" : "are", entry);
  found.facts = {cause::callers_share};
  found.unit = binary_of(file);
  found.other_symbols.assign(names.begin() + 1, names.end());
  if (first.found->held != protection::none) {
    found.level = report::severity::note;
    found.facts.caveats = {first.found->held == protection::lock ? caveat::lock_held
                                                                 : caveat::hidden_guards};
  }
  const binary::source_line read = line_of_read(first);
  locate(found, file, first.found->upload.where.known() ? first.found->upload.where : read);
  relate(found, read, "read here");
  return found;
}

}  // namespace

void find_non_reentrant(const binary::binary_file& file, findings& into) {
  if (!file.is_library) return;
  // Overloads, and the instances of a template, are one entry point.
  std::map<std::string, step_map> by_entry;
  for (const binary::module& home : file.modules) {
    for (const auto& [symbol, handle] : home.handles) {
      for (const binary::upload_then_launch& one : handle.sequences) {
        const std::string entry = one.entry.empty()
                                      ? fmt::format("the function at {:#x}", one.entry_address)
                                      : symbols::short_name(one.entry);
        const step next{&home, symbol, &handle, &one};
        step& kept = by_entry[entry].try_emplace(symbols::source_name(symbol), next).first->second;
        if (one.held < kept.found->held) kept = next;
      }
    }
  }
  for (const auto& [entry, steps] : by_entry) into.push_back(describe(file, entry, steps));
}

}  // namespace cbank::check
