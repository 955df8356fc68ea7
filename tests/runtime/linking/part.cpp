#include "linking/part.hpp"

#include "linking/shared.hpp"
#include "linking/stranded.hpp"

namespace traps {

template <class Call>
static const char* message_of(Call call) {
  try {
    call();
    return "";
  } catch (const cbank::error&) {
    return cbank::last_error();
  }
}

static const char* set_host(int value) {
  return message_of([=] { cbank::set(level.value, value, cbank::host); });
}
static const char* set_device(int value) {
  return message_of([=] { cbank::set(level.value, value); });
}
static const char* set_stranded() {
  return message_of([] { cbank::set(stranded, 1); });
}
static int own_round_trip(int value) {
  cbank::set(OWN_NAME, value, cbank::host);
  return cbank::get(OWN_NAME, cbank::host);
}
static void set_inline(int value) { set_level(value); }
static void fill_table(std::size_t bytes) { cbank::reserve(rows, bytes); }
static int device_sum() { return first_on_device() + second_on_device(); }
static int copies() { return static_cast<int>(cbank::handle_of(level).copies()); }

extern "C" const part_api part{set_host,      set_device, set_stranded,  own_round_trip,
                               first_on_host, device_sum, copies,        sees_gpu,
                               set_inline,    fill_table, free_on_device};

}  // namespace traps
