#include "binary/containers/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "binary/limits.hpp"
#include "symbols/fatbin_headers.hpp"

namespace cbank::binary {
namespace {

using namespace symbols::fatbin_headers;

/// What the header at the front of `bytes` says, apart from where the payload is.
fatbin_entry describe(const entry_header& header, byte_view bytes) {
  fatbin_entry entry{
      .kind = image_kind::lto_ir,
      .architecture = header.architecture,
      .source = c_string(slice(bytes, header.name_offset, header.name_size, "a source name")),
      .unpacked_size = header.padded_size};
  if (header.kind == ptx_kind) entry.kind = image_kind::ptx;
  if (header.kind == cubin_kind) entry.kind = image_kind::cubin;
  if (header.kind == tile_kind) entry.kind = image_kind::tile_ir;
  if ((header.flags & suffix_a_flag) != 0) entry.suffix = 'a';
  if ((header.flags & suffix_f_flag) != 0) entry.suffix = 'f';
  return entry;
}

/// An inner header does not give its own length. It ends with the last of its texts.
std::uint64_t inner_length(const entry_header& header, byte_view bytes) {
  std::uint64_t end = sizeof header;
  const auto include = [&](std::uint64_t offset, std::uint64_t size) {
    if (offset != 0) end = std::max(end, offset + size + 1);
  };
  include(header.name_offset, header.name_size);
  if (header.options_offset != 0) {
    const auto options = load<std::array<std::uint32_t, 2>>(bytes, header.options_offset);
    include(options[0], options[1]);
  }
  return round_up(end, 8);
}

/// The table is a count, its own size, and a header for each image. In those, the field for the
/// header's size holds the image's offset in the unpacked payload.
void add_concatenated(const fatbin_entry& all, byte_view table, std::vector<fatbin_entry>& into) {
  constexpr std::string_view what = "a concatenated fatbin entry";
  std::uint64_t at = 8;
  std::uint64_t end = 0;
  for (auto count = load<std::uint32_t>(table, 0, what); count > 0; --count) {
    const auto header = load<entry_header>(table, at, what);
    const std::uint64_t offset = header.header_size;
    if (header.format >> 8 != 1 || offset < end || offset > all.unpacked_size ||
        header.padded_size > all.unpacked_size - offset) {
      throw input_error("damaged: " + std::string(what));
    }
    fatbin_entry entry = describe(header, table.subspan(at));
    entry.packing = all.packing;
    entry.payload = all.payload;
    entry.shared_size = all.unpacked_size;
    entry.shared_offset = offset;
    into.push_back(entry);
    end = offset + header.padded_size;
    at += inner_length(header, table.subspan(at));
  }
}

/// Reads the entry at the front of `rest` and moves past it.
void take_entry(byte_view& rest, std::vector<fatbin_entry>& into) {
  const byte_view bytes = rest;
  const auto header = load<entry_header>(bytes, 0, "a fatbin entry");
  if (header.header_size < sizeof header) throw input_error("damaged: a fatbin entry's header");
  fatbin_entry entry = describe(header, bytes);
  entry.payload = slice(bytes, header.header_size, header.padded_size, "a fatbin entry");
  rest = bytes.subspan(header.header_size + header.padded_size);
  if (is_opaque(entry.kind) && header.kind != concatenated_kind) {
    return into.push_back(entry);
  }
  if ((header.flags & (lz4_flag | zstd_flag)) != 0) {
    entry.packing = (header.flags & zstd_flag) != 0 ? compression::zstd : compression::lz4;
    entry.payload = slice(entry.payload, 0, header.packed_size, "compressed device code");
    entry.unpacked_size = header.unpacked_size;
  }
  if (std::max<std::uint64_t>(entry.unpacked_size, entry.payload.size()) > limits::image_bytes) {
    throw input_error("an image declares " + std::to_string(entry.unpacked_size) +
                      " bytes, past the 1 GiB limit");
  }
  if (header.kind != concatenated_kind) return into.push_back(entry);
  add_concatenated(entry, bytes.first(header.header_size).subspan(sizeof header), into);
}

/// Reads the container at the front of `bytes`.
fatbin read_container(byte_view bytes) {
  const auto header = load<container_header>(bytes, 0, "a fatbin");
  if (header.magic != container_magic || header.header_size < sizeof header) {
    throw input_error("damaged: a fatbin does not start where one should");
  }
  byte_view rest = slice(bytes, header.header_size, header.entries_size, "a fatbin");
  fatbin container{.bytes = bytes.first(header.header_size + rest.size())};
  while (!rest.empty()) take_entry(rest, container.entries);
  return container;
}

/// How many bytes of well-formed entry headers follow the container header at the front.
std::uint64_t well_formed_entries(byte_view bytes) {
  const std::uint64_t size = load<container_header>(bytes, 0).entries_size;
  if (!fits(bytes, sizeof(container_header), size)) return 0;
  const byte_view entries = bytes.subspan(sizeof(container_header), size);
  std::uint64_t at = 0;
  while (fits(entries, at, sizeof(entry_header))) {
    const auto entry = load<entry_header>(entries, at);
    if (entry.format >> 8 != 1 || entry.header_size < sizeof entry ||
        !fits(entries, at + entry.header_size, entry.padded_size)) {
      break;
    }
    at += entry.header_size + entry.padded_size;
  }
  return at;
}

/// Where the next container may start; the size of `bytes` if nowhere.
std::size_t find_header(byte_view bytes, const std::function<void(std::size_t)>& notice) {
  // The magic number, version 1, and a header of 16 bytes.
  constexpr std::string_view mark("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
  // Looking for one byte that text and zeros lack is several times faster than for all eight.
  constexpr std::size_t rare = 1;
  constexpr std::size_t stride = 1 << 20;
  const std::string_view text = as_text(bytes);
  for (std::size_t start = rare; start < text.size(); start += stride) {
    const std::string_view front = text.substr(0, start + stride);
    for (std::size_t at = start; (at = front.find(mark[rare], at)) < front.size(); ++at) {
      if (!text.substr(at - rare).starts_with(mark)) continue;
      notice(at - start);
      return at - rare;
    }
    notice(front.size() - start);
  }
  return text.size();
}

}  // namespace

bool is_fatbin(byte_view bytes) {
  return bytes.size() >= 4 && load<std::uint32_t>(bytes, 0) == container_magic;
}

void for_each_fatbin(byte_view bytes, const std::function<void(fatbin)>& visit) {
  // Linkers pad between containers with zeros.
  for (std::size_t start = 0; (start = as_text(bytes).find_first_not_of('\0')) < bytes.size();) {
    fatbin container = read_container(bytes.subspan(start));
    bytes = bytes.subspan(start + container.bytes.size());
    visit(std::move(container));
  }
}

void find_fatbins(byte_view bytes, const std::function<void(fatbin)>& visit,
                  const std::function<void(std::size_t)>& notice) {
  for (std::size_t start = 0; (start = find_header(bytes, notice)) < bytes.size();) {
    const byte_view candidate = bytes.subspan(start);
    if (candidate.size() < sizeof(container_header)) return;
    // The search goes on past what was walked, so that no input makes it quadratic.
    const std::uint64_t walked = well_formed_entries(candidate);
    bytes = candidate.subspan(walked == 0 ? 1 : sizeof(container_header) + walked);
    if (walked == 0 || walked != load<container_header>(candidate, 0).entries_size) continue;
    fatbin container;
    try {
      container = read_container(candidate);
    } catch (const input_error&) {
      continue;
    }
    visit(std::move(container));
  }
}

unpacker::unpacker() : zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!zstd_) throw std::bad_alloc();
  // By default, zstd refuses to unpack the front of a frame whose window is past 128 MiB.
  ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax, std::countr_zero(limits::image_bytes));
}

