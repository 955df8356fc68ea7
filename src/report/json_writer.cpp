// Findings as JSON.
#include "report/advice/advice.hpp"
#include "report/json.hpp"
#include "report/writers.hpp"

namespace cbank::report {

using json = nlohmann::ordered_json;

namespace {

json text_or_null(const std::string& text) { return text.empty() ? json() : json(text); }

json finding_json(const finding& found, const advice& help) {
  json related = json::array();
  for (const auto& [where, role] : found.related) {
    related.push_back({{"file", where.file}, {"line", where.line}, {"role", role}});
  }
  return {{"rule", name_of(found.rule)},
          {"severity", name_of(found.level)},
          {"symbol", text_or_null(found.symbol)},
          {"message", found.message},
          {"file", text_or_null(found.where.file)},
          {"line", found.where.line == 0 ? json() : json(found.where.line)},
          {"evidence", found.evidence},
          {"cause", help.cause},
          {"fix", help.fix},
          {"count", found.count},
          {"related", std::move(related)},
          {"binary", text_or_null(found.binary)},
          {"also_in", found.also_in},
          {"other_symbols", found.other_symbols}};
}

}  // namespace

std::string serialise(const json& document) {
  return document.dump(2, ' ', true, json::error_handler_t::replace) + '\n';
}

json failures_json(std::span<const failure> failures) {
  json list = json::array();
  for (const failure& failed : failures) {
    list.push_back({{"file", text_or_null(failed.file)}, {"message", failed.message}});
  }
  return list;
}

std::string to_json(const results& all) {
  const std::vector<cure> cures = cures_of(all);
  json findings = json::array();
  for (const finding& found : all.findings)
    findings.push_back(finding_json(found, advise(found, cures)));
  json listed_cures = json::array();
  for (const cure& binary_cure : cures) {
    listed_cures.push_back({{"binary", binary_cure.binary},
                            {"variables", binary_cure.variables},
                            {"unsure", binary_cure.unsure},
                            {"command", text_or_null(binary_cure.command)},
                            {"line", binary_cure.line}});
  }
  return serialise({{"version", json_version},
                    {"findings", std::move(findings)},
                    {"cures", std::move(listed_cures)},
                    {"failures", failures_json(all.failures)},
                    {"remarks", all.remarks},
                    {"unchecked", all.unchecked}});
}

}  // namespace cbank::report
