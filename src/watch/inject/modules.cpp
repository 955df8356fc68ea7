#include "watch/inject/modules.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "symbols/names.hpp"
#include "watch/inject/kernel_uses.hpp"

namespace cbank::watch {
namespace {

bool is_constant(const binary::variable& variable) {
  return variable.space == binary::memory_space::constant;
}

bool defines(const binary::image& code, std::string_view symbol) {
  const auto named = [&](const auto& definition) { return definition.symbol == symbol; };
  return std::ranges::any_of(code.variables, named) || std::ranges::any_of(code.kernels, named);
}

/// Where the module has the cubin's variables. A place is empty where it has none like it.
std::vector<modules::placement> find_places(CUmodule handle, const binary::image& code) {
  std::vector<modules::placement> places;
  for (const binary::variable& variable : code.variables) {
    CUdeviceptr address = 0;
    std::size_t size = 0;
    const bool found =
        cuModuleGetGlobal(&address, &size, handle, variable.symbol.c_str()) == CUDA_SUCCESS &&
        size == variable.size;
    places.push_back({0, address, found ? size : 0, is_constant(variable)});
  }
  return places;
}

/// How many of a cubin's variables and kernels the module has, less those that it lacks. Kernels
/// alone prove nothing, since a template is instantiated in many files.
std::ptrdiff_t likeness(CUmodule handle, const binary::image& code) {
  unsigned count = 0;
  cuModuleGetFunctionCount(&count, handle);
  std::vector<CUfunction> functions(count);
  if (count > 0) cuModuleEnumerateFunctions(functions.data(), count, handle);
  std::unordered_set<std::string_view> names;
  for (CUfunction function : functions) {
    const char* name = nullptr;
    if (cuFuncGetName(&name, function) == CUDA_SUCCESS) names.insert(name);
  }
  const std::ptrdiff_t found = std::ranges::count_if(
      find_places(handle, code), [](const modules::placement& place) { return place.size > 0; });
  if (found == 0) return 0;
  std::ptrdiff_t score = (2 * found) - std::ssize(code.variables);
  for (const auto& kernel : code.kernels) score += names.contains(kernel.symbol) ? 1 : -1;
  return score;
}

/// The function that a CUkernel has in a context. Any other handle is a function already.
CUfunction function_of(CUfunction handle, CUcontext context) {
  CUfunction function = nullptr;
  cuCtxPushCurrent(context);
  const CUresult result = cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle));
  cuCtxPopCurrent(&context);
  return result == CUDA_SUCCESS ? function : handle;
}

std::vector<byte_range> parameters_of(CUfunction function) {
  std::vector<byte_range> all;
  std::size_t offset = 0;
  std::size_t size = 0;
  while (cuFuncGetParamInfo(function, all.size(), &offset, &size) == CUDA_SUCCESS)
    all.push_back({offset, offset + size});
  return all;
}

}  // namespace

void modules::load(loaded_cubin cubin) {
  if (!cubin.code.variables.empty()) loaded_.push_front({std::move(cubin)});
}

template <class Predicate>
void modules::unload_if(const Predicate& gone) {
  // The driver may give these handles to other kernels.
  kernels_.clear();
  loaded_.remove_if([&](const module& cubin) {
    if (!gone(cubin)) return false;
    for (const placement& place : cubin.places) {
      if (place.variable != 0) placements_.erase(place.address + place.size);
    }
    by_handle_.erase(cubin.handle);
    if (cubin.key != 0) emit_(events::module_end{cubin.key});
    return true;
  });
}

void modules::unload(CUcontext context, std::uint32_t number) {
  unload_if(
      [&](const module& cubin) { return cubin.context == context && cubin.number == number; });
}

void modules::end_context(CUcontext context) {
  unload_if([&](const module& cubin) { return cubin.context == context; });
}

void modules::identify(CUcontext context, std::uint32_t number, CUmodule handle) {
  const auto found = std::ranges::find_if(loaded_, [&](const module& cubin) {
    return cubin.context == context && cubin.number == number && cubin.handle == nullptr;
  });
  if (found != loaded_.end() && by_handle_.try_emplace(handle, &*found).second) {
    found->handle = handle;
  }
}

