// <cbank/cbank.h>, on top of the interface that the C++ headers call.

#include <cbank/cbank.h>

#include <algorithm>
#include <cstring>

#include "runtime/api/dispatch.hpp"
#include "runtime/api/own_constants.hpp"

using namespace cbank::runtime;
using cbank::errc;

namespace {

static_assert(CBANK_STREAM == int{cbank_on_stream} && CBANK_HOST == int{cbank_on_host} &&
              CBANK_MODULE == int{cbank_is_module} && CBANK_LIBRARY == int{cbank_is_library} &&
              CBANK_ERROR_BANK == static_cast<int>(errc::bank));

int code_of(cbank_status status) { return status != nullptr ? status->code : CBANK_OK; }

/// `work` may fail by throwing, or return the status of a call that it has made.
template <class Work>
int c_call(const char* call, Work work) noexcept {
  cbank_status inner = nullptr;
  const cbank_status outer = guarded(call, [&] { inner = work(); });
  return code_of(outer != nullptr ? outer : inner);
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(errc::invalid_argument, name, " is a null pointer");
  return *pointer;
}

template <class Struct>
Struct& sized(Struct* given, const char* name) {
  if (required(given, name).size < sizeof(Struct)) {
    fail(errc::invalid_argument, "set the member `size` of ", name, " to the struct's size");
  }
  return *given;
}

/// A later header's members may be there, but not in use.
template <class Struct>
const Struct& understood(const Struct* given, const char* name) {
  const Struct& known = sized(given, name);
  const std::span rest(reinterpret_cast<const char*>(given + 1), known.size - sizeof known);
  constexpr std::size_t beyond_belief = 4096;
  if (rest.size() > beyond_belief || std::ranges::any_of(rest, [](char one) { return one != 0; })) {
    fail(errc::invalid_argument, name, " has members that this release of cbank does not know");
  }
  return known;
}

void* named_stream(void* stream) { return stream != nullptr ? stream : reinterpret_cast<void*>(1); }

cbank_destination destination_of(const cbank_where* where, bool is_write) {
  if (where == nullptr) return {cbank_on_stream, named_stream(nullptr)};
  const int place = understood(where, "where").place;
  if (place == CBANK_STREAM) return {cbank_on_stream, named_stream(where->stream)};
  if (place == CBANK_HOST || (place == CBANK_ALL_DEVICES && is_write)) {
    return {static_cast<cbank_place>(place), nullptr};
  }
  fail(errc::invalid_argument, "the place must be CBANK_STREAM",
       is_write ? ", CBANK_ALL_DEVICES" : "", " or CBANK_HOST");
}

cbank_target whole(record* constant, std::size_t unit = 1) {
  return {nullptr, constant, nullptr, unit, cbank_any_extent, false, 0, 0};
}

cbank_target part(record* constant, std::size_t offset, std::size_t bytes) {
  return {nullptr, constant, nullptr, 1, cbank_any_extent, true, offset, bytes};
}

}  // namespace

int cbank_constant_find(const char* name, cbank_constant** constant) {
  return c_call("find", [&] {
    return cbank_find(name, std::strlen(&required(name, "name")), &required(constant, "constant"));
  });
}

int cbank_constant_declare(const cbank_constant_options* options, cbank_constant** constant) {
  return code_of(guarded("declare", [&] {
    const cbank_constant_options& known = understood(options, "options");
    const char* const name = &required(known.name, "name");
    record*& out = required(constant, "constant");
    out = naming([&] { return std::string(name); }, [&] { return declare_own(known); });
  }));
}

int cbank_constant_forget(cbank_constant* constant) {
  return code_of(guarded("forget", [&] { forget_own(named_by(constant)); }));
}

int cbank_constant_describe(cbank_constant* constant, const cbank_where* where,
                            cbank_constant_info* info) {
  return c_call("describe", [&] {
    const record& known = named_by(constant);
    cbank_constant_info found{sized(info, "info").size, known.name().c_str(), 0, known.entry_size,
                              0};
    const std::size_t unit = known.is_table() ? known.entry_size : 1;
    const cbank_target target = whole(constant, unit);
    cbank_status status = cbank_measure(&target, destination_of(where, false), &found.bytes);
    if (status == nullptr) status = cbank_copies(constant, &found.copies);
    found.bytes *= unit;
    if (status == nullptr) *info = found;
    return status;
  });
}

