#pragma once

// Stands in for a compiled .cu file.

#include <cbank/detail/abi.hpp>

#include <deque>
#include <optional>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace simulated {

/// A variable's bytes in its image, or null if no file has that stand-in.
const std::vector<std::byte>* initial_bytes(const void* stand_in);
/// cudart's copy in the current context.
void* original_copy(const void* stand_in);

/// Where the constant with this tag is declared: the header of its namespace, or else `caller`.
const char* header_for(const std::type_info& tag, const char* caller);

/// What nvcc and cudart make of one .cu file: a stand-in, and a copy in each context, of every
/// constant that it declares.
class file {
 public:
  /// A file for other architectures has no code for the simulated sm_90.
  explicit file(const char* architectures = "900");
  /// A file that cudart cannot load, for the reason that `resolve` returns.
  explicit file(int (*resolve)(void**, const void*));
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file();

  /// `host` is the calling file's stand-in.
  template <class Tag, class T>
  void declare(const T& host, const std::type_identity_t<T>& initial, std::size_t entry_size = 0,
               const char* caller = __builtin_FILE()) {
    add(&host, &initial, sizeof(T), entry_size, typeid(void(Tag*)), typeid(T),
        header_for(typeid(Tag*), caller));
  }

  /// A variable that cbank does not manage. Returns its stand-in.
  const void* declare_plain(int initial, std::size_t size = sizeof(int));

  /// This file's own stand-in, for the calling file's stand-in.
  const void* stand_in_of(const void* host) const;

  /// Makes later declarations look as `cbank trim` leaves them.
  void trim() { flags_ = cbank_is_unread; }

  /// Gives the last declaration another size in device code.
  void resize_on_device(std::size_t bytes) { symbols_.back().on_device.resize(bytes); }

  /// This file's copy in the current context.
  template <class T>
  const T* on_device(const T& host) {
    return static_cast<const T*>(original_copy(stand_in_of(&host)));
  }

 private:
  struct symbol {
    const void* host;
    std::vector<std::byte> initial;
    std::vector<std::byte> on_device;
    std::vector<std::byte> stand_in;
    cbank_declaration declared = {};
  };

  void add(const void* host, const void* initial, std::size_t size, std::size_t entry_size,
           const std::type_info& key, const std::type_info& type, const char* source);
  symbol& add_symbol(const void* host, const void* initial, std::size_t size);

  cbank_cudart cudart_;
  unsigned flags_ = 0;
  std::deque<symbol> symbols_;
  cbank_module* module_ = nullptr;
};

/// Room for a file inside a shared library, which the runtime has to pin before it calls it.
std::optional<file>& file_in_a_library();

}  // namespace simulated
