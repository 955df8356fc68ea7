#include "runtime/owners/copy_calls.hpp"

#include <algorithm>

#include "runtime/base/libraries.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/habits.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/kernels.hpp"
#include "runtime/owners/owned.hpp"
#include "runtime/owners/scopes.hpp"
#include "runtime/owners/shared.hpp"

namespace cbank::runtime {
namespace {

/// A larger copy is not searched for pointers to named variables, unless it goes to a variable.
constexpr std::size_t largest_with_pointers = 4096;

/// The queue for one side's work. CUDA lets a copy cross devices. Where the variable and the stream
/// are in different contexts, the work goes through cbank's own stream, and the host waits.
class side_queue {
 public:
  side_queue(const copied_variable& part, CUstream stream) : stream_(stream), on_(open(part)) {}

  const queue& operator*() const noexcept { return on_; }
  const queue* operator->() const noexcept { return &on_; }

  /// Makes the program's own call, in the caller's context. If it crosses contexts and
  /// `is_ordered`, the host waits before and after, which orders it with the work on cbank's
  /// stream.
  template <class Call>
  void perform(bool is_ordered, Call call) const {
    if (!crosses && !elsewhere_) return call();
    if (crosses && is_ordered) on_.wait();
    context_scope back(callers_);
    if (crosses && is_ordered && is_capturing(stream_)) {
      fail(errc::capture, "a graph of another device cannot copy it. Capture on its own device");
    }
    call();
    const relaxed_capture relaxed;
    if (crosses && is_ordered) driver().cuStreamSynchronize(stream_);
    back.restore();
  }

  bool crosses = false;

 private:
  queue open(const copied_variable& part) {
    binding bound = binding_for(*part.code);
    callers_ = bound.current.handle;
    if (part.in != nullptr && part.in.get() != bound.state) {
      elsewhere_.emplace(part.in->handle);
      bound = current_binding();
    }
    const bool is_default = stream_ == CU_STREAM_LEGACY || stream_ == CU_STREAM_PER_THREAD;
    crosses = is_default ? elsewhere_.has_value() : foreign_context_of(stream_, bound) != nullptr;
    return {bound, crosses ? bound.state->own_stream() : stream_};
  }

  CUstream stream_;
  CUcontext callers_ = nullptr;
  std::optional<context_scope> elsewhere_;
  queue on_;
};

class routed_copy {
 public:
  routed_copy(const copy_call& call, CUstream stream, bool blocks)
      : call_(call), stream_(stream), blocks_(blocks) {}

  void run(const std::optional<copied_variable>& to, const std::optional<copied_variable>& from) {
    const auto write_from = [&](CUdeviceptr source) {
      if (!to) return call_.perform(0, source);
      with_name_of(*to->constant, [&] { write(*to, source); });
    };
    if (!from) return write_from(0);
    std::optional<side_queue> on(std::in_place, *from, stream_);
    if (!is_owned(*from->constant, (*on)->owner)) return on.reset(), write_from(0);
    with_name_of(*from->constant, [&] { require_inside(*from); });
    const queue& reader = **on;
    if (!to || reader.capturing) {
      const bool waits = blocks_ || (!to && kind_of(call_.to.address) == memory_kind::pageable);
      return owned(*from->constant, reader).read(waits, [&](CUdeviceptr address) {
        on->perform(true, [&] { write_from(address + from->bytes.begin); });
      });
    }
    // A call that holds a load must not wait for another.
    auto between = std::make_shared<memory>(
        reader.owner.resources.take_device(from->bytes.size(), reader.key));
    event after = reader.take_event();
    try {
      owned(*from->constant, reader).read(false, [&](CUdeviceptr address) {
        driver().cuMemcpyAsync(unified(between->get()), address + from->bytes.begin,
                               from->bytes.size(), reader.stream);
      });
      on->perform(true, [&] { write_from(unified(between->get())); });
    } catch (...) {
      reader.keep(std::move(after), {{}, between});
      throw;
    }
    reader.keep(std::move(after), {{}, between});
  }

 private:
  void write(const copied_variable& to, CUdeviceptr source) const {
    context& home = to.in != nullptr ? *to.in : *binding_for(*to.code).state;
    std::optional<context_scope> elsewhere;
    if (to.in != nullptr && to.in->id != current_context_id()) elsewhere.emplace(to.in->handle);
    while (!is_owned(*to.constant, home)) {
      const bool is_captured = stream_ != CU_STREAM_LEGACY && is_capturing(stream_);
      const claimed copies = claim_to_read(*to.constant, home, is_captured);
      if (copies->has_owners(*to.constant)) continue;
      elsewhere.reset();
      return write_shared(to, source, copies, is_captured ? nullptr : &home);
    }
    elsewhere.reset();
    const side_queue on(to, stream_);
    require_inside(to);
    const CUdeviceptr given = call_.from.address + call_.from.offset;
    const bool is_plain = source == 0 && call_.from.address != 0 && !call_.has_gaps;
    const bool is_read_now = is_plain && is_read_at_once(kind_of(given), blocks_);
    const auto perform = [&](CUdeviceptr address) {
      on.perform(true, [&] { call_.perform(address, source); });
    };
    owned(*to.constant, *on)
        .write({.bytes = to.bytes,
                .perform = std::ref(perform),
                .source = is_read_now ? reinterpret_cast<const void*>(given) : nullptr,
                .keeps_order = blocks_ || stream_ == CU_STREAM_LEGACY,
                .blocks = blocks_ && is_read_now,
                .has_gaps = call_.has_gaps});
  }

