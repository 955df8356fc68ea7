/* cbank's interface for C99, and for bindings to other languages. It needs no CUDA header.
 *
 * Every call is thread-safe. One that returns an int returns CBANK_OK or the kind of its failure.
 * Each struct starts with its own size, which the caller sets. */

#ifndef CBANK_CBANK_H
#define CBANK_CBANK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

/* The numbers of cbank::errc, where each is described. */
enum {
  CBANK_OK = 0,
  CBANK_ERROR_NOT_ENROLLED = 1,
  CBANK_ERROR_UNKNOWN_NAME = 2,
  CBANK_ERROR_TYPE_CONFLICT = 3,
  CBANK_ERROR_OUT_OF_RANGE = 4,
  CBANK_ERROR_OVERLAP = 5,
  CBANK_ERROR_INVALID_ARGUMENT = 6,
  CBANK_ERROR_NO_DEVICE = 7,
  CBANK_ERROR_NO_CODE = 8,
  CBANK_ERROR_OUT_OF_MEMORY = 9,
  CBANK_ERROR_CAPTURE = 10,
  CBANK_ERROR_LEASE = 11,
  CBANK_ERROR_BAD_POINTER = 12,
  CBANK_ERROR_LINKING = 13,
  CBANK_ERROR_CUDA = 15,
  CBANK_ERROR_LAYOUT_MISMATCH = 16,
  CBANK_ERROR_BANK = 17
};

/* A constant, table or buffer. The pointer is what cbank::handle::record gives, and never dangles.
 */
typedef struct cbank_record cbank_constant;
typedef struct cbank_lease cbank_lease;
typedef struct cbank_attachment cbank_attachment;

/* CBANK_BLOCKING is what a C++ call without a stream does. It comes after the work in `stream`, and
 * in the stream of the thread's lease, and returns when the value has arrived. Under capture it is
 * only queued. */
enum { CBANK_STREAM = 0, CBANK_ALL_DEVICES = 1, CBANK_HOST = 2, CBANK_BLOCKING = 3 };

/* Where a value is written or read. A null pointer means CBANK_BLOCKING on the legacy stream. */
typedef struct cbank_where {
  size_t size;
  int place;
  void* stream; /* A cudaStream_t. Null is the legacy stream. */
} cbank_where;

typedef struct cbank_constant_options {
  size_t size;
  const char* name;    /* For messages and cbank::list. It is copied. */
  size_t bytes;        /* Of a constant: 1 to 65,536. */
  size_t entry_bytes;  /* In place of `bytes`, for a table. */
  const void* initial; /* A constant's first value, or null for its first module's. Copied. */
} cbank_constant_options;

typedef struct cbank_constant_info {
  size_t size;
  const char* name;   /* It lasts as long as the process. */
  size_t bytes;       /* A constant's size, or a table's present length. */
  size_t entry_bytes; /* Zero unless it is a table or a buffer. */
  size_t copies;      /* How many a write reaches on one device. */
} cbank_constant_info;

enum { CBANK_MODULE = 1, CBANK_LIBRARY = 2 };

/* Device code that the program has loaded at run time. */
typedef struct cbank_attach_options {
  size_t size;
  int kind; /* CBANK_MODULE for a CUmodule, CBANK_LIBRARY for a CUlibrary. */
  void* handle;
  const char* symbol; /* The variable's qualified or mangled name. Null means the constant's own. */
} cbank_attach_options;

/* NOLINTEND(modernize-use-using) */

#ifdef CBANK_STATIC
#pragma GCC visibility push(hidden)
#else
#pragma GCC visibility push(default)
#endif

/* A constant that C++ or CUDA code has declared, by its qualified name, such as "sim::params". */
int cbank_constant_find(const char* name, cbank_constant** constant);

/* A new constant, apart from any other of its name. Kernels see it in the modules attached to it.
 */
int cbank_constant_declare(const cbank_constant_options* options, cbank_constant** constant);
/* Ends what cbank_constant_declare made. Its attachments do nothing more, but must still be ended.
 * For a table it waits for the device and frees the storage, which no later kernel may read. */
int cbank_constant_forget(cbank_constant* constant);

/* `where` matters only for a table's length, for which this waits for the stream. */
int cbank_constant_describe(cbank_constant* constant, const cbank_where* where,
                            cbank_constant_info* info);

/* Writes bytes of every copy, or of a table's entries, in stream order. `source` is host memory,
 * and is read before the call returns. */
int cbank_constant_write(cbank_constant* constant, size_t offset, const void* source, size_t bytes,
                         const cbank_where* where);
/* The same for the whole value. A table takes the length of the source. */
int cbank_constant_assign(cbank_constant* constant, const void* source, size_t bytes,
                          const cbank_where* where);
/* As cbank_constant_write on a stream, but `source` may also be device or pinned memory, which is
 * read in stream order. */
int cbank_constant_copy(cbank_constant* constant, size_t offset, const void* source, size_t bytes,
                        void* stream);
/* As cbank::release: waits for the device, empties a table and frees its storage. */
int cbank_constant_release(cbank_constant* table, const cbank_where* where);
/* Waits for the stream, and reads into host memory. */
int cbank_constant_read(cbank_constant* constant, size_t offset, void* out, size_t bytes,
                        const cbank_where* where);

/* As cbank::attach. End it before the module is unloaded; it has ended even if that call fails. */
int cbank_attachment_begin(cbank_constant* constant, const cbank_attach_options* options,
                           cbank_attachment** attachment);
int cbank_attachment_end(cbank_attachment* attachment);

/* As cbank::lease. End it on the same thread; it has ended even if that call fails. */
int cbank_lease_begin(cbank_constant* const* constants, size_t count, void* stream,
                      cbank_lease** lease);
int cbank_lease_end(cbank_lease* lease);

/* The message and the nearest cudaError_t of this thread's last failure. */
const char* cbank_error_message(void);
int cbank_error_cuda_status(void);
/* A kind of failure as cbank::errc spells it, such as "out_of_range". Empty for any other number.
 */
const char* cbank_error_name(int kind);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
