// Each CUDA source file has a constructor that passes its wrapper to the runtime and then, itself
// or in a function that it calls or hands over, calls
//
//   __cudaRegisterVar(module, stand_in, name, name, ...)
//   __cudaRegisterFunction(module, stub, name, name, ...)
//
// The same string as third and fourth argument marks these calls in a stripped file. Under -rdc the
// constructor calls into the device link's stub, which names the wrapper of the linked module. The
// prototypes are in the toolkit's crt/host_runtime.h; the rest is as nvcc and clang are seen to do.
#include "binary/host/registrations.hpp"

#include <algorithm>
#include <set>

namespace cbank::binary {
namespace {

class collector {
 public:
  collector(const host_image& host, const wrapper_map& wrappers, call_tracer& tracer)
      : host_(host), wrappers_(wrappers), tracer_(tracer) {}

  /// Link-time optimisation can merge constructors, so each call belongs to the latest wrapper.
  void read_constructor(std::uint64_t address) {
    const fatbin_wrapper* current = nullptr;
    for (const host_call& call : tracer_.trace(address).calls) {
      if (const fatbin_wrapper* named = wrapper_in(call)) {
        if (current != nullptr && named->device_link) links_[current->container] = named->container;
        if (!named->device_link) current = named;
      }
      if (current == nullptr || add(call, *current)) continue;
      if (const fatbin_wrapper* link = device_link_from(call.target, 3)) {
        links_.try_emplace(current->container, link->container);
      }
      read_callback(call.target, *current);
      for (const std::uint64_t value : call.loaded) read_callback(value, *current);
    }
  }

  std::vector<registration> finish() {
    for (registration& one : found_) {
      const auto link = links_.find(one.unit);
      one.module = link == links_.end() ? one.unit : link->second;
    }
    return std::move(found_);
  }

 private:
  const fatbin_wrapper* wrapper_in(const host_call& call) const {
    for (const std::uint64_t value : call.loaded) {
      if (const auto found = wrappers_.find(value); found != wrappers_.end()) return &found->second;
    }
    return nullptr;
  }

  bool add(const host_call& call, const fatbin_wrapper& owner) {
    const std::string_view symbol = registered_symbol(host_, call);
    if (symbol.empty()) return false;
    found_.push_back({.unit = owner.container, .symbol = symbol, .handle = call.arguments[1]});
    return true;
  }

  void read_callback(std::uint64_t address, const fatbin_wrapper& owner) {
    if (!host_.is_code(address) || !callbacks_.insert(address).second) return;
    for (const host_call& call : tracer_.trace(address).calls) {
      // What follows another wrapper is another file's.
      if (wrapper_in(call) != nullptr) return;
      add(call, owner);
    }
  }

  const fatbin_wrapper* device_link_from(std::uint64_t address, int depth) {
    if (!has_device_link_ || depth == 0 || !host_.is_code(address)) return nullptr;
    const auto [known, is_new] = link_from_.try_emplace({address, depth}, nullptr);
    if (!is_new) return known->second;
    const std::vector<host_call>& calls = tracer_.trace(address).calls;
    // A PLT entry has no bounds of its own: only its first jump is its own.
    const std::size_t count = host_.starts_function(address) ? calls.size() : 1;
    for (std::size_t i = 0; i < std::min(count, calls.size()) && known->second == nullptr; ++i) {
      for (const std::uint64_t value : calls[i].loaded) {
        const auto found = wrappers_.find(value);
        if (found != wrappers_.end() && found->second.device_link) known->second = &found->second;
      }
      if (known->second == nullptr) known->second = device_link_from(calls[i].target, depth - 1);
    }
    return known->second;
  }

  const host_image& host_;
  const wrapper_map& wrappers_;
  call_tracer& tracer_;
  bool has_device_link_ =
      std::ranges::any_of(wrappers_, [](const auto& one) { return one.second.device_link; });
  std::vector<registration> found_;
  std::set<std::uint64_t> callbacks_;
  std::map<std::uint64_t, std::uint64_t> links_;  // From a unit's fatbin to its device link's.
  std::map<std::pair<std::uint64_t, int>, const fatbin_wrapper*> link_from_;
};

}  // namespace

std::string_view registered_symbol(const host_image& host, const host_call& call) {
  const auto string_in = [&](std::size_t argument) {
    const known_value& address = call.arguments.at(argument);
    return address.site == 0 ? "" : c_string(host.bytes_at(address.value));
  };
  const std::string_view symbol = call.arguments[1].site == 0 ? "" : string_in(2);
  return symbol == string_in(3) ? symbol : "";
}

wrapper_map read_wrappers(const host_image& host, std::uint64_t address, byte_view bytes) {
  constexpr std::uint32_t magic = 0x466243b1;
  constexpr std::uint32_t linked_version = 2;
  wrapper_map wrappers;
  for (std::size_t at = 0; at + 24 <= bytes.size(); at += 8) {
    if (load<std::uint32_t>(bytes, at) != magic) continue;
    wrappers[address + at] = {host.pointer_at(address + at + 8).value_or(0),
                              load<std::uint32_t>(bytes, at + 4) == linked_version};
  }
  return wrappers;
}

std::vector<registration> find_registrations(const host_image& host, const wrapper_map& wrappers,
                                             std::vector<std::uint64_t> wanted, call_tracer& tracer,
                                             const read_notice& notice) {
  // A shared library can reach its own wrapper through the GOT.
  const std::set<std::uint64_t> direct(wanted.begin(), wanted.end());
  for (const auto& [place, target] : host.layout().pointers) {
    if (direct.contains(target)) wanted.push_back(place);
  }
  reference_finder users(host, std::move(wanted));
  for (const std::uint64_t address :
       std::set(host.layout().constructors.begin(), host.layout().constructors.end())) {
    const host_function function = host.function_at(address);
    users.search_code(function.address, function.code);
    notice(function.code.size() + 4096);
  }
  // Link-time optimisation can move a constructor's work into a function that it calls.
  if (users.found().size() < direct.size()) users.search_everywhere(notice);
  std::set<std::uint64_t> constructors;
  for (const auto& [target, places] : users.found()) {
    for (const std::uint64_t place : places) {
      if (host.is_code(place)) constructors.insert(host.function_at(place).address);
    }
  }
  collector all(host, wrappers, tracer);
  for (const std::uint64_t address : constructors) all.read_constructor(address);
  return all.finish();
}

}  // namespace cbank::binary