int cbank_constant_write(cbank_constant* constant, size_t offset, const void* source, size_t bytes,
                         const cbank_where* where) {
  return c_call("set", [&] {
    const cbank_write write{part(constant, offset, bytes), {source, bytes, {1, 1, nullptr}}};
    return cbank_set(&write, destination_of(where, true));
  });
}

int cbank_constant_assign(cbank_constant* constant, const void* source, size_t bytes,
                          const cbank_where* where) {
  return c_call("set", [&] {
    const record& known = named_by(constant);
    const std::size_t unit = known.is_table() ? known.entry_size : 1;
    about(known, [&] {
      if (known.is_table() ? bytes % unit == 0 : bytes == known.size) return;
      fail(errc::out_of_range, bytes, " bytes are not ",
           known.is_table() ? text("whole entries of ", unit) : text("its ", known.size));
    });
    const cbank_write write{whole(constant, unit), {source, bytes / unit, {unit, 1, nullptr}}};
    return cbank_set(&write, destination_of(where, true));
  });
}

int cbank_constant_copy(cbank_constant* constant, size_t offset, const void* source, size_t bytes,
                        void* stream) {
  constexpr int any_direction = 4;  // cudaMemcpyDefault
  return c_call("set", [&] {
    const cbank_target target = part(&named_by(constant), offset, bytes);
    return cbank_upload("set", &target, source, any_direction, named_stream(stream));
  });
}

int cbank_constant_release(cbank_constant* table, const cbank_where* where) {
  return c_call("release", [&] {
    const record& known = named_by(table);
    about(known, [&] {
      if (!known.is_table()) fail(errc::invalid_argument, "it is a constant, not a table");
    });
    const cbank_target target = whole(table, known.entry_size);
    return cbank_release(&target, destination_of(where, true));
  });
}

int cbank_constant_read(cbank_constant* constant, size_t offset, void* out, size_t bytes,
                        const cbank_where* where) {
  return c_call("get", [&] {
    if (bytes != 0) required(static_cast<char*>(out), "out");
    const cbank_target target = part(constant, offset, bytes);
    return cbank_get(&target, destination_of(where, false), out, &bytes);
  });
}

int cbank_attachment_begin(cbank_constant* constant, const cbank_attach_options* options,
                           cbank_attachment** attachment) {
  return c_call("attach", [&] {
    const cbank_attach_options& known = understood(options, "options");
    if (known.kind != CBANK_MODULE && known.kind != CBANK_LIBRARY) {
      fail(errc::invalid_argument, "the kind must be CBANK_MODULE or CBANK_LIBRARY");
    }
    const cbank_target target = whole(&named_by(constant));
    return cbank_attach(&target, static_cast<cbank_module_kind>(known.kind), known.handle,
                        known.symbol, &required(attachment, "attachment"));
  });
}

int cbank_attachment_end(cbank_attachment* attachment) {
  return attachment != nullptr ? code_of(cbank_detach(attachment)) : CBANK_OK;
}

int cbank_lease_begin(cbank_constant* const* constants, size_t count, void* stream,
                      cbank_lease** lease) {
  return c_call("lease", [&] {
    std::vector<cbank_target> targets;
    for (record* one : std::span(&required(constants, "constants"), count)) {
      targets.push_back(whole(one));
    }
    return cbank_lease_acquire(targets.data(), count, named_stream(stream),
                               &required(lease, "lease"));
  });
}

int cbank_lease_end(cbank_lease* lease) {
  return lease != nullptr ? code_of(cbank_lease_release(lease)) : CBANK_OK;
}

const char* cbank_error_message() { return cbank_last_failure()->message; }

int cbank_error_cuda_status() { return cbank_last_failure()->cuda_status; }
