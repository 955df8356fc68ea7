#include "binary/host/callees.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

/// Code tests the guard of a function's `static` variable, and then passes it to the C++ library.
/// That waits, but only for the variable's initialiser.
bool is_static_guard(const trace& caller, const call& made) {
  return made.arguments[0].is(form::address) &&
         std::ranges::any_of(caller.events, [&](const event& access) {
           return access.what == event::kind::read && access.address == made.arguments[0];
         });
}

bool is_in_frame(const trace& code, std::uint64_t address) {
  return std::ranges::any_of(code.calls, [&](const call& made) {
    return std::ranges::any_of(made.frame, [&](const slot& part) {
      return part.held.is(form::address) && part.held.number == address;
    });
  });
}

}  // namespace

callees::callees(tracer& functions) : functions_(functions) {
  for (const host_symbol& function : functions.image().layout().functions) {
    if (!function.name.starts_with("_Z")) named_.insert(known_call_named(function.name).what);
    has_wrappers_ |= function.name.starts_with("cbank_route_");
  }
}

/// For profilers, each function of cudart puts its own name into a struct, and passes that to
/// callbacks before and after its work. This is seen in CUDA 11 to 13, and is not documented. A
/// wrapper of cbank::banks does so too, with a function beside the name. Code that only reports a
/// failed call passes the name itself.
known_call callees::meaning_from_code(std::uint64_t function) {
  constexpr std::size_t largest = 4096;
  const host_image& host = functions_.image();
  if (host.function_at(function).code.size() > largest) return {};
  const trace& code = functions_.trace_of(function);
  const bool has_callbacks = std::ranges::count(code.calls, 0, &call::target) >= 2;
  const bool may_wrap =
      has_wrappers_ &&
      std::ranges::any_of(code.produced, [&](std::uint64_t taken) { return host.is_code(taken); });
  if (!has_callbacks && !may_wrap) return {};
  for (const std::uint64_t address : code.produced) {
    const byte_view rest = host.bytes_at(address);
    const std::string_view name = c_string(rest.first(std::min<std::size_t>(rest.size(), 64)));
    if (!name.starts_with("cuda") && !name.starts_with("__cuda")) continue;
    const bool passed = std::ranges::any_of(code.calls, [&](const call& made) {
      return made.target != 0 &&
             std::ranges::count(std::span(made.arguments).first(4), address, &value::number) > 0;
    });
    if (passed || (!has_callbacks && !is_in_frame(code, address))) continue;
    known_call meaning = known_call_named(name);
    if (meaning.what == role::unknown) meaning.what = role::other_cuda;
    return meaning;
  }
  return {};
}

known_call callees::meaning_of(std::uint64_t function) {
  if (const auto found = meanings_.find(function); found != meanings_.end()) return found->second;
  const std::string_view name = functions_.image().name_of(function);
  return meanings_[function] = name.empty() ? meaning_from_code(function) : known_call_named(name);
}

bool callees::is_cuda_function(std::uint64_t function) {
  const role what = meaning_of(function).what;
  const std::string_view name = functions_.image().name_of(function);
  if (what != role::unknown) return what != role::host_copy && what <= role::other_cuda;
  // In a static cudart, the functions that `<<<>>>` calls lie beside those that register, and have
  // no name for profilers (seen, not documented).
  constexpr std::uint64_t near = 4096;
  if (functions_.image().is_code(registrar_) && function - (registrar_ - near) < 2 * near)
    return true;
  return name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z';
}

call_outcome callees::outcome_of(std::uint64_t function) {
  constexpr std::size_t largest_wrapper = 128;
  constexpr std::size_t largest_test = 1024;
  const auto [entry, is_new] = outcomes_.try_emplace(function);
  call_outcome& known = entry->second;
  if (!is_new || function == 0) return known;
  const host_image& host = functions_.image();
  // The status of cudaStreamQuery and the like is an answer, not an error to check.
  if (host.name_of(function).find("Query") != std::string_view::npos) return known;
  const known_call meaning = meaning_of(function);
  if (is_cuda_function(function))
    return known = {status_inputs, meaning.what == role::address_query, meaning.does};
  known.does = meaning.does;
  const std::size_t size = host.function_at(function).code.size();
  if (size > largest_test) return known;
  const trace& code = functions_.trace_of(function);
  // In unoptimised code, the toolkit's template wrappers are not inlined, so look through them.
  if (size <= largest_wrapper && code.calls.size() == 1 && code.blocks.size() == 1)
    return known = outcome_of(code.calls[0].target);
  if (std::ranges::any_of(code.events, [&](const event& access) {
        return access.what == event::kind::read && is_state(host, access.address) &&
               !host.pointer_at(access.address.number);
      })) {
    known.result |= static_inputs;
  }
  return known;
}

