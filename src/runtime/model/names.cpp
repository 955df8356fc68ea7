#include "runtime/model/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace cbank::runtime {
namespace {

constexpr std::string_view anonymous = "(anonymous namespace)::";

/// The second argument of "named<int*, &sim::gain>" or "named<int*, &(sim::gain<int>)>".
std::string shared_name(const std::string& type) {
  int depth = 0;
  for (std::size_t at = 0; at < type.size(); ++at) {
    if (type[at] == '<' || type[at] == '(') ++depth;
    if (type[at] == '>' || type[at] == ')') --depth;
    if (depth != 1 || type.compare(at, 3, ", &") != 0) continue;
    std::string name = type.substr(at + 3, type.find_last_not_of("> ") - at - 2);
    if (name.ends_with(')')) name = name.substr(1, name.size() - 2);
    // Those in a template's arguments stay: they are part of another thing's name.
    while (name.find(anonymous) < name.find('<')) {
      name.erase(name.find(anonymous), anonymous.size());
    }
    return name;
  }
  return type;
}

/// The name in "void sim::gain_cbank_enrol()", as gcc spells a function. It calls an anonymous
/// namespace "{anonymous}", unless nvcc has given that a reserved name.
std::string spelled_name(std::string_view function) {
  std::string name(
      function.substr(0, function.rfind("_cbank_enrol")).substr(function.find(' ') + 1));
  for (const char* hidden : {"{anonymous}", "_GLOBAL__N_"}) {
    for (std::size_t at = 0; (at = name.find(hidden, at)) != std::string::npos;) {
      name.replace(at, name.find("::", at) + 2 - at, anonymous);
    }
  }
  return name;
}

/// gcc spells a struct without a name with "._", and clang with "$_".
bool is_unnamed(const std::string& type) {
  return type.find("._") != std::string::npos || type.find("$_") != std::string::npos;
}

}  // namespace

std::string type_name(const char* mangled) {
  // No mangled type starts with _Z. Link-time optimisation may have given a local symbol a suffix.
  const bool is_symbol = std::string_view(mangled).starts_with("_Z");
  std::string name = mangled;
  if (is_symbol) name.resize(name.rfind("EPKcv") + 5);
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (demangled) name = demangled.get();
  if (is_symbol && demangled) {
    // "char const* cbank::detail::type_symbol<T>()", from a file without RTTI.
    name.resize(name.find_last_not_of(' ', name.rfind('>') - 1) + 1);
    name.erase(0, name.find('<') + 1);
  }
  if (const std::size_t gap = name.find(" ["); gap != std::string::npos) name.erase(gap, 1);
  return name;
}

std::string constant_name(const char* key) {
  if (std::string_view(key).ends_with(')')) return spelled_name(key);  // Mangled names never do.
  constexpr std::string_view before = "void (";
  constexpr std::string_view after = "_cbank_tag*)";
  const std::string name = type_name(key);
  if (!name.starts_with(before) || !name.ends_with(after)) return shared_name(name);
  return name.substr(before.size(), name.size() - before.size() - after.size());
}

bool is_in_anonymous_namespace(const std::string& name) {
  return name.find(anonymous) != std::string::npos;
}

bool is_same_type(const std::string& mangled, const char* other) {
  if (mangled == other) return true;
  // Each file mangles an anonymous namespace, and a struct without a name, in its own way.
  const std::string first = type_name(mangled.c_str());
  const std::string second = type_name(other);
  return first == second || (is_unnamed(first) && is_unnamed(second));
}

}  // namespace cbank::runtime
