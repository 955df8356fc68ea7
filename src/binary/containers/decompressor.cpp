#include "binary/containers/decompressor.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <climits>

namespace cbank::binary {

/// One library's state.
class decompressor::codec {
 public:
  codec() = default;
  codec(const codec&) = delete;
  codec& operator=(const codec&) = delete;
  virtual ~codec() = default;

  /// Comes before each stream.
  virtual void start() = 0;

  /// Takes from the front of `packed`, fills the front of `room`, and shortens both by as much.
  /// Returns whether the stream has ended.
  virtual bool step(byte_view& packed, std::span<std::uint8_t>& room) = 0;
};

namespace {

[[noreturn]] void fail_to_decompress(std::string_view format, std::string_view cause) {
  throw input_error("cut or damaged: " + std::string(format) + ": " + std::string(cause));
}

/// zlib, libbz2 and liblzma give their cursors the same names, but not the same types.
template <class Stream, class Call>
auto call_on(Stream& stream, byte_view& packed, std::span<std::uint8_t>& room, Call call) {
  const auto offered = static_cast<unsigned>(std::min<std::size_t>(packed.size(), UINT_MAX));
  const auto free = static_cast<unsigned>(std::min<std::size_t>(room.size(), UINT_MAX));
  stream.next_in =
      reinterpret_cast<decltype(stream.next_in)>(const_cast<std::uint8_t*>(packed.data()));
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
  stream.avail_in = offered;
  stream.avail_out = free;
  const auto status = call();
  packed = packed.subspan(offered - stream.avail_in);
  room = room.subspan(free - stream.avail_out);
  return status;
}

class gzip_codec final : public decompressor::codec {
 public:
  gzip_codec() {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~gzip_codec() override { inflateEnd(&stream_); }

  void start() override { inflateReset(&stream_); }

  bool step(byte_view& packed, std::span<std::uint8_t>& room) override {
    const int status =
        call_on(stream_, packed, room, [&] { return inflate(&stream_, Z_NO_FLUSH); });
    if (status == Z_OK || status == Z_BUF_ERROR) return false;
    if (status == Z_STREAM_END) return true;
    fail_to_decompress("gzip", stream_.msg != nullptr ? stream_.msg : zError(status));
  }

 private:
  z_stream stream_{};
};

class bzip2_codec final : public decompressor::codec {
 public:
  ~bzip2_codec() override { BZ2_bzDecompressEnd(&stream_); }

  void start() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  bool step(byte_view& packed, std::span<std::uint8_t>& room) override {
    const int status = call_on(stream_, packed, room, [&] { return BZ2_bzDecompress(&stream_); });
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) fail_to_decompress("bzip2", "the data fails its checks");
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

class xz_codec final : public decompressor::codec {
 public:
  ~xz_codec() override { lzma_end(&stream_); }

  void start() override {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  bool step(byte_view& packed, std::span<std::uint8_t>& room) override {
    const lzma_ret status =
        call_on(stream_, packed, room, [&] { return lzma_code(&stream_, LZMA_RUN); });
    if (status == LZMA_OK || status == LZMA_BUF_ERROR) return false;
    if (status == LZMA_STREAM_END) return true;
    if (status == LZMA_MEM_ERROR) throw input_error("xz: its dictionary does not fit in memory");
    if (status == LZMA_OPTIONS_ERROR) throw input_error("xz: it needs a newer liblzma");
    fail_to_decompress("xz", "the data fails its checks");
  }

 private:
  lzma_stream stream_{};
};

class zstd_codec final : public decompressor::codec {
 public:
  zstd_codec() {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  void start() override { ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only); }

  bool step(byte_view& packed, std::span<std::uint8_t>& room) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    const ZSTD_ErrorCode error = ZSTD_getErrorCode(status);
    if (error == ZSTD_error_memory_allocation) {
      throw input_error("zstd: its window does not fit in memory");
    }
    if (error == ZSTD_error_dictionary_wrong) throw input_error("zstd: it needs a dictionary");
    if (error != ZSTD_error_no_error) fail_to_decompress("zstd", ZSTD_getErrorName(status));
    packed = packed.subspan(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
};

using codec_maker = std::unique_ptr<decompressor::codec> (*)();

template <class Codec>
std::unique_ptr<decompressor::codec> make_codec() {
  return std::make_unique<Codec>();
}

codec_maker codec_for(byte_view front) {
  const std::string_view text = as_text(front);
  if (text.starts_with("\x1f\x8b\x08")) return make_codec<gzip_codec>;
  if (text.starts_with("\xfd\x37zXZ")) return make_codec<xz_codec>;
  if (text.size() > 10 && text.starts_with("BZh") && text.substr(4, 6) == "1AY&SY") {
    return make_codec<bzip2_codec>;
  }
  const std::uint32_t magic = fits(front, 0, 4) ? load<std::uint32_t>(front, 0) : 0;
  // pzstd puts a skippable frame before each of the others.
  const bool is_zstd = magic == ZSTD_MAGICNUMBER ||
                       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  return is_zstd ? make_codec<zstd_codec> : nullptr;
}

}  // namespace

bool is_compressed(byte_view front) { return codec_for(front) != nullptr; }

decompressor::decompressor(byte_view packed) : packed_(packed), codec_(codec_for(packed)()) {}

decompressor::~decompressor() = default;

std::size_t decompressor::read(std::span<std::uint8_t> room) {
  const std::size_t wanted = room.size();
  while (!room.empty()) {
    if (!in_stream_) {
      // Zeros may pad a stream to the size of a block.
      packed_ = packed_.subspan(std::min(as_text(packed_).find_first_not_of('\0'), left()));
      if (packed_.empty()) break;
      codec_->start();
    }
    const std::size_t before = left() + room.size();
    in_stream_ = !codec_->step(packed_, room);
    if (in_stream_ && left() + room.size() == before) {
      throw input_error("cut or damaged: the compressed data has no end");
    }
  }
  return wanted - room.size();
}

}  // namespace cbank::binary
