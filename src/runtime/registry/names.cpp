#include "runtime/registry/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace cbank::runtime {

std::string type_name(const char* mangled) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), &std::free);
  std::string name = demangled ? demangled.get() : mangled;
  if (const std::size_t gap = name.find(" ["); gap != std::string::npos) name.erase(gap, 1);
  return name;
}

std::string constant_name(const std::string& key) {
  constexpr std::string_view before = "void (";
  constexpr std::string_view after = "_cbank_tag*)";
  std::string name = type_name(key.c_str());
  if (!name.starts_with(before) || !name.ends_with(after)) return name;
  return name.substr(before.size(), name.size() - before.size() - after.size());
}

bool is_private(std::string_view key) { return key.find("_GLOBAL__N_") != std::string_view::npos; }

}  // namespace cbank::runtime
