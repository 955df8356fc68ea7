// The table of constants in `cbank ls`: one row for each variable, with its readers and writers.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "check/copies.hpp"
#include "cli/listing.hpp"
#include "symbols/names.hpp"

namespace cbank::cli {
namespace {

using binary::certainty;
using report::grouped;
using names = std::vector<std::string>;

/// What a module's images say of one of its constants, beyond `check::copy`.
struct device_facts {
  std::span<const std::uint8_t> initial;
  std::set<std::string_view> writers;
};
using fact_map = std::map<std::pair<const binary::module*, std::string_view>, device_facts>;

void add_facts(const binary::module& home, fact_map& into) {
  for (const binary::image& code : home.images) {
    for (const binary::variable& variable : code.variables) {
      device_facts& facts = into[{&home, variable.symbol}];
      if (facts.initial.empty()) facts.initial = variable.initial;
    }
    for (const binary::kernel& user : code.kernels) {
      for (const binary::use& use : user.uses) {
        if (use.written <= certainty::possible) continue;
        into[{&home, code.variables[use.variable].symbol}].writers.insert(user.symbol);
      }
    }
  }
}

/// Copies that agree in name, size and initial value. A binary has no better evidence that they
/// come from one declaration.
struct constant_row {
  std::string name;
  std::vector<const check::copy*> copies;

  const binary::variable& declared() const { return copies.front()->declared; }
};

void add_rows(const check::named_copies& group, const fact_map& facts,
              std::vector<constant_row>& into) {
  using identity = std::tuple<std::uint64_t, bool, std::vector<std::uint8_t>>;
  std::map<identity, std::vector<const check::copy*>> alike;
  for (const check::copy& copy : group.copies) {
    if (!copy.declared.in_bank()) continue;
    const auto initial = facts.at({copy.home, copy.declared.symbol}).initial;
    alike[{copy.declared.size, copy.declared.initialised, {initial.begin(), initial.end()}}]
        .push_back(&copy);
  }
  for (auto& [key, copies] : alike) {
    const std::string place = alike.size() == 1 ? "" : " (" + copies.front()->module_label() + ')';
    into.push_back({group.name + place, std::move(copies)});
  }
}

/// Overloads and instances share a short name, so `--all` spells them out.
names named(const std::set<std::string_view>& functions, bool all) {
  names list;
  for (const std::string_view function : functions) {
    if (all) list.push_back(symbols::source_name(function));
    // Only the first is shown, and the others are counted.
    if (!all) list.push_back(list.empty() ? symbols::short_name(function) : "");
  }
  return list;
}

names readers_of(const constant_row& row, bool all) {
  std::set<std::string_view> sure;
  std::set<std::string_view> possible;
  for (const check::copy* copy : row.copies) {
    for (const check::reader& by : copy->readers) {
      (by.read > certainty::possible ? sure : possible).insert(by.kernel);
    }
  }
  if (!sure.empty()) return named(sure, all);
  names list = named(possible, all);
  for (std::string& name : list) name.insert(0, "perhaps ");
  if (!list.empty()) return list;
  return {std::ranges::any_of(row.copies, &check::copy::may_be_read) ? "none known" : "none"};
}

names writers_of(const constant_row& row, const fact_map& facts, bool all) {
  using binary::host_use;
  std::set<std::string_view> functions;
  bool nameless = false;
  bool doubt = false;
  for (const check::copy* copy : row.copies) {
    const auto& kernels = facts.at({copy->home, copy->declared.symbol}).writers;
    functions.insert(kernels.begin(), kernels.end());
    doubt |= copy->stand_in == nullptr || copy->stand_in->use >= host_use::perhaps_written;
    if (copy->stand_in == nullptr) continue;
    for (const binary::host_site& site : copy->stand_in->writers) {
      nameless |= site.function.empty();
      if (!site.function.empty()) functions.insert(site.function);
    }
  }
  names list = named(functions, all);
  if (nameless) list.emplace_back("host code");
  if (list.empty()) list.emplace_back(doubt ? "unknown" : "none");
  return list;
}

std::string cell(const names& list, std::size_t line, bool all) {
  if (line >= list.size()) return {};
  if (all) return report::clipped(list[line], 100);
  const std::string first = report::clipped(list.front(), 48);
  return list.size() == 1 ? first : fmt::format("{} and {} more", first, grouped(list.size() - 1));
}

}  // namespace

std::string constants_text(std::span<const binary::binary_file> files, std::size_t most) {
  const bool all = most != usual_rows;
  fact_map facts;
  for (const binary::binary_file& file : files) {
    for (const binary::module& home : file.modules) add_facts(home, facts);
  }
  const std::vector<check::named_copies> groups = check::collect_copies(files);
  std::vector<constant_row> constants;
  for (const check::named_copies& group : groups) add_rows(group, facts, constants);
  const auto is_toolkits = [](const constant_row& row) {
    return symbols::is_toolkit_variable(row.declared().symbol);
  };
  const std::size_t hidden = all ? 0 : std::erase_if(constants, is_toolkits);
  std::ranges::stable_sort(constants, std::greater{},
                           [](const constant_row& row) { return row.declared().size; });

  std::vector<names> table{{" bytes", "copies", "constant", "readers", "writers"}};
  bool writers_known = false;
  for (const constant_row& row : std::span(constants).first(std::min(constants.size(), most))) {
    const names readers = readers_of(row, all);
    const names writers = writers_of(row, facts, all);
    writers_known |= writers != names{"unknown"};
    table.push_back(
        {fmt::format("{:>6}", grouped(row.declared().size)),
         fmt::format("{:>6}", grouped(row.copies.size())),
         report::clipped(row.name, all ? 100 : 64) + (is_toolkits(row) ? " (the toolkit's)" : ""),
         cell(readers, 0, all), cell(writers, 0, all)});
    for (std::size_t i = 1; all && i < std::max(readers.size(), writers.size()); ++i) {
      table.push_back({"", "", "", cell(readers, i, all), cell(writers, i, all)});
    }
  }
  if (!writers_known) {
    for (names& row : table) row.pop_back();
  }
  std::string text = constants.empty() ? "" : '\n' + report::columns(table, "  ");
  text += left_out(constants.size(), most, "constants");
  if (hidden > 0 && !constants.empty()) {
    text += fmt::format("  and {} of the toolkit's own; --all shows them\n", grouped(hidden));
  }
  return text;
}

}  // namespace cbank::cli
