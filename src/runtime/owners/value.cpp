#include "runtime/owners/value.hpp"

#include <cstring>

namespace cbank::runtime {
namespace {

const std::byte* host_bytes(const piece& of, std::size_t at) { return &of.bytes[at - of.offset]; }

}  // namespace

std::shared_ptr<piece> staged_piece(byte_range bytes, const queue& on, const copier& fill) {
  auto fresh = std::make_shared<piece>(bytes.begin);
  fresh->staged = on.owner.resources.take_device(bytes.size(), on.key);
  fresh->staged_bytes = bytes.size();
  fresh->ready = prepare_mark(on);
  const auto mark_end = [&] {
    const CUresult status = record_mark(*fresh->ready, on);
    keep_until(fresh->ready, on, fresh);
    return status;
  };
  try {
    fill(unified(fresh->staged.get()));
  } catch (...) {
    mark_end();
    throw;
  }
  require_recorded(mark_end());
  return fresh;
}

bool agree(const piece& first, const piece& second, byte_range part) noexcept {
  if (&first == &second) return true;
  return !first.must_be_kept() && !second.must_be_kept() &&
         std::memcmp(host_bytes(first, part.begin), host_bytes(second, part.begin), part.size()) ==
             0;
}

void value::assign(byte_range bytes, piece_ref fresh) {
  runs_.assign(bytes, std::move(fresh));
  if (runs_.run_count() > most_runs_) join_neighbours();
}

// A constant that is filled an element at a time would otherwise take as many copies to each load.
void value::join_neighbours() {
  std::vector<piece> joined;
  runs_.for_each({0, ~std::uint64_t{0}}, [&](byte_range part, const piece_ref& run) {
    if (run->must_be_kept()) return;
    if (joined.empty() || joined.back().offset + joined.back().bytes.size() != part.begin)
      joined.push_back({.offset = part.begin});
    const std::byte* const first = host_bytes(*run, part.begin);
    joined.back().bytes.insert(joined.back().bytes.end(), first, first + part.size());
  });
  for (piece& whole : joined) {
    const byte_range bytes{whole.offset, whole.offset + whole.bytes.size()};
    runs_.assign(bytes, std::make_shared<const piece>(std::move(whole)));
  }
  most_runs_ = 2 * runs_.run_count() + 64;
}

}  // namespace cbank::runtime
