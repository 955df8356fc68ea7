// Which variables a kernel uses, and which variable an address lies in.
//
// CUPTI hands over each cubin with a number but no CUmodule, while calls name only handles. The two
// are matched when a kernel or a variable of the module is first used: by then the driver has
// loaded the module's data, so asking for addresses loads nothing and waits for nothing.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "binary/model/image.hpp"
#include "watch/inject/emitter.hpp"
#include "watch/inject/module_sources.hpp"
#include "watch/inject/streams.hpp"

namespace cbank::watch {

struct loaded_cubin {
  CUcontext context = nullptr;
  std::uint32_t number = 0;
  binary::image code = {};
  std::thread::id loader = std::this_thread::get_id();
};

class modules {
 public:
  /// A variable's place on the device.
  struct placement {
    id variable = 0;
    CUdeviceptr address = 0;
    std::uint64_t size = 0;
    bool constant = false;
    bool in_bank = false;  ///< A `cbank::bank`'s.
  };
  struct kernel_facts {
    id key = 0;  ///< 0 if the driver does not know it.
    bool uses_variables = false;
    std::vector<id> reads = {};
    std::vector<byte_range> parameters = {};
  };

  modules(const emitter& emit, streams& contexts, module_sources& sources)
      : emit_(emit), contexts_(contexts), sources_(sources) {}

  void load(loaded_cubin cubin);
  void unload(CUcontext context, std::uint32_t number);
  void end_context(CUcontext context);
  /// The call that loaded this cubin returned this handle.
  void identify(CUcontext context, std::uint32_t number, CUmodule handle);

  /// The host has looked up a variable, and may now write to it.
  void expose(CUmodule handle, CUcontext context, std::string_view symbol);

  /// `function` may be a CUkernel, as from the runtime. The facts last until a module is unloaded.
  const kernel_facts& kernel(CUfunction function, CUcontext context);

  /// Calls `visit(placement)` for each variable that overlaps the addresses.
  template <class Visit>
  void for_each_in(byte_range addresses, const Visit& visit) const {
    for (auto at = placements_.upper_bound(addresses.begin);
         at != placements_.end() && at->second.address < addresses.end; ++at) {
      visit(at->second);
    }
  }

  /// Null if the address is in no variable.
  [[nodiscard]] const placement* at(CUdeviceptr address) const;

 private:
  struct module : loaded_cubin {
    CUmodule handle = nullptr;
    id key = 0;                          ///< 0 until it has been described.
    std::vector<placement> places = {};  ///< One for each variable; empty ones were not found.
    std::unordered_map<std::string_view, id> kernels = {};
  };

  module* find(CUmodule handle, CUcontext context, std::string_view symbol);
  module* match(CUmodule handle, CUcontext context, std::string_view symbol);
  void describe(module& found);
  kernel_facts describe_kernel(CUfunction handle, CUcontext context);
  id plain_kernel(const char* symbol);
  template <class Predicate>
  void unload_if(const Predicate& gone);

  const emitter& emit_;
  streams& contexts_;
  module_sources& sources_;
  std::list<module> loaded_;  ///< Newest first, and only those with variables.
  std::unordered_map<CUmodule, module*> by_handle_;
  std::map<CUdeviceptr, placement> placements_;  ///< By their end.
  std::map<std::pair<CUfunction, CUcontext>, kernel_facts> kernels_;
  std::unordered_map<std::string, id> plain_kernels_;  ///< Those that use no variable, by symbol.
  id last_module_ = 0;
  id last_variable_ = 0;
  id last_kernel_ = 0;
};

}  // namespace cbank::watch
