#include "watch/inject/modules.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "symbols/names.hpp"

namespace cbank::watch {
namespace {

bool is_constant(const binary::variable& variable) {
  return variable.space == binary::memory_space::constant;
}

bool defines(const binary::image& code, std::string_view symbol) {
  const auto named = [&](const auto& item) { return item.symbol == symbol; };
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

/// An address that escapes points at one variable, which is more than `may_read_any` says.
certainty translate(binary::certainty level) {
  if (level == binary::certainty::no) return certainty::no;
  return level == binary::certainty::definite ? certainty::definite : certainty::likely;
}

std::vector<variable_use> uses_of(const binary::kernel& kernel,
                                  const std::vector<modules::placement>& places) {
  std::vector<variable_use> uses;
  auto listed = kernel.uses.begin();
  for (std::size_t i = 0; i < places.size(); ++i) {
    variable_use use{.variable = places[i].variable};
    if (listed != kernel.uses.end() && listed->variable == i) {
      use.read = translate(listed->read);
      use.written = translate(listed->written);
      use.indexed = listed->indexed || listed->fixed.empty();
      for (const auto [offset, size] : listed->fixed) {
        use.fixed.push_back({offset, std::min(offset + size, places[i].size)});
      }
      ++listed;
    } else if (kernel.may_read_any && places[i].constant) {
      use.read = certainty::possible;
      use.indexed = true;
    } else {
      continue;
    }
    if (use.variable != 0) uses.push_back(std::move(use));
  }
  return uses;
}

/// The function that a CUkernel has in a context. Any other handle is a function already.
CUfunction function_of(CUfunction handle, CUcontext context) {
  CUfunction function = nullptr;
  cuCtxPushCurrent(context);
  const CUresult result = cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle));
  cuCtxPopCurrent(&context);
  return result == CUDA_SUCCESS ? function : handle;
}

}  // namespace

void modules::load(loaded_cubin cubin) {
  if (!cubin.code.variables.empty()) loaded_.push_front({std::move(cubin)});
}

template <class Predicate>
void modules::unload_if(const Predicate& gone) {
  // The driver may give these handles to other kernels.
  kernels_.clear();
  loaded_.remove_if([&](const module& each) {
    if (!gone(each)) return false;
    for (const placement& place : each.places) {
      if (place.variable != 0) placements_.erase(place.address + place.size);
    }
    by_handle_.erase(each.handle);
    if (each.key != 0) emit_(events::module_end{each.key});
    return true;
  });
}

void modules::unload(CUcontext context, std::uint32_t number) {
  unload_if([&](const module& each) { return each.context == context && each.number == number; });
}

void modules::end_context(CUcontext context) {
  unload_if([&](const module& each) { return each.context == context; });
}

void modules::identify(CUcontext context, std::uint32_t number, CUmodule handle) {
  const auto found = std::ranges::find_if(loaded_, [&](const module& each) {
    return each.context == context && each.number == number && each.handle == nullptr;
  });
  if (found != loaded_.end() && by_handle_.try_emplace(handle, &*found).second) {
    found->handle = handle;
  }
}

modules::module* modules::match(CUmodule handle, CUcontext context, std::string_view symbol) {
  // Headers put the same names in many cubins. Among equals the newest wins: with lazy loading, the
  // current call has just loaded it.
  module* best = nullptr;
  std::tuple<bool, std::ptrdiff_t> best_rank;
  for (module& each : loaded_) {
    if (each.handle != nullptr || !defines(each.code, symbol)) continue;
    const std::tuple rank{each.context == context, likeness(handle, each.code)};
    if (std::get<1>(rank) > 0 && (best == nullptr || rank > best_rank)) {
      best = &each;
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
  for (std::size_t i = 0; i < found.places.size(); ++i) {
    placement& place = found.places[i];
    if (place.size == 0) continue;
    const binary::variable& variable = found.code.variables[i];
    place.variable = ++last_variable_;
    placements_[place.address + place.size] = place;
    described.variables.push_back({place.variable, symbols::source_name(variable.symbol),
                                   place.size, !place.constant, variable.initialised});
  }
  emit_(described);
}

void modules::expose(CUmodule handle, CUcontext context, std::string_view symbol) {
  find(handle, context, symbol);
}

id modules::describe_kernel(CUfunction function, CUcontext context) {
  function = function_of(function, context);
  CUmodule handle = nullptr;
  const char* symbol = nullptr;
  if (cuFuncGetModule(&handle, function) != CUDA_SUCCESS ||
      cuFuncGetName(&symbol, function) != CUDA_SUCCESS) {
    return 0;
  }
  module* owner = find(handle, context, symbol);
  if (owner == nullptr) return 0;
  const auto code = std::ranges::find(owner->code.kernels, symbol, &binary::kernel::symbol);
  if (code == owner->code.kernels.end()) return 0;

  id& key = owner->kernels[code->symbol];
  if (key == 0) {
    std::vector<variable_use> uses = uses_of(*code, owner->places);
    if (uses.empty()) return 0;
    key = ++last_kernel_;
    emit_(events::kernel_info{key, owner->key, symbols::source_name(symbol), std::move(uses)});
  }
  return key;
}

id modules::kernel(CUfunction function, CUcontext context) {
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
