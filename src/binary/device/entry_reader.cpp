#include "binary/device/entry_reader.hpp"

#include "binary/device/cubin.hpp"
#include "binary/device/ptx/reader.hpp"

namespace cbank::binary {

/// Unpacking is most of the time spent on a large library, and few of its cubins have variables.
/// The names at the front of a cubin tell which do.
bool entry_reader::surely_has_no_variables(const fatbin_entry& entry, scope wanted) {
  if (entry.packing == compression::none) return false;
  for (std::size_t front = unpacker::block + 1; front < entry.unpacked_size; front *= 4) {
    const byte_view bytes = unpacker_.front(entry, front - 1);
    if (!is_cubin(bytes)) return false;
    if (const auto shown = front_shows_variables(bytes, wanted)) return !*shown;
  }
  return false;
}

std::string_view entry_reader::text_of(const fatbin_entry& entry) {
  const std::string_view text = without_padding(as_text(unpacker_.whole(entry)));
  if (!is_ptx(text)) throw input_error("damaged: a fatbin's PTX has no .version");
  return text;
}

image entry_reader::read(const fatbin_entry& entry, scope wanted, bool relocatable) {
  image code{.kind = entry.kind};
  if (is_opaque(entry.kind)) {
    code.code_read = false;
  } else if (entry.kind == image_kind::ptx) {
    const std::string_view text = text_of(entry);
    if (may_declare_variables(text, wanted)) code = read_ptx(text, wanted, relocatable);
  } else if (relocatable || !surely_has_no_variables(entry, wanted)) {
    code = read_cubin(unpacker_.whole(entry), wanted);
  }
  code.architecture = entry.architecture;
  code.suffix = entry.suffix;
  code.relocatable |= relocatable;
  return code;
}

}  // namespace cbank::binary