  /// CUDA's own call writes the original, and the rest of the list gets the bytes from there.
  /// `home` is null under capture.
  void write_shared(const copied_variable& to, CUdeviceptr source, const claimed& copies,
                    context* home) const {
    if (copies->is_followed) require_inside(to);
    call_.perform(0, source);
    if (home != nullptr && note_unfollowed_write(copies, to.bytes, *home)) {
      if (to.in == nullptr) form_habit(*to.registered, to.bytes);
      return;
    }
    const side_queue on(to, stream_);
    if (on.crosses && home == nullptr)
      return note_shared_address(copies, *to.registered, on->owner);
    on.perform(true, [] {});

    const byte_range bytes = to.bytes.within({0, to.constant->size});
    scratch room;
    std::pmr::vector<transfer> transfers(room);
    CUdeviceptr original = 0;
    for (const device_copy& copy : *copies.copies) {
      if (copy.serial != to.registered->serial) continue;
      if (copy.in != device_copy::place::extra) original = copy.address;
      if (copy.in == device_copy::place::extra && original != 0)
        transfers.push_back({copy.address + bytes.begin, original + bytes.begin, bytes.size()});
    }
    if (!transfers.empty()) {
      const turn writing(on->owner.writers, on->key);
      on->copy(transfers);
    }
    note_shared_write(copies, bytes, *on);
    if (!transfers.empty() && (blocks_ || on.crosses)) on->wait();
  }

  const copy_call& call_;
  CUstream stream_;
  bool blocks_;
};

}  // namespace

std::optional<copied_variable> variable_at(const copy_side& side) {
  const auto bytes_from = [&](std::size_t first) {
    return byte_range{first, first + std::min(side.bytes, ~first)};
  };
  if (side.symbol != nullptr) {
    const variable* const known = catalogue::instance().registered(side.symbol);
    if (known == nullptr || known->kind == variable_kind::managed) return std::nullopt;
    settle_isolation();
    require_right_isolation(known->home->binary);
    return copied_variable{known->constant, known, bytes_from(side.offset),
                           side.in != nullptr ? side.in->shared_from_this() : nullptr, known->home};
  }
  const std::optional<copy_address> found = find_given_address(side.address + side.offset);
  if (!found) return std::nullopt;
  const module& code = *found->where->code;
  const auto known = std::ranges::find(code.variables, found->constant, &variable::constant);
  return copied_variable{found->constant, &*known, bytes_from(found->offset), found->books->where,
                         &code};
}

void require_inside(const copied_variable& part) {
  if (part.bytes.end <= part.constant->size) return;
  fail(errc::out_of_range, part.bytes.size(), " bytes at offset ", part.bytes.begin,
       " do not fit in its ", part.constant->size);
}

void route_copy(const copy_call& call, CUstream stream, bool blocks) {
  if (call.to.bytes == 0 && call.from.bytes == 0) return call.perform(0, 0);
  const std::optional<copied_variable> to = variable_at(call.to);
  const std::optional<copied_variable> from = variable_at(call.from);
  const CUdeviceptr source = call.from.address + call.from.offset;
  if (to && !from && call.to.symbol != nullptr && call.to.in == nullptr && !call.has_gaps &&
      !has_named_addresses() && to->constant->made_by == origin::plain &&
      to->bytes.end <= to->constant->size && source != 0) {
    const auto perform = [&](CUdeviceptr address) { call.perform(address, 0); };
    const copier for_habits = std::ref(perform);
    if (upload_as_before({*to->registered, to->bytes, reinterpret_cast<const void*>(source), stream,
                          blocks, for_habits, call.is_by_driver}))
      return;
  }
  const bool is_small =
      to ? call.from.bytes <= to->constant->size : call.from.bytes <= largest_with_pointers;
  if (has_named_addresses() && call.from.address != 0 && is_small && !call.has_gaps &&
      kind_of(source) != memory_kind::device) {
    note_stored_pointers({reinterpret_cast<const std::byte*>(source), call.from.bytes});
  }
  if (!to && !from) return call.perform(0, 0);
  routed_copy(call, stream, blocks).run(to, from);
}

CUdeviceptr route_address(const void* symbol, CUdeviceptr address) {
  const std::optional<copied_variable> found = variable_at({.symbol = symbol});
  if (!found) return address;
  record& constant = *found->constant;
  return with_name_of(constant, [&] {
    const binding bound = binding_for(*found->code);
    while (!is_owned(constant, *bound.state)) {
      // Nothing is written through the address of a const variable.
      if (found->registered->kind == variable_kind::device && is_read_only(symbol)) return address;
      const claimed copies = claim_to_read(constant, *bound.state, false);
      if (copies->has_owners(constant)) continue;
      note_shared_address(copies, *found->registered, *bound.state);
      return address;
    }
    const queue on(bound, bound.state->own_stream());
    return owned(constant, on).give_address(found->code);
  });
}

void note_stored_pointers(std::span<const std::byte> bytes) {
  if (!has_named_addresses()) return;
  for_each_pointer_to_named(bytes, [](const copy_address& found) {
    ledger& books = *found.books;
    const bank* const inside = bank_in(books, *found.constant);
    owner& storer = inside != nullptr             ? *inside->values
                    : found.constant->is_isolated ? books.this_thread()
                                                  : *books.outside;
    {
      const std::scoped_lock lock(books.mutex);
      ++found.where->layout;
      found.where->by_pointer = storer.tenancy_at(found.where).by_pointer = found.in;
    }
    tell_of_turns(*found.where,
                  text("the program has stored a pointer to ", printable(found.constant->name())));
  });
}

}  // namespace cbank::runtime
