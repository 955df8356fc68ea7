// Findings as SARIF, in the subset that GitHub's code scanning shows on a pull request.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "report/advice/advice.hpp"
#include "report/json.hpp"
#include "report/rule_pages.hpp"
#include "report/source_files.hpp"
#include "report/writers.hpp"

namespace cbank::report {
namespace {

namespace fs = std::filesystem;
using json = nlohmann::ordered_json;

/// Stands for the current folder, which in CI is the repository's root.
constexpr const char* root_id = "%SRCROOT%";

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

std::string absolute_path(const std::string& path) {
  std::error_code ignored;
  return (fs::current_path(ignored) / path).lexically_normal();
}

/// In a message, a lone brace would start a placeholder, and a bracket a link.
std::string escaped(std::string_view text) {
  std::string plain;
  for (const char character : text) {
    if (character == '[' || character == ']' || character == '\\') plain += '\\';
    plain.append(character == '{' || character == '}' ? 2 : 1, character);
  }
  return plain;
}

json message_of(std::string_view text) { return {{"text", escaped(text)}}; }

json place_of(const location& where, source_files& sources) {
  const std::string path = nearby_path(absolute_path(where.file));
  json file = {{"uri", uri_of(path)}};
  if (!path.starts_with('/')) file["uriBaseId"] = root_id;
  // GitHub wants a line even in a binary.
  json region = {{"startLine", std::max<std::uint32_t>(where.line, 1)}};
  if (const std::string code = sources.line(where); !code.empty()) {
    region["snippet"]["text"] = clipped(code, 200);
  }
  return {{"physicalLocation", {{"artifactLocation", file}, {"region", region}}}};
}

/// Leaves out folders and all numbers, so that it outlasts moved lines and new versions. FNV-1a,
/// since `std::hash` may change with the compiler.
std::uint64_t fingerprint_of(const finding& found) {
  std::string text = found.message;
  std::erase_if(text, [](char character) { return character >= '0' && character <= '9'; });
  text += fmt::format("\n{}\n{}\n", name_of(found.rule), found.symbol);
  if (found.where.line != 0) text += fs::path(found.where.file).filename();
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

json text_of(const finding& found, std::span<const cure> cures) {
  const advice help = advise(found, cures);
  std::string links;
  // GitHub shows a related location only where the message links to it.
  for (std::size_t i = 0; i < found.related.size(); ++i) {
    links += fmt::format("[{}]({})\n", escaped(printable(found.related[i].role)), i + 1);
  }
  std::string rest;
  if (!found.binary.empty()) rest += "in " + printable(found.binary) + '\n';
  for (const std::string& copy : found.also_in) rest += "also in " + printable(copy) + '\n';
  if (!help.cause.empty()) rest += printable(help.cause) + '\n';
  if (!help.fix.empty()) rest += "fix: " + printable_lines(help.fix, "");
  // GitHub shows each alert on its own, so each repeats the cure.
  const auto binary_cure = std::ranges::find(cures, found.unit, &cure::binary);
  if (found.facts.why == cause::callers_share && binary_cure != cures.end())
    rest += '\n' + printable_lines(describe(*binary_cure), "");
  const std::string head = printable(found.message) + '\n' + columns(found.evidence, "");
  return {{"text", escaped(head) + links + escaped(rest)}};
}

json results_of(const results& all) {
  json list = json::array();
  source_files sources;
  const std::vector<cure> cures = cures_of(all);
  std::map<std::uint64_t, unsigned> alike;
  for (const finding& found : all.findings) {
    // A package's own name changes with each version, which would open every alert again.
    const bool is_packaged = found.where.line == 0 && !found.member.empty();
    const location shown = is_packaged                ? location{found.member}
                           : found.where.file.empty() ? location{found.binary}
                                                      : found.where;
    json place = place_of(shown, sources);
    if (!found.symbol.empty()) {
      place["logicalLocations"].push_back(
          {{"fullyQualifiedName", found.symbol}, {"kind", "variable"}});
    }
    json result = {{"ruleId", name_of(found.rule)},
                   {"level", name_of(found.level)},
                   {"message", text_of(found, cures)},
                   {"locations", json::array({std::move(place)})},
                   {"occurrenceCount", found.count}};
    const std::uint64_t hash = fingerprint_of(found);
    const std::string fingerprint = fmt::format("{:016x}:{}", hash, ++alike[hash]);
    result["partialFingerprints"]["cbankFinding/v1"] = fingerprint;
    // GitHub reads only this kind. It computes it for a file that exists, and warns if ours
    // differs.
    std::error_code ignored;
    if (!fs::exists(shown.file, ignored))
      result["partialFingerprints"]["primaryLocationLineHash"] = fingerprint;
    for (std::size_t i = 0; i < found.related.size(); ++i) {
      json related = place_of(found.related[i].where, sources);
      related["id"] = i + 1;
      related["message"] = message_of(printable(found.related[i].role));
      result["relatedLocations"].push_back(std::move(related));
    }
    list.push_back(std::move(result));
  }
  return list;
}

json invocation_of(const results& all) {
  json notices = json::array();
  source_files sources;
  for (const failure& failed : all.failures) {
    notices.push_back({{"level", "error"}, {"message", message_of(failed.message)}});
    if (!failed.file.empty())
      notices.back()["locations"].push_back(place_of({failed.file}, sources));
  }
  for (const std::string& gap : all.unchecked) {
    notices.push_back({{"level", "warning"}, {"message", message_of("not checked: " + gap)}});
  }
  for (const std::string& remark : all.remarks) {
    notices.push_back({{"level", "note"}, {"message", message_of(remark)}});
  }
  return {{"executionSuccessful", all.failures.empty()}, {"toolExecutionNotifications", notices}};
}

json driver() {
  json tool = {{"name", "cbank"}, {"version", CBANK_VERSION_STRING}};
  for (const rule& known : rules()) {
    tool["rules"].push_back(
        {{"id", known.name},
         {"shortDescription", message_of(known.summary)},
         {"fullDescription", message_of(std::string(known.summary) + '.')},
         {"help", {{"text", plain_page(known.name)}, {"markdown", markdown_page(known.name)}}}});
  }
  return tool;
}

}  // namespace

std::string to_sarif(const results& all) {
  json run = {{"tool", {{"driver", driver()}}},
              {"invocations", json::array({invocation_of(all)})},
              {"results", results_of(all)}};
  run["originalUriBaseIds"][root_id]["uri"] = uri_of(absolute_path(""));
  return serialise({{"$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                     "sarif-schema-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", json::array({std::move(run)})}});
}

}  // namespace cbank::report
