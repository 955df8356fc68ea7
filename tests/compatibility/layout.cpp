// The layouts, numbers and signatures that released programs have compiled in.

#include <cbank/cbank.hpp>

#include <cstddef>
#include <type_traits>

#define AT(type, member, offset) static_assert(offsetof(type, member) == (offset))
#define CODE(name, number) static_assert(static_cast<int>(cbank::errc::name) == (number))
#define CALL(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__ noexcept>)

static_assert(sizeof(cbank_failure) == 1032);
AT(cbank_failure, code, 0);
AT(cbank_failure, cuda_status, 4);
AT(cbank_failure, message, 8);

static_assert(sizeof(cbank_module) == 24);
AT(cbank_module, resolve, 0);
AT(cbank_module, select_device, 8);
AT(cbank_module, architectures, 16);

static_assert(sizeof(cbank_declaration) == 64);
AT(cbank_declaration, object, 0);
AT(cbank_declaration, initial, 8);
AT(cbank_declaration, size, 16);
AT(cbank_declaration, entry_size, 24);
AT(cbank_declaration, key, 32);
AT(cbank_declaration, type, 40);
AT(cbank_declaration, module, 48);
AT(cbank_declaration, probe, 56);

static_assert(sizeof(cbank_destination) == 16);
AT(cbank_destination, place, 0);
AT(cbank_destination, stream, 8);

static_assert(sizeof(cbank_target) == 64);
AT(cbank_target, object, 0);
AT(cbank_target, record, 8);
AT(cbank_target, element_type, 16);
AT(cbank_target, element_size, 24);
AT(cbank_target, extent, 32);
AT(cbank_target, sliced, 40);
AT(cbank_target, first, 48);
AT(cbank_target, count, 56);

static_assert(sizeof(cbank_type) == 24);
AT(cbank_type, size, 0);
AT(cbank_type, alignment, 8);
AT(cbank_type, visit, 16);

static_assert(sizeof(cbank_pointer) == 56);
AT(cbank_pointer, slot, 0);
AT(cbank_pointer, member, 8);
AT(cbank_pointer, pointee, 16);
AT(cbank_pointer, counted, 40);
AT(cbank_pointer, count, 48);

static_assert(sizeof(cbank_visitor) == 8);
AT(cbank_visitor, on_pointer, 0);

static_assert(sizeof(cbank_objects) == 40);
AT(cbank_objects, data, 0);
AT(cbank_objects, count, 8);
AT(cbank_objects, type, 16);

static_assert(sizeof(cbank_write) == 104);
AT(cbank_write, target, 0);
AT(cbank_write, source, 64);

static_assert(cbank_on_stream == 0 && cbank_on_all_devices == 1 && cbank_on_host == 2);
static_assert(cbank_any_extent == ~std::size_t{0});

// Users pass these between their own files.
static_assert(sizeof(cbank::table<int>) == 16 && sizeof(cbank::buffer<int>) == 16);
static_assert(sizeof(cbank::ref<struct any>) == 4 && sizeof(cbank::handle) == 8);
static_assert(sizeof(cbank::batch) == 24 && sizeof(cbank::owned<int>) == 24);
static_assert(sizeof(cbank::destination) == 16 && sizeof(cbank::error) == 1040);

CODE(not_enrolled, 1);
CODE(unknown_name, 2);
CODE(type_conflict, 3);
CODE(out_of_range, 4);
CODE(overlap, 5);
CODE(invalid_argument, 6);
CODE(no_device, 7);
CODE(no_code, 8);
CODE(out_of_memory, 9);
CODE(capture, 10);
CODE(lease, 11);
CODE(bad_pointer, 12);
CODE(linking, 13);
CODE(outside_main, 14);
CODE(cuda, 15);

CALL(cbank_enrol, cbank_enrolment*(const cbank_declaration*));
CALL(cbank_withdraw, void(cbank_enrolment*));
CALL(cbank_close_module, void(const cbank_module*));
CALL(cbank_last_failure, cbank_status());
CALL(cbank_set, cbank_status(const cbank_write*, cbank_destination));
CALL(cbank_measure, cbank_status(const cbank_target*, cbank_destination, std::size_t*));
CALL(cbank_get, cbank_status(const cbank_target*, cbank_destination, void*, std::size_t*));
CALL(cbank_check_slice, cbank_status(const cbank_target*));
CALL(cbank_reserve, cbank_status(const cbank_target*, std::size_t, cbank_destination));
CALL(cbank_release, cbank_status(const cbank_target*, cbank_destination));
CALL(cbank_batch_add, cbank_status(cbank_batch**, const cbank_write*));
CALL(cbank_batch_commit, cbank_status(cbank_batch*, cbank_destination));
CALL(cbank_batch_destroy, void(cbank_batch*));
CALL(cbank_handle_of, cbank_status(const cbank_target*, cbank_record**));
CALL(cbank_find, cbank_status(const char*, std::size_t, cbank_record**));
CALL(cbank_list, cbank_status(cbank_record**, std::size_t*));
CALL(cbank_name, cbank_status(cbank_record*, const char**));
CALL(cbank_size, cbank_status(cbank_record*, std::size_t*));
CALL(cbank_copies, cbank_status(cbank_record*, std::size_t*));
CALL(cbank_check_index, cbank_status(const cbank_target*, long long));
CALL(cbank_check_same, cbank_status(const void*, const void*));
CALL(cbank_deep_copy,
     cbank_status(const cbank_objects*, cbank_destination, cbank_block**, const void**));
CALL(cbank_block_release, void(cbank_block*));
CALL(cbank_copy_to, cbank_status(const cbank_target*, const void*, int, void*));
CALL(cbank_copy_from, cbank_status(void*, const cbank_target*, int, void*));
CALL(cbank_address, cbank_status(const cbank_target*, const void**));
CALL(cbank_preload, cbank_status());
CALL(cbank_lease_acquire, cbank_status(const cbank_target*, std::size_t, void*, cbank_lease**));
CALL(cbank_lease_release, cbank_status(cbank_lease*));
