#include "symbols/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>

namespace cbank::symbols {
namespace {

constexpr std::string_view static_prefix = "__nv_static_";
/// Longer symbols are shown mangled, since demangling can multiply their length.
constexpr std::size_t longest_demangled = 4096;
constexpr std::size_t longest_for_the_runtime = 1024;
constexpr auto npos = std::string_view::npos;

/// Splits "<n>_<n characters><rest>". Leaves `text` alone, and returns nothing, if it is not that.
std::string_view take_counted(std::string_view& text) {
  std::size_t length = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  if (length == 0 || !rest.starts_with('_') || length >= rest.size()) return {};
  text = rest.substr(length + 1);
  return rest.substr(1, length);
}

/// Under -rdc, nvcc spells a private name `__nv_static_<n>_<module id>_<symbol>`.
std::string_view without_static_prefix(std::string_view symbol) {
  if (!symbol.starts_with(static_prefix)) return symbol;
  std::string_view rest = symbol.substr(static_prefix.size());
  return !take_counted(rest).empty() && rest.starts_with('_') ? rest.substr(1) : symbol;
}

/// Customisation points and execution policies: empty objects that every includer of the toolkit's
/// C++ libraries defines. A program may have a namespace `cuda` too, so the next name decides.
bool is_library_object(std::string_view name) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"cuda::std::", "cuda::experimental::", "thrust::THRUST_", "thrust::_V_", "thrust::system::",
       "thrust::placeholders::", "thrust::cuda_cub::", "cub::CUB_", "cub::_V_"});
  static constexpr auto names = std::to_array<std::string_view>(
      {"thrust::seq", "thrust::device", "thrust::host", "cute::_", "cute::product"});
  // libcu++ declares everything within an inline namespace of a reserved name, such as `__4`.
  return (name.starts_with("cuda::") && name.find("::__") != npos) ||
         std::ranges::find(names, name) != names.end() ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::string demangle(std::string_view symbol) {
  std::string text(symbol);
  if (!symbol.starts_with("_Z") || symbol.size() > longest_demangled) return text;
  if (symbol.size() > longest_for_the_runtime && long_demangler != nullptr) {
    return long_demangler(text);
  }
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : text;
}

std::string source_name(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  // Under -fgpu-rdc, clang appends a hash of the file to a private name.
  for (const std::string_view mark : {"__static__", "__intern__"}) {
    if (symbol.starts_with("_Z")) symbol = symbol.substr(0, symbol.find(mark));
  }
  std::string name = demangle(symbol);
  // nvcc wraps private names in a namespace `_INTERNAL_<module id>`.
  for (std::size_t start = 0; (start = name.find("_INTERNAL_", start)) != npos;) {
    const std::size_t end = name.find("::", start);
    if (end != npos && !source_file_in(name.substr(start, end - start)).empty()) {
      name.erase(start, end + 2 - start);
    } else {
      ++start;
    }
  }
  return name;
}

std::string variable_symbol(std::string_view name) {
  if (name.starts_with("::")) name.remove_prefix(2);
  std::string nested;
  for (std::string_view rest = name;; rest.remove_prefix(2)) {
    const std::string_view part = rest.substr(0, rest.find("::"));
    if (part.empty() || part.find_first_of(" :<(*&,") != npos) return {};
    if (part == name) return std::string(name);
    nested += std::to_string(part.size()).append(part);
    rest.remove_prefix(part.size());
    if (rest.empty()) return "_ZN" + nested + "E";
  }
}

std::string source_file_in(std::string_view symbol) {
  // A module id is `_<eight hex digits>_<n>_<file name of n characters>_<anything>`.
  for (std::size_t at = 0; (at = symbol.find('_', at)) != npos; ++at) {
    std::string_view rest = symbol.substr(at + 1);
    if (rest.substr(0, 9).find_first_not_of("0123456789abcdef") != 8 || rest[8] != '_') continue;
    rest.remove_prefix(9);
    std::string file(take_counted(rest));
    const std::size_t dot = file.rfind('_');
    if (dot == npos) continue;
    file[dot] = '.';
    return file;
  }
  return {};
}

// nvcc compiles "amp.cu" as "tmpxft_<id>_<id>-6_amp.compute_90.cudafe1.cpp". clang keeps the name.
std::string source_in_file_symbol(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  const std::size_t suffix = std::min(name.find(".compute_"), name.find(".cudafe1."));
  if (suffix == std::string_view::npos) return std::string(name);
  name = name.substr(0, suffix);
  if (name.starts_with("tmpxft_")) name.remove_prefix(name.find('_', name.find('-')) + 1);
  return std::string(name) + ".cu";
}

bool is_toolkit_variable(std::string_view symbol) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"$", ".", "_$_", "__unnamed", "__const_$_", "__cudart", "__nv_", "__cr_", "__UDT", "__UFT",
       "__T2", "__func__", "__PRETTY_FUNCTION__", "_ZTV", "_ZTI", "_ZTS", "_SREG",
       // The read-only tables of cuRAND's device functions, and of the device runtime.
       "precalc_xorwow_", "mrg32k3aM", "cudartError", "__CNPRT_"});
  if (source_file_in(symbol) == "cuda_device_runtime.cu") return true;
  symbol = without_static_prefix(symbol);
  const std::string name = symbol.starts_with("_ZN") ? source_name(symbol) : std::string(symbol);
  return name.empty() || is_library_object(name) ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace cbank::symbols
