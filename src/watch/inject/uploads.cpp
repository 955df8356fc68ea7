#include "watch/inject/uploads.hpp"

#include <array>
#include <cstring>
#include <set>
#include <string>

#include "watch/inject/stack_slot.hpp"

namespace cbank::watch {
namespace {

/// Smaller values are far more often integers than addresses. Linux maps nothing higher unasked.
constexpr std::uint64_t lowest_pointer = std::uint64_t{1} << 32U;
constexpr std::uint64_t highest_pointer = std::uint64_t{1} << 48U;

/// The values of `__device__` variables are compared only if that costs next to nothing.
constexpr std::uint64_t largest_hashed_state = 4096;

/// Makes rows that lie end to end, on both sides, into one.
transfer merge_rows(transfer copy) {
  const auto dense = [&](const transfer::side& side) {
    return side.address == 0 || ((copy.height == 1 || side.pitch == copy.width) &&
                                 (copy.depth == 1 || side.slice == copy.width * copy.height));
  };
  if (!dense(copy.to) || !dense(copy.from)) return copy;
  return {copy.to, copy.from, copy.width * copy.height * copy.depth};
}

}  // namespace

memory uploads::kind_of(const transfer::side& side) const {
  if (side.on_device) return memory::device;
  if (allocations_.pinned_at(side.address) != nullptr) return memory::pinned;
  return is_on_own_stack(side.address) ? memory::pageable : side.kind();
}

/// A vtable pointer leads to the address of a function, two words after a small offset.
bool uploads::is_vtable(std::uint64_t address) const {
  constexpr std::int64_t largest_object = 1 << 20;
  std::array<std::int64_t, 3> words{};
  if (!binaries_.place_of(address).read_only) return false;
  read_safely(address - (2 * sizeof words[0]),
              {reinterpret_cast<char*>(words.data()), sizeof words});
  const binaries::segment* target = binaries_.at(static_cast<std::uint64_t>(words[2]));
  return words[0] <= 0 && words[0] > -largest_object && target != nullptr && target->code;
}

void uploads::add_pointer(variable_write& write, std::uint64_t offset, std::uint64_t address) {
  allocations_.give_to_device(address);
  const allocations::pointee* known = allocations_.pointee_at(address);
  if (known != nullptr && !known->freed) return write.pointers.push_back({offset, known->key});
  const memory_facts facts = facts_at(address);
  if (facts.kind != memory::pageable) {
    if (facts.allocation.size() > 0)
      write.pointers.push_back({offset, allocations_.add_pointee(facts.allocation)});
  } else if (is_readable(address)) {
    write.host_pointers.push_back(offset);
    if (is_vtable(address)) write.vtables.push_back(offset);
  } else if (known != nullptr) {
    write.pointers.push_back({offset, known->key});
  }
}

void uploads::find_pointers(variable_write& write, std::string_view bytes) {
  const auto word_at = [&](std::uint64_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[offset - write.bytes.begin], sizeof word);
    return word;
  };
  constexpr std::uint64_t size = sizeof(std::uint64_t);
  for (std::uint64_t at = (write.bytes.begin + size - 1) / size * size;
       at + size <= write.bytes.begin + bytes.size(); at += size) {
    const std::uint64_t word = word_at(at);
    if (word >= lowest_pointer && word < highest_pointer) add_pointer(write, at, word);
  }
  // The end of one allocation can be the start of the next. If the upload also points into the
  // first, such a pointer is taken for its end, and dropped.
  std::set<id> meant;
  for (const stored_pointer& pointer : write.pointers) meant.insert(pointer.allocation);
  std::erase_if(write.pointers, [&](const stored_pointer& pointer) {
    const allocations::pointee* before = allocations_.pointee_at(word_at(pointer.offset) - 1);
    return before != nullptr && before->key != pointer.allocation && meant.contains(before->key);
  });
  if (!write.host_pointers.empty() && device_reaches_pageable_memory()) {
    // A device that can read a vtable in host memory still cannot run the host's code.
    write.host_pointers = write.vtables;
  }
}

void uploads::inspect(variable_write& write, std::uint64_t source, source_state state,
                      bool read_at_once, const origin& from) {
  const allocations::pinned_block* block = allocations_.pinned_at(source);
  const bool is_queued = state == source_state::replayed ||
                         (state == source_state::current && block != nullptr && !read_at_once);
  std::string_view bytes(reinterpret_cast<const char*>(source), write.bytes.size());
  std::string copied;
  if (state != source_state::current &&
      !allocations_.stays_mapped({source, source + bytes.size()})) {
    copied.resize(bytes.size());
    copied.resize(read_safely(source, copied));
    bytes = copied;
  }
  const bool settled = state != source_state::unsettled && bytes.size() == write.bytes.size() &&
                       (block == nullptr || !block->device_writes);
  if (settled) write.digest = digest_of(bytes);
  if (settled && is_queued)
    write.source = queued_.add({source, source + bytes.size()}, write.digest, from);
  if (state != source_state::captured) find_pointers(write, bytes);
}

void uploads::add_writes(std::vector<variable_write>& writes, const transfer& copy,
                         source_state state, const origin& from) {
  // No copy can start outside a module's data and run into it.
  const modules::placement* first = copy.width == 0 ? nullptr : modules_.at(copy.to.address);
  if (first == nullptr) return;
  const memory kind = state == source_state::unknown ? memory::device : kind_of(copy.from);
  const bool readable = kind == memory::pageable || kind == memory::pinned;

  const transfer box = merge_rows(copy);
  for (std::size_t z = 0; z < box.depth; ++z) {
    for (std::size_t y = 0; y < box.height; ++y) {
      const CUdeviceptr to = box.to.address + (z * box.to.slice) + (y * box.to.pitch);
      const CUdeviceptr source = box.from.address + (z * box.from.slice) + (y * box.from.pitch);
      const byte_range row{to, to + box.width};
      modules_.for_each_in(row, [&](const modules::placement& place) {
        const byte_range hit = row.within({place.address, place.address + place.size});
        writes.push_back({place.variable, {hit.begin - place.address, hit.end - place.address}});
        const std::uint64_t first_byte = source + (hit.begin - to);
        if (readable && place.constant) {
          inspect(writes.back(), first_byte, state, copy.read_at_once, from);
        } else if (kind == memory::pageable && state == source_state::current &&
                   hit.size() <= largest_hashed_state) {
          writes.back().digest = digest_of({reinterpret_cast<const char*>(first_byte), hit.size()});
        }
      });
      // A `__device__` variable may have any number of rows, so only the first is recorded.
      if (!first->constant) return;
    }
  }
}

}  // namespace cbank::watch
