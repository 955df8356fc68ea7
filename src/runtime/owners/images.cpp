// CUDA has no call that lists a module's variables. But a name that is local to a function has
// "_ZZ" in its symbol, in a cubin as in PTX, and the driver can say which of those are variables.
//
// The runtime depends on no library, so it takes the unpackers from the system, if they are there.

#include "runtime/owners/images.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <set>
#include <string_view>

#include "symbols/fatbin_headers.hpp"

namespace cbank::runtime {
namespace {

using namespace symbols::fatbin_headers;

/// The toolkit's `__fatBinC_Wrapper_t`.
struct fatbin_wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* container;
  const char* const* units;  ///< In version 2, a device link's inputs, up to a null pointer.
};

struct code {
  entry_header header;
  const char* payload;

  bool is_packed() const { return (header.flags & (lz4_flag | zstd_flag)) != 0; }
  bool is_readable() const {
    return header.kind == cubin_kind || header.kind == ptx_kind || header.kind == concatenated_kind;
  }
};

void list_code(const char* container, std::vector<code>& all) {
  container_header outer{};
  std::memcpy(&outer, container, sizeof outer);
  if (outer.magic != container_magic) return;
  const char* at = container + outer.header_size;
  for (const char* const end = at + outer.entries_size; at + sizeof(entry_header) <= end;) {
    code entry{};
    std::memcpy(&entry.header, at, sizeof entry.header);
    if (entry.header.header_size < sizeof entry.header) return;
    entry.payload = at + entry.header.header_size;
    at = entry.payload + entry.header.padded_size;
    if (entry.is_readable() && at <= end) all.push_back(entry);
  }
}

template <class Function>
Function* function_of(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) return nullptr;
  void* const function = dlsym(handle, name);
  dlclose(handle);
  return reinterpret_cast<Function*>(function);
}

bool unpack(const code& packed, std::string& out) {
  const std::size_t size = packed.header.packed_size;
  out.resize(packed.header.unpacked_size);
  if ((packed.header.flags & zstd_flag) != 0) {
    auto* const zstd = function_of<std::size_t(char*, std::size_t, const char*, std::size_t)>(
        "libzstd.so.1", "ZSTD_decompress");
    return zstd != nullptr && zstd(out.data(), out.size(), packed.payload, size) <= out.size();
  }
  auto* const lz4 =
      function_of<int(const char*, char*, int, int)>("liblz4.so.1", "LZ4_decompress_safe");
  return lz4 != nullptr &&
         lz4(packed.payload, out.data(), static_cast<int>(size), static_cast<int>(out.size())) >= 0;
}

void add_symbols(std::string_view bytes, std::set<std::string>& found) {
  const auto is_in_symbol = [&](std::size_t at) {
    return std::isalnum(static_cast<unsigned char>(bytes[at])) != 0 || bytes[at] == '_' ||
           bytes[at] == '$';
  };
  for (std::size_t end = 0; (end = bytes.find("_ZZ", end)) != std::string_view::npos;) {
    std::size_t begin = end;
    while (begin != 0 && is_in_symbol(begin - 1)) --begin;
    while (end != bytes.size() && is_in_symbol(end)) ++end;
    found.emplace(bytes.substr(begin, end - begin));
  }
}

}  // namespace

const void* container_of(const void* image) {
  return static_cast<const fatbin_wrapper*>(image)->container;
}

std::optional<std::vector<std::string>> local_symbols_in(const void* image) {
  const auto& wrapper = *static_cast<const fatbin_wrapper*>(image);
  if (wrapper.magic != wrapper_magic) return std::nullopt;
  std::vector<code> all;
  list_code(wrapper.container, all);
  const bool has_units = all.empty() && wrapper.version == 2 && wrapper.units != nullptr;
  for (const char* const* unit = wrapper.units; has_units && *unit != nullptr; ++unit)
    list_code(*unit, all);
  if (all.empty()) return std::nullopt;
  // The code for each GPU comes from the same source.
  if (!has_units && !std::ranges::all_of(all, &code::is_packed))
    std::erase_if(all, [](const code& entry) { return entry.is_packed(); });
  std::set<std::string> found;
  std::string unpacked;
  for (const code& entry : all) {
    if (entry.is_packed() && !unpack(entry, unpacked)) return std::nullopt;
    add_symbols(
        entry.is_packed() ? unpacked : std::string_view(entry.payload, entry.header.padded_size),
        found);
  }
  return std::vector<std::string>(found.begin(), found.end());
}

}  // namespace cbank::runtime