bool callees::never_returns(std::uint64_t function) {
  if (const role what = meaning_of(function).what; what != role::unknown)
    return what == role::never_returns;
  const trace& code = functions_.trace_of(function);
  return code.complete && !code.calls.empty() &&
         std::ranges::count(code.events, event::kind::result, &event::what) == 0 &&
         std::ranges::none_of(code.calls,
                              [](const call& made) { return made.is_jump && !made.set_aside; });
}

bool callees::search(std::uint64_t function, role wanted, int depth, std::size_t largest) {
  if (const role what = meaning_of(function).what; what != role::unknown) return what == wanted;
  if (wanted == role::wait && is_cuda_function(function)) return false;
  if (depth == 0 || functions_.image().function_at(function).code.size() > largest) return false;
  if (wanted == role::wait &&
      std::ranges::any_of(functions_.trace_of(function).blocks, &block::spins))
    return true;
  const auto [entry, is_new] = searched_.try_emplace({function, wanted, depth, largest}, false);
  if (!is_new) return entry->second;
  const auto leads_on = [&](const call& made) {
    return !made.set_aside && search(made.target, wanted, depth - 1, largest) &&
           (wanted != role::wait || !is_static_guard(functions_.trace_of(function), made));
  };
  return entry->second = std::ranges::any_of(functions_.trace_of(function).calls, leads_on);
}

bool callees::leads_to(std::uint64_t function, role wanted, int depth) {
  return search(function, wanted, depth, ~std::size_t{0});
}

bool callees::leads_to(std::uint64_t function, trait wanted, int depth) {
  constexpr std::size_t largest = 8192;
  const known_call meaning = meaning_of(function);
  if (meaning.does != trait::none || meaning.what != role::unknown) return meaning.does == wanted;
  if (depth == 0 || is_cuda_function(function) ||
      functions_.image().function_at(function).code.size() > largest) {
    return false;
  }
  const auto [entry, is_new] = traits_.try_emplace({function, wanted, depth}, false);
  if (!is_new) return entry->second;
  return entry->second =
             std::ranges::any_of(functions_.trace_of(function).calls, [&](const call& made) {
               return !made.set_aside && leads_to(made.target, wanted, depth - 1);
             });
}

bool callees::is_stub(std::uint64_t function) {
  if (names_any(role::stub_setup))
    return leads_to(function, role::stub_setup, 1) && !leads_to(function, role::launch_setup, 1);
  // In a stripped file, go by the arguments. A stub pops the launch configuration into four local
  // variables, whereas a launch site pushes it as numbers. A stub's only other unnamed call to CUDA
  // looks the kernel up into a static variable.
  bool takes_configuration = false;
  for (const call& made : functions_.trace_of(function).calls) {
    if (meaning_of(made.target).what != role::unknown || !is_cuda_function(made.target)) continue;
    if (std::ranges::count(std::span(made.arguments).first(4), form::stack, &value::kind) == 4) {
      takes_configuration = true;
    } else if (made.arguments[0].kind != form::address && !leads_to(made.target, role::launch, 1)) {
      return false;
    }
  }
  return takes_configuration;
}

bool callees::is_binding(const trace& code) const {
  return std::ranges::any_of(code.calls, [&](const call& made) {
    const std::string_view name = functions_.image().name_of(made.target);
    return !functions_.image().is_code(made.target) &&
           (name.starts_with("Py") || name.starts_with("_Py"));
  });
}

bool callees::may_wait(const trace& caller, const call& made) {
  constexpr int depth = 8;  // Unoptimised, a future's `get` is seven calls deep.
  return leads_to(made.target, role::wait, depth) && !is_static_guard(caller, made);
}

bool callees::briefly_leads_to(std::uint64_t function, role wanted) {
  constexpr int depth = 5;
  constexpr std::size_t largest = 1024;
  return names_any(wanted) && search(function, wanted, depth, largest);
}

}  // namespace cbank::binary::host
