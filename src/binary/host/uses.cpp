// The runtime API names a variable only by the address of its host stand-in. So if nothing but the
// registration holds that address, the host cannot write that copy.
#include "binary/host/uses.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

/// The symbols of a module that the rules can ask about.
struct module_symbols {
  std::unordered_map<std::string_view, const variable*> variables;
  std::unordered_set<std::string_view> kernels;
  std::unordered_set<std::string_view> used;  ///< The variables that a kernel uses.

  explicit module_symbols(const module& part) {
    for (const image& code : part.images) {
      for (const variable& one : code.variables) variables.emplace(one.symbol, &one);
      for (const kernel& user : code.kernels) {
        kernels.insert(user.symbol);
        for (const use& one : user.uses) used.insert(code.variables[one.variable].symbol);
      }
    }
  }
};

bool has_variables(const module& part) {
  return std::ranges::any_of(part.images,
                             [](const image& code) { return !code.variables.empty(); });
}

class use_finder {
 public:
  use_finder(const host_image& host, call_tracer& tracer, const std::vector<registration>& calls,
             const read_notice& notice)
      : host_(host), tracer_(tracer), notice_(notice) {
    std::vector<std::uint64_t> stand_ins;
    for (const registration& call : calls) {
      registering_sites_.push_back(call.handle.site);
      if (!host.is_code(call.handle.value)) stand_ins.push_back(call.handle.value);
    }
    std::ranges::sort(registering_sites_);
    reference_finder finder(host, std::move(stand_ins));
    finder.search_everywhere(notice);
    references_ = std::move(finder).take();
  }

  host_handle describe(std::uint64_t address, bool managed) {
    host_handle handle{.address = address};
    if (is_exported(address)) handle.use = host_use::perhaps_written;
    for (const std::uint64_t place : references_[address]) {
      const host_use use = classify(address, place, managed);
      if (use <= handle.use) continue;
      handle.use = use;
      handle.function = host_.is_code(place)
                            ? symbols::demangle(host_.name_of(host_.function_at(place).address))
                            : "";
      if (use == host_use::written) break;
    }
    return handle;
  }

  bool is_live(std::uint64_t address) {
    if (!live_) live_.emplace(host_, registering_sites_, notice_);
    return live_->is_live(address);
  }

 private:
  host_use classify(std::uint64_t address, std::uint64_t place, bool managed) {
    if (!host_.is_code(place)) {
      // An exported stand-in has a GOT entry even if only its registration uses it.
      return is_exported(address) ? host_use::perhaps_written : host_use::written;
    }
    const function_trace& trace = tracer_.trace(host_.function_at(place).address);
    const host_mention* mention = trace.mention_of(address, place);
    if (mention == nullptr) {
      // The bytes match by chance, unless the instruction is unknown or adds a register to them.
      const bool chance = trace.fully_decoded && !host_.has_absolute_addresses();
      return chance ? host_use::none : host_use::perhaps_written;
    }
    // An optimiser can make one instruction serve both the registration and an upload.
    const destinations to = destinations_of(trace, mention->site);
    if (!to.other && std::ranges::binary_search(registering_sites_, mention->site))
      return host_use::none;
    // Assigning to a stand-in changes nothing on the device. A managed variable's is a pointer.
    if (!mention->takes_address && !managed) return host_use::none;
    if (to.read_back && !to.other) return host_use::read_back;
    return is_live(place) ? host_use::written : host_use::dead_code;
  }

  bool is_exported(std::uint64_t address) const {
    return std::ranges::binary_search(host_.layout().exported, address);
  }

  /// Where the address that an instruction makes goes, as far as the trace shows.
  struct destinations {
    bool read_back = false;  ///< To a call like `cudaMemcpyFromSymbol(to, symbol, size, 0, kind)`.
    bool other = false;      ///< To memory, or to a call that is not a registration.
  };

