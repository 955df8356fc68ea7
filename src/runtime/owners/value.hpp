#pragma once

// The bytes that uploads have given a named constant. They are kept apart from every load, so that
// any load can be given them later.

#include <functional>
#include <memory>
#include <vector>

#include "bytes/byte_map.hpp"
#include "runtime/streams/marks.hpp"

namespace cbank::runtime {

/// What one upload wrote. It never changes.
struct piece {
  CUdeviceptr address_of(std::size_t at) const noexcept {
    return unified(staged ? staged.get() : bytes.data()) + (at - offset);
  }
  /// Whether it must stay alive while work is queued. Plain host bytes need not: they are staged.
  bool must_be_kept() const noexcept { return staged || needs != nullptr; }

  std::size_t offset = 0;  ///< In the constant.
  std::vector<std::byte> bytes = {};
  /// In place of `bytes`, if the source was read in stream order: device memory, filled by `ready`.
  memory staged = {};
  std::size_t staged_bytes = 0;
  mark_ref ready = {};
  std::shared_ptr<const void> needs = {};  ///< What the bytes point into.
};

using piece_ref = std::shared_ptr<const piece>;

/// Queues a copy with this device address as one side.
using copier = std::function<void(CUdeviceptr address)>;

/// A piece of the bytes that `fill` queues a copy of.
std::shared_ptr<piece> staged_piece(byte_range bytes, const queue& on, const copier& fill);

inline void read_into(piece& fresh, const void* source, std::size_t bytes) {
  fresh.bytes.assign(static_cast<const std::byte*>(source),
                     static_cast<const std::byte*>(source) + bytes);
}

/// Whether both are known to have the same bytes in `part`.
bool agree(const piece& first, const piece& second, byte_range part) noexcept;

/// The last piece for each byte that has one.
class value {
 public:
  void assign(byte_range bytes, piece_ref fresh);
  const byte_map<piece_ref>& runs() const noexcept { return runs_; }

 private:
  void join_neighbours();

  byte_map<piece_ref> runs_;
  std::size_t most_runs_ = 64;
};

/// The rule for owners. Calls `visit(part, piece)` for all of `bytes`: with the owner's last
/// upload, and where it has none with the latest of anyone. `own` may be null, and `latest` has
/// every byte.
template <class Visit>
void for_each_seen(const value* own, const value& latest, byte_range bytes, const Visit& visit) {
  if (own == nullptr) return latest.runs().for_each(bytes, visit);
  own->runs().for_each_part(bytes, [&](byte_range part, const piece_ref* last) {
    last != nullptr ? visit(part, *last) : latest.runs().for_each(part, visit);
  });
}

}  // namespace cbank::runtime
