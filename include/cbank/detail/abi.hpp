#pragma once

// What the headers call in the runtime. Programs built with one release call it in every later one,
// so functions may be added here, and no function or struct may change.

#include <cbank/detail/config.hpp>

#if defined(__CUDACC_RTC__)
#error "cbank: this header is for host code. Under NVRTC, include <cbank/cbank.hpp>"
#endif

#include <cstddef>

extern "C" {

struct cbank_record;
struct cbank_enrolment;
struct cbank_batch;
struct cbank_lease;
struct cbank_block;
struct cbank_binary;
struct cbank_bank;
struct cbank_scope;
struct cbank_attachment;

/// Why a call failed. It belongs to the thread, and lasts until that thread's next failure.
struct cbank_failure {
  int code;
  int cuda_status;
  char message[1024];
};

/// Null on success.
using cbank_status = const cbank_failure*;

/// One CUDA source file. Only the cudart that the file was linked with knows its symbols.
struct cbank_module {
  int (*resolve)(void** address, const void* symbol);
  int (*select_device)(int device);  ///< Negative: the thread's current device.
  const char* architectures;         ///< As in `__CUDA_ARCH_LIST__`, or empty.
};

/// One file's declaration of a constant or table.
struct cbank_declaration {
  const void* object;
  const void* initial;  ///< Null if another file holds the initialiser.
  std::size_t size;
  std::size_t entry_size;  ///< Zero unless this is a table or a buffer.
  const char* key;
  const char* type;
  const cbank_module* module;  ///< Null in a host-only file.
  const void* probe;           ///< With -rdc: a `__device__` pointer to the copy this file reads.
};

enum cbank_detail_flag : unsigned {
  cbank_is_local = 1,         ///< CBANK_LOCAL.
  cbank_is_shared = 2,        ///< CBANK_SHARE.
  cbank_in_main_file = 4,     ///< In the compiled file's own text, not in a header.
  cbank_has_no_pointer = 8,   ///< Equal initialisers have equal bytes.
  cbank_has_plain_name = 16,  ///< The key is the name itself.
  cbank_is_unread = 32,       ///< `cbank trim` has found that no kernel can read this copy.
};

/// Lets `cbank trim` find a declaration in a stripped file. In the file, this number follows the
/// declaration's flags, and the address of its shadow follows the number.
constexpr unsigned long long cbank_trim_mark = 0x016d6972746b62c5;

/// `cudaGetSymbolSize` in one binary's cudart.
using cbank_measurer = int (*)(std::size_t* bytes, const void* symbol);

/// More about a declaration. Unlike the other structs, this may gain members at its end.
struct cbank_details {
  std::size_t size;  ///< Of this struct.
  const char* file;
  unsigned line;
  unsigned flags;
  cbank_measurer measure;  ///< Null in a host-only file.
  const void* entry;       ///< For a table: a `__device__` array of an entry's size in device code.
};

enum cbank_place { cbank_on_stream, cbank_on_all_devices, cbank_on_host };

struct cbank_destination {
  cbank_place place;
  void* stream;  ///< Never null on a stream: default streams are named by their handles.
};

/// Stands for a table's extent, which only the runtime knows.
constexpr std::size_t cbank_any_extent = ~std::size_t{0};

/// A run of elements inside a constant or table.
struct cbank_target {
  const void* object;
  cbank_record* record;      ///< Given in place of `object`, with `cbank_any_extent`, by a handle.
  const char* element_type;  ///< Mangled; null for raw bytes.
  std::size_t element_size;
  std::size_t extent;
  bool sliced;
  std::size_t first;
  std::size_t count;
};

struct cbank_visitor;

struct cbank_type {
  std::size_t size;
  std::size_t alignment;
  void (*visit)(const void* object, cbank_visitor* visitor);  ///< Null without declared pointers.
};

struct cbank_pointer {
  const void* slot;
  const char* member;  ///< Null for an entry of an array that a member points to.
  cbank_type pointee;
  bool counted;
  long long count;
};

struct cbank_visitor {
  void (*on_pointer)(cbank_visitor* self, const cbank_pointer* pointer);
};

struct cbank_objects {
  const void* data;
  std::size_t count;
  cbank_type type;
};

struct cbank_write {
  cbank_target target;
  cbank_objects source;
};

/// Of device code that was loaded at run time: a `CUmodule` or a `CUlibrary`.
enum cbank_module_kind { cbank_is_module = 1, cbank_is_library = 2 };

struct cbank_bank_name {
  cbank_target target;
  const char* pattern;  ///< In place of `target`, unless it is null.
};

CBANK_DETAIL_BEGIN_INTERFACE

cbank_enrolment* cbank_enrol(const cbank_declaration* declaration) noexcept;
void cbank_withdraw(cbank_enrolment* enrolment) noexcept;
/// `*file` is null at first, and then leads to all of one file's enrolments.
void cbank_enrol_in(cbank_enrolment** file, const cbank_declaration* declaration,
                    const cbank_details* details) noexcept;
void cbank_withdraw_all(cbank_enrolment** file) noexcept;
void cbank_close_module(const cbank_module* module) noexcept;
cbank_status cbank_last_failure() noexcept;
/// Prints the message, in a file without exceptions.
[[noreturn]] void cbank_abort(cbank_status failure) noexcept;

cbank_status cbank_set(const cbank_write* write, cbank_destination to) noexcept;
cbank_status cbank_measure(const cbank_target* target, cbank_destination from,
                           std::size_t* count) noexcept;
cbank_status cbank_get(const cbank_target* target, cbank_destination from, void* out,
                       std::size_t* room_then_count) noexcept;
cbank_status cbank_check_slice(const cbank_target* target) noexcept;
cbank_status cbank_reserve(const cbank_target* table, std::size_t count,
                           cbank_destination to) noexcept;
cbank_status cbank_release(const cbank_target* table, cbank_destination to) noexcept;

cbank_status cbank_batch_add(cbank_batch** batch, const cbank_write* write) noexcept;
cbank_status cbank_batch_commit(cbank_batch* batch, cbank_destination to) noexcept;
void cbank_batch_destroy(cbank_batch* batch) noexcept;

cbank_status cbank_handle_of(const cbank_target* target, cbank_record** record) noexcept;
cbank_status cbank_find(const char* name, std::size_t length, cbank_record** record) noexcept;
cbank_status cbank_list(cbank_record** records, std::size_t* room_then_count) noexcept;
cbank_status cbank_name(cbank_record* record, const char** name) noexcept;
cbank_status cbank_size(cbank_record* record, std::size_t* bytes) noexcept;
cbank_status cbank_copies(cbank_record* record, std::size_t* copies) noexcept;

cbank_status cbank_check_index(const cbank_target* target, long long index) noexcept;
cbank_status cbank_check_same(const void* given, const void* expected) noexcept;
cbank_status cbank_deep_copy(const cbank_objects* roots, cbank_destination to, cbank_block** block,
                             const void** copied_roots) noexcept;
void cbank_block_release(cbank_block* block) noexcept;

// In a library that was built without the CUDA toolkit, the rest fail with `no_device`.
cbank_status cbank_copy_to(const cbank_target* target, const void* source, int kind,
                           void* stream) noexcept;
cbank_status cbank_copy_from(void* out, const cbank_target* target, int kind,
                             void* stream) noexcept;
/// The two above, with the name that a failure gives the call. For a plain variable, all four
/// return `not_enrolled` and leave the thread's last failure alone.
cbank_status cbank_upload(const char* call, const cbank_target* target, const void* source,
                          int kind, void* stream) noexcept;
cbank_status cbank_download(const char* call, void* out, const cbank_target* target, int kind,
                            void* stream) noexcept;
/// Makes the failure of a copy that went to CUDA this thread's last one.
void cbank_note_plain_failure(const char* call, int cuda_status) noexcept;
/// A blocking copy is queued on `*stream` between these two, which may choose another stream.
cbank_status cbank_begin_blocking(const char* call, void** stream) noexcept;
cbank_status cbank_end_blocking(const char* call, void* stream) noexcept;
bool cbank_is_enrolled(const void* object) noexcept;
cbank_status cbank_address(const cbank_target* target, const void** address) noexcept;
cbank_status cbank_preload() noexcept;
cbank_status cbank_lease_acquire(const cbank_target* targets, std::size_t count, void* stream,
                                 cbank_lease** lease) noexcept;
/// The same, but a target may also be a plain variable that `measure` knows.
cbank_status cbank_lease_acquire_any(const cbank_target* targets, std::size_t count, void* stream,
                                     cbank_measurer measure, cbank_lease** lease) noexcept;
cbank_status cbank_lease_release(cbank_lease* lease) noexcept;

cbank_status cbank_attach(const cbank_target* target, cbank_module_kind kind, void* module,
                          const char* symbol, cbank_attachment** attachment) noexcept;
cbank_status cbank_detach(cbank_attachment* attachment) noexcept;

cbank_status cbank_bank_create(cbank_binary* binary, const cbank_bank_name* names,
                               std::size_t count, cbank_bank** bank) noexcept;
void cbank_bank_destroy(cbank_bank* bank) noexcept;
cbank_status cbank_scope_enter(cbank_bank* bank, cbank_scope** scope) noexcept;
void cbank_scope_leave(cbank_scope* scope) noexcept;

#pragma GCC visibility pop

}  // extern "C"
