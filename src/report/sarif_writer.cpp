// Findings as SARIF, in the subset that GitHub's code scanning shows on a pull request.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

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

/// In a message, a lone brace would start a placeholder.
json message_of(std::string_view text) {
  std::string escaped;
  for (const char one : text) escaped.append(one == '{' || one == '}' ? 2 : 1, one);
  return {{"text", escaped}};
}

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
std::uint64_t fingerprint_of(const finding& one) {
  std::string text = one.message;
  std::erase_if(text, [](char character) { return character >= '0' && character <= '9'; });
  text += '\n' + one.rule + '\n' + one.symbol + '\n';
  if (one.where.line != 0) text += fs::path(one.where.file).filename();
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string text_of(const finding& one) {
  std::string text = printable(one.message) + '\n' + columns(one.evidence, "");
  // GitHub shows a related location only where the message links to it.
  for (std::size_t i = 0; i < one.related.size(); ++i) {
    text += fmt::format("[{}]({})\n", printable(one.related[i].role), i + 1);
  }
  if (!one.binary.empty()) text += "in " + printable(one.binary) + '\n';
  for (const std::string& copy : one.also_in) text += "also in " + printable(copy) + '\n';
  if (!one.cause.empty()) text += printable(one.cause) + '\n';
  return one.fix.empty() ? text : text + "fix: " + printable_lines(one.fix, "");
}

json results_of(const std::vector<finding>& findings) {
  json list = json::array();
  source_files sources;
  std::map<std::uint64_t, unsigned> alike;
  for (const finding& one : findings) {
    json place = place_of(one.where.file.empty() ? location{one.binary} : one.where, sources);
    if (!one.symbol.empty()) {
      place["logicalLocations"].push_back(
          {{"fullyQualifiedName", one.symbol}, {"kind", "variable"}});
    }
    const std::uint64_t hash = fingerprint_of(one);
    json result = {{"ruleId", one.rule},
                   {"level", name_of(one.level)},
                   {"message", message_of(text_of(one))},
                   {"locations", json::array({std::move(place)})},
                   {"occurrenceCount", one.count}};
    // The only kind of fingerprint that GitHub reads.
    result["partialFingerprints"]["primaryLocationLineHash"] =
        fmt::format("{:016x}:{}", hash, ++alike[hash]);
    for (std::size_t i = 0; i < one.related.size(); ++i) {
      json related = place_of(one.related[i].where, sources);
      related["id"] = i + 1;
      related["message"] = message_of(printable(one.related[i].role));
      result["relatedLocations"].push_back(std::move(related));
    }
    list.push_back(std::move(result));
  }
  return list;
}

json invocation_of(const results& all) {
  json notices = json::array();
  source_files sources;
  for (const failure& one : all.failures) {
    notices.push_back({{"level", "error"}, {"message", message_of(one.message)}});
    if (!one.file.empty()) notices.back()["locations"].push_back(place_of({one.file}, sources));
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
  for (const rule& one : rules()) {
    tool["rules"].push_back(
        {{"id", one.id},
         {"shortDescription", message_of(one.summary)},
         {"fullDescription", message_of(std::string(one.summary) + '.')},
         {"help", {{"text", plain_page(one.id)}, {"markdown", markdown_page(one.id)}}}});
  }
  return tool;
}

}  // namespace

std::string to_sarif(const results& all) {
  json run = {{"tool", {{"driver", driver()}}},
              {"invocations", json::array({invocation_of(all)})},
              {"results", results_of(all.findings)}};
  run["originalUriBaseIds"][root_id]["uri"] = uri_of(absolute_path(""));
  return serialise({{"$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                     "sarif-schema-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", json::array({std::move(run)})}});
}

}  // namespace cbank::report
