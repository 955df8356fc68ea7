// bank-overflow. A module is held to the budget. Objects built with -rdc are also added up, since
// one device link gives them one bank; an `inline` constant that many define counts once.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "binary/bytes.hpp"
#include "check/rules.hpp"
#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

using report::grouped;

struct occupant {
  const binary::binary_file* file;
  const binary::module* home;
  const binary::variable* constant;
};

struct bank {
  std::string architecture = {};
  std::uint64_t bytes = 0;
  std::vector<occupant> occupants = {};
};

/// A finding that lists the largest constants, and is filed under the first.
report::finding describe(bank full, std::string_view subject, std::uint64_t budget) {
  std::ranges::sort(full.occupants, [](const occupant& a, const occupant& b) {
    return std::tie(b.constant->size, a.constant->symbol) <
           std::tie(a.constant->size, b.constant->symbol);
  });
  report::finding found{
      .rule = rule_id::bank_overflow,
      .message = fmt::format("{} {} bytes of constants on {}, {} past the {} of {}", subject,
                             grouped(full.bytes), full.architecture, grouped(full.bytes - budget),
                             budget == binary::bank_capacity ? "constant bank's size" : "budget",
                             grouped(budget))};
  for (const occupant& occupant :
       std::span(full.occupants).first(std::min(full.occupants.size(), most_rows))) {
    found.evidence.push_back({symbols::source_name(occupant.constant->symbol),
                              report::counted(occupant.constant->size, "byte"),
                              binary::label_of(*occupant.file, *occupant.home)});
  }
  if (!full.occupants.empty()) {
    found.symbol = found.evidence.front().front();
    locate(found, *full.occupants.front().file);
  }
  shorten(found, full.occupants.size(), "constants");
  return found;
}

void check_module(const binary::binary_file& file, const binary::module& home, std::uint64_t budget,
                  findings& into) {
  // nvlink reclaims the dead bytes of merged constants when it needs the room.
  const auto needed = [&](const binary::image& code) {
    return code.bank_bytes - slack_bytes(home, code);
  };
  const auto fullest = std::ranges::max_element(home.images, {}, needed);
  if (fullest == home.images.end() || needed(*fullest) <= budget) return;
  bank full{architecture_name(*fullest), needed(*fullest)};
  for (const binary::variable& variable : fullest->variables) {
    if (variable.in_bank()) full.occupants.push_back({&file, &home, &variable});
  }
  report::finding found = describe(std::move(full), binary::label_of(file, home) + " has", budget);
  found.level = report::severity::error;
  found.facts = {cause::full_bank};
  locate(found, file);
  into.push_back(std::move(found));
}

/// The bank that a device link of every relocatable image would have, for each architecture.
class future_link {
 public:
  void add(const binary::binary_file& file, const binary::module& home, const binary::image& code) {
    auto& [sum, symbols] = banks_[architecture_name(code)];
    sum.architecture = architecture_name(code);
    for (const binary::variable& variable : code.variables) {
      // A private constant's symbol holds its module's id, so equal symbols are one constant.
      if (!variable.in_bank() || !symbols.insert(variable.symbol).second) continue;
      sum.bytes = binary::round_up(sum.bytes, variable.alignment) + variable.size;
      sum.occupants.push_back({&file, &home, &variable});
    }
  }

  void check(std::uint64_t budget, findings& into) const {
    const bank* fullest = nullptr;
    for (const auto& [architecture, entry] : banks_) {
      if (fullest == nullptr || entry.first.bytes >= fullest->bytes) fullest = &entry.first;
    }
    // One object that is too large by itself has its own finding.
    if (fullest == nullptr || fullest->bytes <= budget ||
        fullest->occupants.front().home == fullest->occupants.back().home) {
      return;
    }
    report::finding found = describe(*fullest, "these -rdc objects together have", budget);
    found.level = report::severity::warning;
    found.facts = {cause::full_device_link};
    into.push_back(std::move(found));
  }

 private:
  std::map<std::string, std::pair<bank, std::unordered_set<std::string_view>>> banks_;
};

}  // namespace

void find_bank_overflows(file_list files, std::uint64_t budget, findings& into) {
  future_link link;
  for (const binary::binary_file& file : files) {
    for (const binary::module& home : file.modules) {
      check_module(file, home, budget, into);
      for (const binary::image& code : home.images) {
        if (code.relocatable) link.add(file, home, code);
      }
    }
  }
  link.check(budget, into);
}

}  // namespace cbank::check
