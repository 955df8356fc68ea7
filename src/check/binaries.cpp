#include "check/binaries.hpp"

#include <algorithm>

#include "symbols/names.hpp"
#include "symbols/spelling.hpp"

namespace cbank::check {
namespace {

using binary::file_kind;

std::string program_of(const binary::binary_file& file) {
  if (file.kind == file_kind::executable && file.member.empty())
    return symbols::shell_word(file.path.find('/') == std::string::npos ? "./" + file.path
                                                                        : file.path);
  const std::string label = binary::label_of(file);
  const bool is_for_python = std::ranges::any_of(
      std::initializer_list<const char*>{".whl(", ".cpython-", ".abi3.", "/site-packages/"},
      [&](const char* mark) { return label.find(mark) != std::string::npos; });
  return is_for_python && file.kind != file_kind::executable ? "python SCRIPT" : "PROGRAM";
}

void add_variables(const binary::module& home, report::binary_facts& into) {
  for (const auto& [symbol, host] : home.stand_ins) {
    if (symbols::is_toolkit_variable(symbol)) continue;
    into.has_own_runtime |= host.declared && host.declared->is_static;
    into.variables.push_back({.name = symbols::source_name(symbol),
                              .source = host.unit.empty() ? home.source : host.unit,
                              .is_uploaded = host.use > binary::host_use::dead_code,
                              .is_per_call = host.is_per_call(),
                              .is_cached = host.has_cached_upload,
                              .is_declared = host.declared.has_value(),
                              .is_named = host.is_isolated,
                              .is_misnamed = host.is_misnamed()});
  }
}

}  // namespace

std::string binary_of(const binary::binary_file& file) {
  if (file.kind != file_kind::object || file.member.empty()) return binary::label_of(file);
  const std::size_t inner = file.member.rfind('(');
  return inner == std::string::npos ? file.path
                                    : file.path + '(' + file.member.substr(0, inner) + ')';
}

std::vector<report::binary_facts> describe_binaries(std::span<const binary::binary_file> files) {
  std::vector<report::binary_facts> all;
  for (const binary::binary_file& file : files) {
    const std::string name = binary_of(file);
    if (all.empty() || all.back().binary != name) all.push_back({name, program_of(file)});
    all.back().has_banks |= file.has_banks;
    for (const binary::module& home : file.modules) add_variables(home, all.back());
  }
  return all;
}

}  // namespace cbank::check
