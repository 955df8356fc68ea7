#pragma once

// What a kernel's stub or handle stands for, and the calls that give handles or set attributes.

#include <memory_resource>

#include "runtime/base/scratch.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/ledger.hpp"

namespace cbank::runtime {

/// The commonest meaning of a name: one kernel of a registered module, or none that cbank knows.
struct plain_meaning {
  std::uint64_t changes;  ///< The catalogue's.
  const void* name;
  kernel* only;
  const void* original;
};

/// Null unless this thread has lately found that the name has such a meaning.
const plain_meaning* recent_meaning(const void* name) noexcept;

struct kernel_meaning {
  kernel_meaning(const void* name, scratch& room);

  /// None if cbank does not know it. Several if the linker has merged their stubs, or a module has
  /// several attached constants.
  std::pmr::vector<kernel*> kernels;
  const void* original;  ///< What names it for cudart.
  load_ref in;           ///< If it is a handle into one load.

 private:
  std::pmr::vector<std::shared_ptr<module>> attached_;
};

/// What a launch or a node has to run.
struct kernel_target {
  const void* original;
  CUfunction function = nullptr;  ///< If it is not null, it runs in place of `original`.
  CUkernel handle = nullptr;      ///< The same kernel, if it is in an extra load.
};

/// Makes a launch, and throws if CUDA refuses it.
using launcher = std::function<void(const kernel_target&)>;

/// The context that cudart would use for the module on this thread.
binding binding_for(const module& code);

/// The site of a kernel that is about to be used. Null for an attached module that has none.
std::shared_ptr<site> site_of_kernel(ledger& books, const kernel& named);

/// False if cudart takes another module's kernel for the stub.
bool runs_on(ledger& books, const site& where, const kernel& wanted);

/// The kernel to run in this load. It enters the kernel's handles in the catalogue, so that a
/// graph's node or a handle of the program's can be traced back to the load.
kernel_target catalogued_target(site& where, site_load& in, const kernel& wanted,
                                const void* original);

/// Calls `visit` for each pointer among a launch's arguments that leads into a named variable of
/// this ledger. A driver before 12.4 cannot tell the arguments' sizes.
void for_each_argument_pointer(ledger& books, site& where, bank_chain banks, const kernel& wanted,
                               void** arguments,
                               const std::function<void(const copy_address&)>& visit);

enum class handle_kind : std::uint8_t {
  for_launches,  ///< The compiler's, which it keeps for all later launches.
  kernel,        ///< A cudaKernel_t for the program.
  function,      ///< A cudaFunction_t.
};

/// cudart has given `handle` for `name`. Returns the one that the caller gets.
void* route_handle(const void* name, handle_kind kind, void* handle);

/// In place of a cudaFuncAttribute.
constexpr int cache_preference = -1;

/// cudart has set an attribute of the original.
void note_attribute(const void* name, int attribute, int value);

}  // namespace cbank::runtime
