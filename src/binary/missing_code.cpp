#include "binary/missing_code.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <initializer_list>

#include "binary/any_file.hpp"

namespace cbank::binary {
namespace {

using namespace std::string_view_literals;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool holds_only_zeros(std::string_view front) {
  return front.find_first_not_of('\0') == std::string_view::npos;
}

bool is_text(std::string_view front) {
  return !front.empty() && front.find('\0') == std::string_view::npos;
}

bool is_linker_script(std::string_view front) {
  if (!is_text(front)) return false;
  return std::ranges::any_of(std::array{"INPUT"sv, "GROUP"sv}, [&](std::string_view command) {
    for (std::size_t at = 0; (at = front.find(command, at)) != std::string_view::npos;) {
      at = front.find_first_not_of(" \t\r\n", at + command.size());
      if (at != std::string_view::npos && front[at] == '(') return true;
    }
    return false;
  });
}

/// Where links cannot be made, as in a wheel, a file with just the target's name stands for one.
bool is_link_as_text(std::string_view front) {
  return is_text(front) && front.find_first_of(" \n") == std::string_view::npos &&
         promises_code(front);
}

/// A manual page can be named like a library, as ld.so.8 is.
bool is_manual_page(std::string_view front) {
  return is_text(front) && starts_with_any(front, {".\\\"", "'\\\"", ".TH ", ".so ", ".Dd "});
}

bool passes_for_library(std::string_view front) {
  return is_linker_script(front) || is_link_as_text(front) || is_manual_page(front);
}

/// Point clouds, Ptex textures and PreTeXt documents.
bool passes_for_ptx(std::string_view front) {
  return starts_with_any(front, {"Ptex", "<?xml"}) ||
         (is_text(front) && std::isdigit(static_cast<unsigned char>(front[0])) != 0);
}

/// A tar file without members is one record of zeros. PyTorch's checkpoints are often named .tar.
bool passes_for_tar(std::string_view front) {
  constexpr std::size_t record = 10240;
  return front.starts_with('\x80') ||
         (!front.empty() && front.size() <= record && holds_only_zeros(front));
}

/// Formats that share these names, and for which no CUDA compiler that cbank supports writes.
bool is_for_another_platform(std::string_view front) {
  return starts_with_any(front,
                         {"\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe",  // Mach-O
                          "\0\5\26\7"sv,           // The ._ files that macOS adds.
                          "\x4c\x01", "\xc4\x01",  // 32-bit Windows objects.
                          "\x41\xa6", "\x4e\xa6",  // ARM64EC and ARM64X.
                          "\0\0\xff\xff\0\0"sv,    // An entry of an import library.
                          "\x01\xdf", "\x01\xf7",  // AIX.
                          "\0asm"sv, "go object "});
}

struct code_ending {
  std::string_view ending;
  /// Whether the contents are something else that rightly has such a name.
  bool (*is_namesake)(std::string_view front) = [](std::string_view) { return false; };
};

/// A bare .obj is left out, since most are meshes.
constexpr auto code_endings = std::to_array<code_ending>({
    {".so", passes_for_library},
    {".a", passes_for_library},
    {".o", is_linker_script},
    {".dll"},
    {".pyd"},
    {".exe", is_text},
    {".lib", is_text},
    {".cu.obj"},
    {".cubin"},
    {".fatbin"},
    {".ptx", passes_for_ptx},
    {".whl"},
    {".conda"},
    {".deb"},
    {".zip"},
    {".tar", passes_for_tar},
    {".tgz", passes_for_tar},
    {".tbz2", passes_for_tar},
    {".txz", passes_for_tar},
    {".tzst", passes_for_tar},
});

const code_ending* ending_of(std::string_view name) {
  // README.libfoo.so is about a library, and is not one.
  if (name.starts_with("README.")) return nullptr;
  for (const std::string_view packing :
       {".gz", ".bz2", ".xz", ".zst", ".lz4", ".lz", ".lzma", ".Z"}) {
    if (name.ends_with(packing)) name.remove_suffix(packing.size());
  }
  // A version follows the ending in libfoo.so.1.2.
  const std::string_view unversioned = name.substr(0, name.find_last_not_of(".0123456789") + 1);
  if (unversioned.ends_with(".so") && name.substr(unversioned.size()).starts_with('.')) {
    name = unversioned;
  }
  const auto found = std::ranges::find_if(code_endings, [&](const code_ending& known) {
    return name.size() > known.ending.size() && name.ends_with(known.ending);
  });
  return found == code_endings.end() ? nullptr : &*found;
}

}  // namespace

bool promises_code(std::string_view name) { return ending_of(name) != nullptr; }

bool may_name_code(std::string_view name) {
  return promises_code(name) || name.find('.') == std::string_view::npos;
}

std::string_view in_place_of_code(std::string_view name, byte_view front) {
  constexpr std::size_t enough = 16 << 10;
  const std::string_view text = as_text(front).substr(0, enough);
  if (!may_name_code(name)) return {};
  if (text.starts_with("version https://git-lfs.github.com/spec/")) return "a Git LFS pointer";
  if (text.starts_with("/annex/objects/")) return "a git-annex pointer";
  const code_ending* promise = ending_of(name);
  if (promise == nullptr || promise->is_namesake(text) || is_for_another_platform(text)) return {};
  if (text.empty()) return "an empty file";
  if (holds_only_zeros(text)) return "zeros";
  if (is_utf16(text)) return "UTF-16 text";
  return is_text(text) ? "text" : "data of an unknown kind";
}

}  // namespace cbank::binary
