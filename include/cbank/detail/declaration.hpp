#pragma once

// One file's declaration of a constant or table, as data that needs no code to build it. The
// runtime reads it in memory, and `cbank check` and `cbank trim` in the file.

#include <cstddef>
#include <typeinfo>

extern "C" {

/// `cudaGetSymbolSize`.
using cbank_size_finder = int (*)(std::size_t* bytes, const void* stand_in);

/// The cudart that a file was linked with. No other knows its variables and kernels.
struct cbank_cudart {
  int (*select_device)(int device);  ///< Negative: the thread's current device.
  int (*find_address)(void** address, const void* stand_in);
  cbank_size_finder find_size;
  int (*find_function)(void** function, const void* stub);  ///< Only cbank::banks gives it.
  const char* architectures;  ///< As in `__CUDA_ARCH_LIST__`, or empty.
};

/// Leads to a type's mangled name. One of the two is set.
struct cbank_type_id {
  const std::type_info* info;
  const char* (*symbol)();
};

enum cbank_declaration_flag : unsigned {
  cbank_is_local = 1,        ///< CBANK_LOCAL.
  cbank_is_shared = 2,       ///< CBANK_SHARE.
  cbank_in_main_file = 4,    ///< In the compiled file's own text, not in a header.
  cbank_has_no_pointer = 8,  ///< Equal initialisers have equal bytes.
  cbank_is_static = 16,      ///< The file was compiled for cbank::static.
  cbank_is_unread = 32,      ///< `cbank trim` has found that no kernel can read this copy.
};

/// By this number the command finds a declaration, in a stripped file too.
constexpr unsigned long long cbank_declaration_mark = 0x026d6972746b62c5;

/// The same for a CBANK_ISOLATE line. Pointers to its patterns follow this word, and then a null.
constexpr unsigned long long cbank_isolation_mark = 0x016f73696b62c3d7;

struct cbank_declaration {
  const void* initial;  ///< Null if another file holds the initialiser.
  std::size_t size;
  std::size_t entry_size;   ///< Zero unless this is a table or a buffer.
  cbank_type_id key;        ///< It holds the qualified name.
  const char* spelled_key;  ///< In place of `key`.
  cbank_type_id type;
  const void* probe;  ///< With -rdc: a `__device__` pointer to the copy that this file reads.
  const void* entry;  ///< For a table: a `__device__` array of an entry's size in device code.
  const cbank_cudart* cudart;  ///< Null in a C++ file.
  const char* file;
  unsigned line;
  unsigned flags;
  const char* unit;  ///< The file that was compiled.
  unsigned long long mark;
  const void* stand_in;  ///< The host variable by whose address cudart names the copy.
};

}  // extern "C"
