// <cbank/cbank.h>, on top of the interface that the C++ headers call.

#include <cbank/cbank.h>

#include <cstring>

#include "runtime/fronts/c/arguments.hpp"
#include "runtime/model/catalogue.hpp"

using namespace cbank::runtime;
using cbank::errc;

namespace {

cbank_where destination_of(const cbank_where* where, bool is_write) {
  if (where == nullptr) return {sizeof *where, CBANK_BLOCKING, named_stream(nullptr)};
  const int place = sized(where, "where").place;
  if (place == CBANK_STREAM || place == CBANK_BLOCKING)
    return {sizeof *where, place, named_stream(where->stream)};
  if (place == CBANK_HOST || (place == CBANK_ALL_DEVICES && is_write)) return *where;
  fail(errc::invalid_argument, "the place must be CBANK_STREAM, CBANK_BLOCKING",
       is_write ? ", CBANK_ALL_DEVICES" : "", " or CBANK_HOST");
}

layout layout_from(const cbank_constant_options& options) {
  constexpr std::size_t largest = 65536;
  const bool is_table = options.entry_bytes != 0;
  if (is_table ? options.bytes != 0 || options.initial != nullptr
               : options.bytes == 0 || options.bytes > largest) {
    fail(errc::invalid_argument,
         "a constant needs 1 to 65,536 `bytes`. A table needs `entry_bytes`, and starts empty");
  }
  return {"", is_table ? sizeof(descriptor) : options.bytes, options.entry_bytes};
}

}  // namespace

int cbank_constant_find(const char* name, cbank_constant** constant) {
  return c_call("find", [&] {
    return cbank_find(name, std::strlen(&required(name, "name")), &required(constant, "constant"));
  });
}

int cbank_constant_declare(const cbank_constant_options* options, cbank_constant** constant) {
  return guarded("declare", [&] {
    const cbank_constant_options& known = sized(options, "options");
    const char* const name = &required(known.name, "name");
    record*& out = required(constant, "constant");
    out = &catalogue::instance().declare(
        name, with_subject([&] { return std::string(name); }, [&] { return layout_from(known); }),
        known.initial);
  });
}

int cbank_constant_forget(cbank_constant* constant) {
  return guarded("forget", [&] {
    with_name_of(named_by(constant), [&] {
      // Before it ends, since another thread may then get the record for a new table.
      const bool has_storage = constant->is_table() && constant->made_by == origin::call;
      if (has_storage && device_store() != nullptr) device_store()->discard(*constant);
      catalogue::instance().forget(*constant);
    });
    drop_host_value(*constant);
  });
}

int cbank_constant_describe(cbank_constant* constant, const cbank_where* where,
                            cbank_constant_info* info) {
  return c_call("describe", [&] {
    const record& known = named_by(constant);
    cbank_constant_info found{sized(info, "info").size, known.name().c_str(), 0, known.entry_size,
                              0};
    const std::size_t unit = known.is_table() ? known.entry_size : 1;
    const cbank_target target = whole(constant, unit);
    int status = cbank_count(&target, destination_of(where, false), &found.bytes);
    if (status == CBANK_OK) status = cbank_copies(constant, &found.copies);
    found.bytes *= unit;
    if (status == CBANK_OK) *info = found;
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
    with_name_of(known, [&] {
      if (known.is_table() ? bytes % unit == 0 : bytes == known.size) return;
      fail(errc::out_of_range, bytes, " bytes are not ",
           known.is_table() ? text("whole entries of ", unit) : text("its ", known.size));
    });
    const cbank_write write{whole(constant, unit), {source, bytes / unit, {unit, 1, nullptr}}};
    return cbank_set(&write, destination_of(where, true));
  });
}

int cbank_constant_release(cbank_constant* table, const cbank_where* where) {
  return c_call("release", [&] {
    const record& known = named_by(table);
    with_name_of(known, [&] {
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

const char* cbank_error_message() { return cbank_last_failure()->message; }

int cbank_error_cuda_status() { return cbank_last_failure()->cuda_status; }

const char* cbank_error_name(int kind) {
#define CBANK_NAME(code) \
  if (kind == static_cast<int>(errc::code)) return #code;
  CBANK_NAME(not_enrolled)
  CBANK_NAME(unknown_name)
  CBANK_NAME(type_conflict)
  CBANK_NAME(out_of_range)
  CBANK_NAME(overlap)
  CBANK_NAME(invalid_argument)
  CBANK_NAME(no_device)
  CBANK_NAME(no_code)
  CBANK_NAME(out_of_memory)
  CBANK_NAME(capture)
  CBANK_NAME(lease)
  CBANK_NAME(bad_pointer)
  CBANK_NAME(linking)
  CBANK_NAME(cuda)
  CBANK_NAME(layout_mismatch)
  CBANK_NAME(bank)
#undef CBANK_NAME
  return "";
}
