// Checked access to untrusted bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cbank::binary {

static_assert(std::endian::native == std::endian::little, "CUDA's formats are little-endian");

/// The input is cut, damaged, foreign or past a limit. The message gives the cause, not the file.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using byte_view = std::span<const std::uint8_t>;

inline bool fits(byte_view bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

inline byte_view slice(byte_view bytes, std::uint64_t offset, std::uint64_t size,
                       std::string_view what) {
  if (!fits(bytes, offset, size)) {
    throw input_error("cut or damaged: " + std::string(what) + " runs past the end");
  }
  return bytes.subspan(offset, size);
}

template <class T>
T load(byte_view bytes, std::uint64_t offset, std::string_view what = "a field") {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

inline std::string_view as_text(byte_view bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline byte_view as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// The text before the first NUL.
inline std::string_view c_string(byte_view bytes) {
  const std::string_view text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

/// Like `find`, but many times faster where the needle's first character is common.
inline std::size_t find_text(std::string_view text, std::string_view needle) {
  if (text.empty()) return std::string_view::npos;
  const auto* found =
      static_cast<const char*>(memmem(text.data(), text.size(), needle.data(), needle.size()));
  return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data());
}

inline bool contains(std::string_view text, std::string_view needle) {
  return find_text(text, needle) != std::string_view::npos;
}

constexpr std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
  return alignment <= 1 ? size : (size + alignment - 1) / alignment * alignment;
}

}  // namespace cbank::binary
