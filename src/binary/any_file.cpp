#include "binary/any_file.hpp"

#include <array>

#include "binary/containers/elf_file.hpp"
#include "binary/containers/pe_file.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/ptx/reader.hpp"
#include "binary/host_file.hpp"
#include "binary/limits.hpp"
#include "binary/windows_file.hpp"

namespace cbank::binary {
namespace {

bool is_bitcode(byte_view bytes) {
  return as_text(bytes).starts_with("BC\xc0\xde") || as_text(bytes).starts_with("\xde\xc0\x17\x0b");
}

/// Bitcode spells its target in two groups of six bits for each letter, at any bit offset.
bool targets_nvptx(byte_view bitcode) {
  std::uint64_t bits = 0;
  for (const char letter : {'x', 't', 'p', 'v', 'n'}) {
    const std::uint64_t code = static_cast<unsigned char>(letter);
    bits = bits << 12 | (code >> 5) << 6 | 32 | (code & 31);
  }
  for (int shift = 0; shift < 8; ++shift) {
    const auto whole_bytes = std::bit_cast<std::array<char, 8>>(bits >> shift);
    if (contains(as_text(bitcode), {whole_bytes.data(), 6})) return true;
  }
  return false;
}

/// What a file is called if it may hold device code, in a form that no reader knows.
std::string_view closed_form(byte_view front) {
  static constexpr auto forms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xed\x43\x4e\x7f", "LTO-IR or OptiX IR"},
      {"__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle"},
      {"\x10\xff\x10\xad", "clang offload code that is not yet linked"},
      {"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"},
      {"Rar!\x1a\x07", "a RAR archive"},
      {"\xed\xab\xee\xdb", "an RPM package"},
  });
  for (const auto& [magic, name] : forms) {
    if (as_text(front).starts_with(magic)) return name;
  }
  return {};
}

std::string why_foreign(std::string_view text) {
  if (text.empty()) return "the file is empty";
  if (text.starts_with("MZ")) return "cut or damaged: a Windows binary without its PE header";
  if (is_utf16(text)) return "the text is in UTF-16; save it as UTF-8";
  return "not an executable, library, object, archive, package, fatbin, cubin or PTX file";
}

std::vector<module> read_device_file(byte_view bytes, const read_options& options) {
  if (is_fatbin(bytes)) {
    std::vector<fatbin_source> sources;
    for_each_fatbin(bytes, [&](fatbin container) { sources.push_back({std::move(container)}); });
    return read_modules(sources, options);
  }
  if (bytes.size() > limits::image_bytes) throw input_error("an image is past the 1 GiB limit");
  std::vector<module> modules(1);
  modules[0].images.push_back(is_cubin(bytes)
                                  ? read_cubin(bytes, options.wanted())
                                  : read_ptx(without_padding(as_text(bytes)), options.wanted()));
  return modules;
}

binary_file read_by_kind(byte_view bytes, std::string_view name, const read_options& options) {
  const auto object_holding = [](bool holds, std::string_view content) {
    return binary_file{.kind = file_kind::object,
                       .opaque_content = std::string(holds ? content : "")};
  };
  if (is_elf(bytes) && !is_cubin(bytes)) return read_host_file(bytes, options);
  if (is_pe_or_coff(bytes)) return read_windows_file(bytes, options);
  if (is_msvc_link_time_code(bytes)) {
    return object_holding(mentions_registration(bytes), "MSVC link-time code");
  }
  if (is_bitcode(bytes)) {
    // Every package that compiles kernels at run time ships the toolkit's own mathematics.
    const bool for_device = !name.starts_with("libdevice.") && targets_nvptx(bytes);
    return object_holding(for_device || mentions_registration(bytes), "LLVM bitcode");
  }
  if (!closed_form(bytes).empty()) return object_holding(true, closed_form(bytes));
  if (!is_known_file(bytes)) throw input_error(why_foreign(as_text(bytes)));
  binary_file file{.modules = read_device_file(bytes, options)};
  for (module& part : file.modules) {
    if (part.source.empty()) part.source = source_in_symbols(part);
  }
  return file;
}

}  // namespace

bool is_known_file(byte_view front) {
  return is_elf(front) || is_fatbin(front) || is_pe_or_coff(front) || is_bitcode(front) ||
         is_msvc_link_time_code(front) || !closed_form(front).empty() || is_ptx(as_text(front));
}

bool is_utf16(std::string_view text) {
  return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
}

binary_file read_any_file(byte_view bytes, std::string_view name, const read_options& options) {
  binary_file file = read_by_kind(bytes, name, options);
  if (file.library_name.empty()) file.library_name = name;
  const bool one_source = file.kind == file_kind::object || file.kind == file_kind::device_code;
  if (one_source && file.modules.size() == 1 && file.modules[0].source.empty()) {
    file.modules[0].source = name;
  }
  return file;
}

}  // namespace cbank::binary
