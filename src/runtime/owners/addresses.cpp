#include "runtime/owners/addresses.hpp"

#include <cstring>

#include "runtime/base/immortal.hpp"

namespace cbank::runtime {
namespace {

struct listed_copy {
  CUdeviceptr begin;
  record* constant;
  std::weak_ptr<site_load> in;
  std::uint64_t buffer;  ///< The id of the allocation around it, which ends with its load.
};

struct address_book {
  spin_lock mutex;
  byte_map<listed_copy> copies;
};

// One range that covers every address that the program was given, for a quick first test.
std::atomic<CUdeviceptr> first_given{~CUdeviceptr{0}};
std::atomic<CUdeviceptr> end_of_given{0};

std::optional<listed_copy> listed_at(CUdeviceptr address) {
  std::optional<listed_copy> found;
  auto& book = immortal<address_book>();
  const std::scoped_lock lock(book.mutex);
  book.copies.for_each({address, address + 1},
                       [&](byte_range, const listed_copy& copy) { found = copy; });
  return found;
}

}  // namespace

void list_address(CUdeviceptr address, record& constant, const load_ref& in, bool is_given) {
  const listed_copy fresh{address, &constant, in, buffer_id(address)};
  auto& book = immortal<address_book>();
  const std::scoped_lock lock(book.mutex);
  book.copies.assign({address, address + constant.size}, fresh);
  if (!is_given) return;
  first_given = std::min(first_given.load(), address);
  end_of_given = std::max<CUdeviceptr>(end_of_given, address + constant.size);
}

std::optional<copy_address> find_address(CUdeviceptr address) {
  const std::optional<listed_copy> copy = listed_at(address);
  if (!copy) return std::nullopt;
  copy_address found{{}, {}, copy->in.lock(), copy->constant, address - copy->begin};
  if (found.in != nullptr) found.where = found.in->where.lock();
  if (found.where != nullptr) found.books = found.where->books.lock();
  if (found.books == nullptr || found.where->code->binary->closed) return std::nullopt;
  // After a reset, the address may be any other memory's.
  if (buffer_id(copy->begin) != copy->buffer) return std::nullopt;
  return found;
}

std::optional<copy_address> find_given_address(CUdeviceptr address) {
  if (address < first_given.load(std::memory_order_relaxed) ||
      address >= end_of_given.load(std::memory_order_relaxed)) {
    return std::nullopt;
  }
  return find_address(address);
}

std::optional<copy_address> find_named_address(CUdeviceptr address) {
  std::optional<copy_address> found = find_given_address(address);
  if (found && !residence_of(*found->constant, *found->books->where).has_owners(*found->constant))
    found.reset();
  return found;
}

void for_each_pointer_to_named(std::span<const std::byte> bytes,
                               const std::function<void(const copy_address&)>& visit) {
  for (; bytes.size() >= sizeof(CUdeviceptr); bytes = bytes.subspan(sizeof(CUdeviceptr))) {
    CUdeviceptr word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    if (const std::optional<copy_address> found = find_named_address(word)) visit(*found);
  }
}

}  // namespace cbank::runtime
