#pragma once

// Modules, their variables and kernels, and their loads. The catalogue guards what can change here.
//
// The runtime hears of a module in one of three ways. A file that has cbank's macros declares its
// variables. In a binary that links cbank::banks, the compiler registers all variables and kernels,
// and the image. And the program attaches a variable of a module that it has loaded itself.

#include <cbank/detail/abi.hpp>

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace cbank::runtime {

using module = cbank_module;

/// One instance of a module, with its own copy of each variable: cudart's, or one of the driver's.
struct load {
  const cbank_cudart* cudart = nullptr;  ///< It finds a variable by its stand-in.
  int kind = 0;                          ///< Else CBANK_MODULE or CBANK_LIBRARY, and by its symbol.
  void* handle = nullptr;
};

enum class variable_kind : std::uint8_t { constant, device, managed };

struct variable {
  /// As `cbank ls` prints it. It needs the symbol.
  std::string name() const;
  /// Whether the toolkit's headers or cbank's macros made it. Such a variable holds no state.
  bool is_generated() const;

  module* home = nullptr;
  const void* stand_in = nullptr;               ///< Null if it is attached.
  const char* symbol = nullptr;                 ///< Null if it is declared.
  const cbank_declaration* declared = nullptr;  ///< It lasts only while its file is loaded.
  std::size_t size = 0;
  variable_kind kind = variable_kind::constant;
  bool is_unread = false;  ///< `cbank trim` has marked it.

  cbank_record* constant = nullptr;  ///< Null until the catalogue has needed it.
  std::uint64_t serial = 0;          ///< Equal for those that share a stand-in; never reused.
  variable* twin = nullptr;          ///< The next module's variable that has the same stand-in.
};

/// It keeps the variable's module from being freed, though not from being unloaded.
using variable_ref = std::shared_ptr<const variable>;

struct kernel {
  module* home = nullptr;
  const void* stub = nullptr;  ///< Its host function. Null in an attached module.
  const char* symbol = nullptr;
  std::size_t index = 0;  ///< In its module.

  std::atomic<std::uint64_t> attributes{0};  ///< A bit for each CUfunction_attribute to copy.
  std::atomic<int> cache_preference{-1};     ///< CUDA cannot be asked for this one.
  std::atomic<std::uint64_t> settings{0};    ///< Counts the changes of those two.
};

}  // namespace cbank::runtime

/// The device code of one file, one device link, or one attachment.
struct cbank_module : std::enable_shared_from_this<cbank_module> {
  /// An address in the executable or shared library that holds it.
  const void* inside_binary() const noexcept { return image != nullptr ? image : original.cudart; }

  cbank::runtime::load original;  ///< Empty for a C++ file.
  std::deque<cbank::runtime::variable> variables;
  std::deque<cbank::runtime::kernel> kernels;
  bool is_closing = false;  ///< Its copies are no longer written.
  bool is_readable = true;  ///< Else they are no longer read either.

  // Of a registered module.
  cbank_binary* binary = nullptr;
  const void* key = nullptr;  ///< cudart's name for it.
  const void* image = nullptr;

  /// Whether a variable here has owners, in any context. Until then its launches need no routing.
  std::atomic<bool> has_owners{false};
  std::atomic<int> unrouted{0};  ///< The calls under way that have found no owners.
  /// Changes when more of its variables are isolated. Zero while none is.
  std::atomic<std::uint64_t> isolation{0};
};

/// A module that the program has loaded at run time, with the one variable that it has attached.
struct cbank_attachment : cbank_module {
  /// The copy in one context.
  struct placement {
    std::uint64_t context;
    std::uintptr_t address;
    std::uint64_t buffer;  ///< CUDA's id of the allocation around it.
  };

  std::string symbol;
  std::uint64_t generation = 0;  ///< Its constant's. Once that changes, it has no effect.
  std::mutex mutex;              ///< Guards the rest.
  bool has_ended = false;
  std::vector<placement> placements;
};

/// An executable or shared library that links cbank::banks. It is never freed: its banks may
/// outlive it.
struct cbank_binary {
  cbank_cudart cudart{};
  std::atomic<bool> closed{false};
  std::atomic<bool> has_wrong_isolation{false};  ///< Its CBANK_ISOLATE cannot be followed.
  std::vector<std::shared_ptr<cbank_module>> modules;
};