modules::module* modules::match(CUmodule handle, CUcontext context, std::string_view symbol) {
  // Headers put the same names in many cubins. Among equals, this thread's newest wins: with lazy
  // loading, one of its last calls has loaded it, while other threads may load the very same cubin.
  module* best = nullptr;
  std::tuple<bool, std::ptrdiff_t, bool> best_rank;
  for (module& cubin : loaded_) {
    if (cubin.handle != nullptr || !defines(cubin.code, symbol)) continue;
    const std::tuple rank{cubin.context == context, likeness(handle, cubin.code),
                          cubin.loader == std::this_thread::get_id()};
    if (std::get<1>(rank) > 0 && (best == nullptr || rank > best_rank)) {
      best = &cubin;
      best_rank = rank;
    }
  }
  if (best != nullptr) {
    best->handle = handle;
    by_handle_[handle] = best;
  }
  return best;
}

modules::module* modules::find(CUmodule handle, CUcontext context, std::string_view symbol) {
  const auto known = by_handle_.find(handle);
  module* found = known != by_handle_.end() ? known->second : match(handle, context, symbol);
  if (found != nullptr && found->key == 0) describe(*found);
  return found;
}

void modules::describe(module& found) {
  found.key = ++last_module_;
  found.places = find_places(found.handle, found.code);
  events::module_begin described{found.key, contexts_.context(found.context)};
  described.source = sources_.of(found.handle);
  described.source.image = fingerprint_of(found.code);
  const std::vector<bool> unread = find_unread(found.code);
  for (std::size_t i = 0; i < found.places.size(); ++i) {
    placement& place = found.places[i];
    if (place.size == 0) continue;
    const binary::variable& variable = found.code.variables[i];
    place.variable = ++last_variable_;
    place.in_bank = described.source.bank;
    placements_[place.address + place.size] = place;
    described.variables.push_back({place.variable, symbols::source_name(variable.symbol),
                                   place.size, !place.constant, variable.initialised, unread[i]});
  }
  emit_(described);
}

void modules::expose(CUmodule handle, CUcontext context, std::string_view symbol) {
  find(handle, context, symbol);
}

id modules::plain_kernel(const char* symbol) {
  id& key = plain_kernels_[symbol];
  if (key == 0)
    emit_(
        events::kernel_info{.kernel = key = ++last_kernel_, .name = symbols::source_name(symbol)});
  return key;
}

modules::kernel_facts modules::describe_kernel(CUfunction handle, CUcontext context) {
  CUfunction function = function_of(handle, context);
  CUmodule home = nullptr;
  const char* symbol = nullptr;
  if (cuFuncGetModule(&home, function) != CUDA_SUCCESS ||
      cuFuncGetName(&symbol, function) != CUDA_SUCCESS)
    return {};
  CUlibrary library = nullptr;
  if (function != handle &&
      cuKernelGetLibrary(&library, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS) {
    sources_.add_module(home, library);
  }
  kernel_facts facts{.parameters = parameters_of(function)};
  module* owner = find(home, context, symbol);
  const std::span kernels =
      owner != nullptr ? std::span(owner->code.kernels) : std::span<binary::kernel>();
  const auto code = std::ranges::find(kernels, symbol, &binary::kernel::symbol);
  std::vector<variable_use> uses =
      code != kernels.end() ? uses_of(*code, owner->places) : std::vector<variable_use>();
  if (uses.empty()) {
    facts.key = plain_kernel(symbol);
    return facts;
  }
  facts.uses_variables = true;
  for (const variable_use& use : uses) {
    if (use.read >= certainty::likely) facts.reads.push_back(use.variable);
  }
  id& key = owner->kernels[code->symbol];
  if (key == 0)
    emit_(events::kernel_info{key = ++last_kernel_, owner->key, symbols::source_name(symbol),
                              std::move(uses)});
  facts.key = key;
  return facts;
}

const modules::kernel_facts& modules::kernel(CUfunction function, CUcontext context) {
  const auto [at, fresh] = kernels_.try_emplace({function, context});
  if (fresh) at->second = describe_kernel(function, context);
  return at->second;
}

const modules::placement* modules::at(CUdeviceptr address) const {
  const placement* found = nullptr;
  for_each_in({address, address + 1}, [&](const placement& place) { found = &place; });
  return found;
}

}  // namespace cbank::watch
