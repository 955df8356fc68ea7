#include <fmt/format.h>

#include <cctype>

#include "report/json.hpp"
#include "report/writers.hpp"

namespace cbank::report {

using json = nlohmann::ordered_json;

namespace {

json text_or_null(const std::string& text) { return text.empty() ? json() : json(text); }

json finding_json(const finding& one) {
  json related = json::array();
  for (const auto& [where, role] : one.related) {
    related.push_back({{"file", where.file}, {"line", where.line}, {"role", role}});
  }
  return {{"rule", one.rule},
          {"severity", name_of(one.level)},
          {"symbol", text_or_null(one.symbol)},
          {"message", one.message},
          {"file", text_or_null(one.where.file)},
          {"line", one.where.line == 0 ? json() : json(one.where.line)},
          {"evidence", one.evidence},
          {"cause", one.cause},
          {"fix", one.fix},
          {"count", one.count},
          {"related", std::move(related)},
          {"binary", text_or_null(one.binary)},
          {"also_in", one.also_in}};
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char character : path) {
    const auto byte = static_cast<unsigned char>(character);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view("/-._~").find(character) != std::string_view::npos;
    uri += plain ? std::string(1, character) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

json sarif_text(std::string_view text) { return {{"text", text}}; }

json sarif_locations(const location& where, const std::string& symbol) {
  json place = json::object();
  if (!where.file.empty()) {
    place["physicalLocation"]["artifactLocation"]["uri"] = uri_of(where.file);
    if (where.line != 0) place["physicalLocation"]["region"]["startLine"] = where.line;
  }
  if (!symbol.empty()) {
    place["logicalLocations"].push_back({{"fullyQualifiedName", symbol}, {"kind", "variable"}});
  }
  return place.empty() ? json::array() : json::array({place});
}

json sarif_result(const finding& one) {
  std::string message = printable(one.message) + '\n' + columns(one.evidence, "");
  if (!one.cause.empty()) message += printable(one.cause) + '\n';
  if (!one.fix.empty()) message += "fix: " + printable(one.fix);
  return {{"ruleId", one.rule},
          {"level", name_of(one.level)},
          {"message", sarif_text(message)},
          {"locations", sarif_locations(one.where, one.symbol)},
          {"occurrenceCount", one.count}};
}

json sarif_invocation(const results& all) {
  json notifications = json::array();
  for (const failure& one : all.failures) {
    notifications.push_back({{"level", "error"},
                             {"message", sarif_text(one.message)},
                             {"locations", sarif_locations({one.file}, {})}});
  }
  for (const std::string& remark : all.remarks) {
    notifications.push_back({{"level", "note"}, {"message", sarif_text(remark)}});
  }
  return {{"executionSuccessful", all.failures.empty()},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string serialise(const json& document) {
  return document.dump(2, ' ', true, json::error_handler_t::replace) + '\n';
}

json failures_json(std::span<const failure> failures) {
  json list = json::array();
  for (const failure& one : failures) {
    list.push_back({{"file", text_or_null(one.file)}, {"message", one.message}});
  }
  return list;
}

std::string to_json(const results& all) {
  json findings = json::array();
  for (const finding& one : all.findings) findings.push_back(finding_json(one));
  return serialise({{"version", json_version},
                    {"findings", std::move(findings)},
                    {"failures", failures_json(all.failures)},
                    {"remarks", all.remarks},
                    {"unchecked", all.unchecked}});
}

std::string to_sarif(const results& all) {
  json driver = {{"name", "cbank"}, {"version", CBANK_VERSION_STRING}};
  for (const rule& one : rules()) {
    driver["rules"].push_back({{"id", one.id}, {"shortDescription", sarif_text(one.summary)}});
  }
  json run = {{"tool", {{"driver", driver}}},
              {"invocations", json::array({sarif_invocation(all)})},
              {"results", json::array()}};
  for (const finding& one : all.findings) run["results"].push_back(sarif_result(one));
  return serialise({{"$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                     "sarif-schema-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", json::array({std::move(run)})}});
}

}  // namespace cbank::report