  destinations destinations_of(const function_trace& trace, std::uint64_t site) {
    constexpr std::uint64_t device_to_host = 2;
    constexpr std::uint64_t inferred_kind = 4;
    if (indexed_.insert(&trace).second) {
      for (const std::uint64_t stored : trace.stored) destinations_[stored].other = true;
      for (const host_call& call : trace.calls) {
        if (!registered_symbol(host_, call).empty()) continue;
        const bool copies_back = call.arguments[3].is(0) && (call.arguments[4].is(device_to_host) ||
                                                             call.arguments[4].is(inferred_kind));
        for (std::size_t i = 0; i < call.arguments.size(); ++i) {
          // Only addresses matter, and most arguments are small numbers.
          if (call.arguments.at(i).value <= 0xff) continue;
          destinations& to = destinations_[call.arguments.at(i).site];
          (copies_back && i == 1 ? to.read_back : to.other) = true;
        }
      }
    }
    const auto found = destinations_.find(site);
    return found == destinations_.end() ? destinations{} : found->second;
  }

  const host_image& host_;
  call_tracer& tracer_;
  const read_notice& notice_;
  std::vector<std::uint64_t> registering_sites_;  // Sorted.
  reference_map references_;
  std::optional<liveness> live_;
  std::unordered_set<const function_trace*> indexed_;
  std::map<std::uint64_t, destinations> destinations_;  // By site.
};

/// Returns whether a kernel uses a variable that has no initial value and no upload.
bool add_handles(module& part, const module_symbols& known,
                 std::span<const registration* const> calls, const fatbin_map& fatbins,
                 use_finder& finder) {
  bool any_blank = false;
  for (const registration* call : calls) {
    const auto found = known.variables.find(call->symbol);
    if (found == known.variables.end()) continue;
    host_handle handle = finder.describe(call->handle.value, found->second->managed);
    any_blank |= handle.use < host_use::perhaps_written && !found->second->initialised &&
                 known.used.contains(call->symbol);
    const auto unit = fatbins.find(call->unit);
    if (part.device_link && unit != fatbins.end()) handle.unit = unit->second.source;
    part.handles.try_emplace(std::string(call->symbol), std::move(handle));
  }
  return any_blank;
}

}  // namespace

void read_host_uses(const host_image& host, const wrapper_map& wrappers, const fatbin_map& fatbins,
                    const read_notice& notice) {
  std::vector<std::uint64_t> wanted;
  for (const auto& [address, wrapper] : wrappers) {
    const auto found = fatbins.find(wrapper.container);
    if (found == fatbins.end() || wrapper.device_link) continue;
    const module* part = found->second.loaded;
    if (part == nullptr || has_variables(*part)) wanted.push_back(address);
  }
  if (wanted.empty()) return;

  call_tracer tracer(host);
  const auto calls = find_registrations(host, wrappers, std::move(wanted), tracer, notice);
  use_finder finder(host, tracer, calls, notice);
  // The linker merges the stubs of a kernel template; then only one module's kernel is launched.
  std::map<std::uint64_t, std::set<std::uint64_t>> modules_of_stub;
  std::map<std::uint64_t, std::vector<const registration*>> by_module;
  for (const registration& call : calls) {
    if (host.is_code(call.handle.value)) modules_of_stub[call.handle.value].insert(call.module);
    by_module[call.module].push_back(&call);
  }
  for (const auto& [address, own_calls] : by_module) {
    const auto home = fatbins.find(address);
    if (home == fatbins.end() || home->second.loaded == nullptr) continue;
    module& part = *home->second.loaded;
    const module_symbols known(part);
    if (!add_handles(part, known, own_calls, fatbins, finder)) continue;
    for (const registration* call : own_calls) {
      if (!known.kernels.contains(call->symbol)) continue;
      part.launchable[std::string(call->symbol)] |=
          modules_of_stub[call->handle.value].size() == 1 && finder.is_live(call->handle.value);
    }
  }
}

}  // namespace cbank::binary
