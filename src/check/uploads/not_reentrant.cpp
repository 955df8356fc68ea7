// not-reentrant. A constant has one value for all threads, streams and objects, so a launch can
// read what another caller has uploaded. binary/host/calls finds the ways in which that can happen.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/binaries.hpp"
#include "check/uploads/rules.hpp"
#include "symbols/names.hpp"
#include "symbols/spelling.hpp"

namespace cbank::check {
namespace {

using binary::protection;
using binary::sharing;

struct step {
  const binary::module* home;
  std::string_view symbol;
  const binary::stand_in_facts* stand_in;
  const binary::upload_then_launch* found;
};

/// By the constant's name, its gravest upload.
using step_map = std::map<std::string, step>;

binary::source_line line_of_read(const step& upload) {
  for (const binary::image& code : upload.home->images) {
    const auto reader =
        std::ranges::find(code.kernels, upload.found->kernel, &binary::kernel::symbol);
    if (reader == code.kernels.end()) continue;
    for (const binary::use& read : reader->uses) {
      if (code.variables[read.variable].symbol == upload.symbol && read.where.known())
        return read.where;
    }
  }
  return {};
}

/// To name a variable in CBANK_ISOLATE cures every kind but a cached upload, which it breaks.
bool is_fault(const step& upload, const binary::binary_file& file) {
  const bool is_isolated = upload.stand_in->is_isolated;
  if (upload.found->kind == sharing::cached_upload) return is_isolated || file.is_library;
  return upload.found->can_overlap && !is_isolated;
}

report::severity level_of(const step& upload) {
  if (upload.stand_in->is_isolated) return report::severity::error;
  // Callers often agree on a value that they set apart, or that is cached.
  const sharing kind = upload.found->kind;
  const bool may_be_meant = kind == sharing::setter_and_launcher || kind == sharing::cached_upload;
  return may_be_meant || upload.found->held != protection::none ? report::severity::note
                                                                : report::severity::warning;
}

/// Sorts the gravest first.
auto rank_of(const step& upload) {
  return std::tuple(-static_cast<int>(level_of(upload)), upload.found->kind, upload.found->held);
}

struct kind_wording {
  const char* message;  ///< It follows "x is". `{0}` is the entry point, and `{1}` the launcher.
  cause why;
};

kind_wording wording_of(const step& upload) {
  switch (upload.found->kind) {
    case sharing::per_call:
      return {"shared by all calls of {0}, which uploads and then launches", cause::callers_share};
    case sharing::newer_object_wins:
      return {"shared by all objects of {0}, which uploads what {1} launches with",
              cause::objects_share};
    case sharing::setter_and_launcher:
      return {"shared by all callers of {0}, which uploads what {1} launches with",
              cause::separate_setter};
    case sharing::cached_upload: break;
  }
  if (!upload.stand_in->is_isolated)
    return {"shared by all calls of {0}, which uploads only on change", cause::cached_upload};
  return {"named by CBANK_ISOLATE, but {0} uploads only on change", cause::named_cached_upload};
}

std::set<caveat> caveats_of(const binary::upload_then_launch& found) {
  if (found.kind == sharing::cached_upload) return {};
  switch (found.held) {
    case protection::interpreter_lock: return {caveat::interpreter_lock};
    case protection::own_part: return {caveat::own_part};
    case protection::some_threads: return {caveat::some_threads};
    case protection::lock: return {caveat::lock_held};
    case protection::unknown: return {caveat::hidden_guards};
    default: return {};
  }
}

report::finding describe(const binary::binary_file& file, const std::string& entry,
                         const step_map& steps) {
  // The largest constant leads, as it is the likeliest to hold the call's own data. An object's
  // constants often have equal sizes, and then the first that it uploads leads.
  std::vector<const step_map::value_type*> order;
  for (const auto& named : steps) order.push_back(&named);
  std::ranges::sort(order, {}, [](const auto* named) {
    const binary::upload_then_launch& found = *named->second.found;
    return std::tuple(rank_of(named->second), ~named->second.stand_in->size,
                      found.kind == sharing::newer_object_wins ? found.upload_address : 0,
                      std::string_view(named->first));
  });
  const step& first = order.front()->second;
  std::vector<std::string> names;
  report::finding found{
      .rule = rule_id::not_reentrant, .level = level_of(first), .symbol = order.front()->first};
  for (const auto* named : order) {
    const auto& [name, upload] = *named;
    names.push_back(name);
    if (found.evidence.size() == most_rows) continue;
    const std::string& uploader = upload.found->upload.function;
    found.evidence.push_back({name,
                              uploader.empty() ? binary::label_of(file, *upload.home)
                                               : "uploaded in " + name_of_host(uploader),
                              "read by " + symbols::short_name(upload.found->kernel)});
  }
  shorten(found, order.size(), "constants");
  found.other_symbols.assign(names.begin() + 1, names.end());
  const auto [message, why] = wording_of(first);
  found.message =
      fmt::format("{} {} {}", symbols::listed(names, 1), names.size() == 1 ? "is" : "are",
                  fmt::format(fmt::runtime(message), entry, name_of_host(first.found->launcher)));
  found.facts = {why, caveats_of(*first.found)};
  found.unit = binary_of(file);
  const binary::source_line read = line_of_read(first);
  locate(found, file, first.found->upload.where.known() ? first.found->upload.where : read);
  relate(found, read, "read here");
  return found;
}

}  // namespace

void find_non_reentrant(const binary::binary_file& file, findings& into) {
  // Overloads, and the instances of a template, are one entry point. Each cause has its own fix.
  std::map<std::pair<std::string, cause>, step_map> by_entry;
  for (const binary::module& home : file.modules) {
    for (const auto& [symbol, stand_in] : home.stand_ins) {
      for (const auto* list : {&stand_in.sequences, &stand_in.handovers}) {
        for (const binary::upload_then_launch& found : *list) {
          const step upload{&home, symbol, &stand_in, &found};
          if (!is_fault(upload, file)) continue;
          const std::string entry = found.entry.empty()
                                        ? fmt::format("the function at {:#x}", found.entry_address)
                                        : symbols::short_name(found.entry);
          step_map& steps = by_entry[{entry, wording_of(upload).why}];
          step& kept = steps.try_emplace(symbols::source_name(symbol), upload).first->second;
          if (rank_of(upload) < rank_of(kept)) kept = upload;
        }
      }
    }
  }
  for (const auto& [entry, steps] : by_entry) into.push_back(describe(file, entry.first, steps));
}

}  // namespace cbank::check