byte_view unpacker::front(const fatbin_entry& entry, std::size_t size) {
  if (entry.packing == compression::none) return entry.payload.subspan(entry.shared_offset, size);
  if (entry.shared_size == 0) return unpack(entry, size, entry.unpacked_size);
  if (shared_ != entry.payload.data()) unpack(entry, entry.shared_size, entry.shared_size);
  shared_ = entry.payload.data();
  return {buffer_.get() + entry.shared_offset, size};
}

byte_view unpacker::unpack(const fatbin_entry& entry, std::size_t size, std::uint64_t whole_size) {
  shared_ = nullptr;
  if (size > capacity_) {
    buffer_.reset();
    buffer_ = std::make_unique_for_overwrite<std::uint8_t[]>(capacity_ = size);
  }
  const byte_view packed = entry.payload;
  bool whole = false;
  if (entry.packing == compression::lz4) {
    const auto length = static_cast<int>(size);
    whole = LZ4_decompress_safe_partial(reinterpret_cast<const char*>(packed.data()),
                                        reinterpret_cast<char*>(buffer_.get()),
                                        static_cast<int>(packed.size()), length, length) == length;
  } else if (size == whole_size) {
    whole =
        ZSTD_decompressDCtx(zstd_.get(), buffer_.get(), size, packed.data(), packed.size()) == size;
  } else {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{buffer_.get(), size, 0};
    ZSTD_DCtx_reset(zstd_.get(), ZSTD_reset_session_only);
    whole = ZSTD_isError(ZSTD_decompressStream(zstd_.get(), &out, &in)) == 0 && out.pos == size;
  }
  if (!whole) throw input_error("damaged: compressed device code does not unpack");
  return {buffer_.get(), size};
}

}  // namespace cbank::binary
