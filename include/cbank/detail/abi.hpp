#pragma once

// What the headers call in the runtime, in the terms of <cbank/cbank.h>: a call returns CBANK_OK or
// the kind of its failure. Any of this may change with a minor release.

#include <cbank/detail/config.hpp>

#if defined(__CUDACC_RTC__)
#error "cbank: this header is for host code. Under NVRTC, include <cbank/cbank.hpp>"
#endif

#include <cbank/cbank.h>
#include <cbank/detail/declaration.hpp>

#include <cstddef>

/// Declares a function of the runtime. The release is part of its symbol, so that neither the
/// linker nor the loader can join a file to a runtime with other structs.
#define CBANK_DETAIL_FUNCTION(result, name, ...) \
  result name(__VA_ARGS__) noexcept __asm__(#name "_v0_3")

extern "C" {

struct cbank_module;
struct cbank_batch;
struct cbank_block;
struct cbank_binary;
struct cbank_bank;
struct cbank_scope;

/// Why a call failed. It belongs to the thread, and lasts until that thread's next failure.
struct cbank_failure {
  int code;
  int cuda_status;
  char message[1024];
};

/// A copy's status when its target is a plain variable. The caller then makes CUDA's own call.
constexpr int cbank_is_plain = -1;

/// Stands for a table's extent, which only the runtime knows.
constexpr std::size_t cbank_any_extent = ~std::size_t{0};

/// A run of elements inside a constant or table.
struct cbank_target {
  const void* object;
  cbank_constant* record;    ///< Given in place of `object`, with `cbank_any_extent`, by a handle.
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

/// How the caller wrote the source, where that decides what is an error.
enum cbank_spelling : unsigned char {
  cbank_as_range,   ///< It may be shorter than the target.
  cbank_as_list,    ///< In braces: it must fill the target.
  cbank_as_string,  ///< It must fill the target too, since no terminator is written.
  cbank_as_misfit,  ///< The number `given`, which the target's type cannot hold.
};

struct cbank_write {
  cbank_target target;
  cbank_objects source;
  cbank_spelling spelling = cbank_as_range;
  long double given = 0;
};

struct cbank_bank_name {
  cbank_target target;
  const char* pattern;  ///< In place of `target`, unless it is null.
};

CBANK_DETAIL_BEGIN_INTERFACE

// A stream is never null here: default streams are named by their handles.

// `*file` is null before a file's first declaration, and after its end.
CBANK_DETAIL_FUNCTION(void, cbank_declare, cbank_module** file,
                      const cbank_declaration* declaration);
CBANK_DETAIL_FUNCTION(void, cbank_end_file, cbank_module** file);

CBANK_DETAIL_FUNCTION(const cbank_failure*, cbank_last_failure, void);
/// Prints the last failure and aborts, in a file without exceptions.
[[noreturn]] CBANK_DETAIL_FUNCTION(void, cbank_abort, void);

CBANK_DETAIL_FUNCTION(int, cbank_set, const cbank_write* write, const cbank_where& to);
CBANK_DETAIL_FUNCTION(int, cbank_count, const cbank_target* target, const cbank_where& from,
                      std::size_t* count);
CBANK_DETAIL_FUNCTION(int, cbank_get, const cbank_target* target, const cbank_where& from,
                      void* out, std::size_t* room_then_count);
CBANK_DETAIL_FUNCTION(int, cbank_check_slice, const cbank_target* target);
CBANK_DETAIL_FUNCTION(int, cbank_reserve, const cbank_target* table, std::size_t count,
                      const cbank_where& to);
CBANK_DETAIL_FUNCTION(int, cbank_release, const cbank_target* table, const cbank_where& to);

CBANK_DETAIL_FUNCTION(int, cbank_batch_add, cbank_batch** batch, const cbank_write* write);
CBANK_DETAIL_FUNCTION(int, cbank_batch_commit, cbank_batch* batch, const cbank_where& to);
CBANK_DETAIL_FUNCTION(void, cbank_batch_discard, cbank_batch* batch);
CBANK_DETAIL_FUNCTION(void, cbank_batch_destroy, cbank_batch* batch);

CBANK_DETAIL_FUNCTION(int, cbank_handle_of, const cbank_target* target, cbank_constant** constant);
CBANK_DETAIL_FUNCTION(int, cbank_find, const char* name, std::size_t length,
                      cbank_constant** constant);
CBANK_DETAIL_FUNCTION(int, cbank_list, cbank_constant** constants, std::size_t* room_then_count);
CBANK_DETAIL_FUNCTION(int, cbank_name, cbank_constant* constant, const char** name);
CBANK_DETAIL_FUNCTION(int, cbank_size, cbank_constant* constant, std::size_t* bytes);
CBANK_DETAIL_FUNCTION(int, cbank_copies, cbank_constant* constant, std::size_t* copies);
CBANK_DETAIL_FUNCTION(bool, cbank_is_declared, const void* object);

CBANK_DETAIL_FUNCTION(int, cbank_check_index, const cbank_target* target, long long index);
CBANK_DETAIL_FUNCTION(int, cbank_check_same, const void* given, const void* expected);
CBANK_DETAIL_FUNCTION(int, cbank_deep_copy, const cbank_objects* roots, const cbank_where& to,
                      cbank_block** block, const void** copied_roots);
CBANK_DETAIL_FUNCTION(void, cbank_block_release, cbank_block* block);

// A library that was built without the CUDA toolkit lacks the rest.

/// A .cu file has declared a constant, and cudart has yet to hear of its device code.
CBANK_DETAIL_FUNCTION(void, cbank_await_code, const cbank_cudart* of_file);
/// The file's device code is about to be unloaded.
CBANK_DETAIL_FUNCTION(void, cbank_close_file, cbank_module** file);

/// `call` is the name that a failure gives. These two may return `cbank_is_plain`.
CBANK_DETAIL_FUNCTION(int, cbank_upload, const char* call, const cbank_target* target,
                      const void* source, int kind, const cbank_where& to);
CBANK_DETAIL_FUNCTION(int, cbank_download, const char* call, void* out, const cbank_target* target,
                      int kind, const cbank_where& from);
/// Makes the failure of a copy that went to CUDA this thread's last one.
CBANK_DETAIL_FUNCTION(void, cbank_note_plain_failure, const char* call, int cuda_status);
/// CUDA's blocking copy of a plain variable goes between these two, which wait for the thread's
/// lease and for the copy's arrival. `stream` is the file's default one.
CBANK_DETAIL_FUNCTION(int, cbank_begin_blocking, const char* call, void* stream);
CBANK_DETAIL_FUNCTION(int, cbank_end_blocking, const char* call, void* stream);
CBANK_DETAIL_FUNCTION(int, cbank_address, const cbank_target* target, const void** address);
CBANK_DETAIL_FUNCTION(int, cbank_preload, void);

/// A target may also be a plain variable that `find_size` knows, unless that is null.
CBANK_DETAIL_FUNCTION(int, cbank_lease_acquire, const cbank_target* targets, std::size_t count,
                      void* stream, void* by_default, cbank_size_finder find_size,
                      cbank_lease** lease);
CBANK_DETAIL_FUNCTION(int, cbank_lease_release, cbank_lease* lease);

/// `kind` is CBANK_MODULE or CBANK_LIBRARY.
CBANK_DETAIL_FUNCTION(int, cbank_attach, const cbank_target* target, int kind, void* module,
                      const char* symbol, cbank_attachment** attachment);
CBANK_DETAIL_FUNCTION(int, cbank_detach, cbank_attachment* attachment);

CBANK_DETAIL_FUNCTION(int, cbank_bank_create, cbank_binary* binary, const cbank_bank_name* names,
                      std::size_t count, cbank_bank** bank);
CBANK_DETAIL_FUNCTION(void, cbank_bank_destroy, cbank_bank* bank);
CBANK_DETAIL_FUNCTION(int, cbank_scope_enter, cbank_bank* bank, cbank_scope** scope);
CBANK_DETAIL_FUNCTION(void, cbank_scope_leave, cbank_scope* scope);
/// `mark` is never called. Its address makes the file define it: see CBANK_ISOLATE.
CBANK_DETAIL_FUNCTION(void, cbank_isolate, cbank_binary* binary, const char* const* patterns,
                      std::size_t count, void (*mark)());

#pragma GCC visibility pop

}  // extern "C"
