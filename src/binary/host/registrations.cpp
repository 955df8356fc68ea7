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

#include "symbols/fatbin_headers.hpp"

namespace cbank::binary {
namespace {

class collector {
 public:
  collector(const host_image& host, const wrapper_map& wrappers, host::tracer& tracer)
      : host_(host), wrappers_(wrappers), tracer_(tracer) {}

  /// Link-time optimisation can merge constructors, so each call belongs to the latest wrapper.
  void read_constructor(std::uint64_t address) {
    const fatbin_wrapper* current = nullptr;
    for (const host::call& call : tracer_.trace_of(address).calls) {
      if (const fatbin_wrapper* named = wrapper_in(call)) {
        if (current != nullptr && named->device_link) links_[current->container] = named->container;
        if (!named->device_link) current = named;
      }
      if (current == nullptr || add(call, address, *current)) continue;
      if (const fatbin_wrapper* link = device_link_from(call.target, 3)) {
        links_.try_emplace(current->container, link->container);
      }
      read_callback(call.target, *current);
      for (const std::uint64_t value : call.loaded) read_callback(value, *current);
    }
  }

  std::vector<registration> finish() {
    for (registration& registration : found_) {
      const auto link = links_.find(registration.unit);
      registration.module = link == links_.end() ? registration.unit : link->second;
    }
    return std::move(found_);
  }

 private:
  const fatbin_wrapper* wrapper_in(const host::call& call) const {
    for (const std::uint64_t value : call.loaded) {
      if (const auto found = wrappers_.find(value); found != wrappers_.end()) return &found->second;
    }
    return nullptr;
  }

  bool add(const host::call& call, std::uint64_t caller, const fatbin_wrapper& owner) {
    const std::string_view symbol = registered_symbol(host_, call);
    if (symbol.empty()) return false;
    const host::value& external = call.arguments[4];
    const host::value& size = call.arguments[5];
    const bool sized =
        external.is(host::form::number) && external.number == 0 && size.is(host::form::number);
    found_.push_back({owner.container, 0, symbol, call.arguments[1].number, caller, call.target,
                      sized ? size.number : 0});
    return true;
  }

  void read_callback(std::uint64_t address, const fatbin_wrapper& owner) {
    if (!host_.is_code(address) || !callbacks_.insert(address).second) return;
    for (const host::call& call : tracer_.trace_of(address).calls) {
      // What follows another wrapper is another file's.
      if (wrapper_in(call) != nullptr) return;
      add(call, address, owner);
    }
  }

  const fatbin_wrapper* device_link_from(std::uint64_t address, int depth) {
    if (!has_device_link_ || depth == 0 || !host_.is_code(address)) return nullptr;
    const auto [known, is_new] = link_from_.try_emplace({address, depth}, nullptr);
    if (!is_new) return known->second;
    const std::vector<host::call>& calls = tracer_.trace_of(address).calls;
    for (std::size_t i = 0; i < calls.size() && known->second == nullptr; ++i) {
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
  host::tracer& tracer_;
  bool has_device_link_ =
      std::ranges::any_of(wrappers_, [](const auto& entry) { return entry.second.device_link; });
  std::vector<registration> found_;
  std::set<std::uint64_t> callbacks_;
  std::map<std::uint64_t, std::uint64_t> links_;  // From a unit's fatbin to its device link's.
  std::map<std::pair<std::uint64_t, int>, const fatbin_wrapper*> link_from_;
};

}  // namespace

std::string_view registered_symbol(const host_image& host, const host::call& call) {
  const auto string_in = [&](std::size_t argument) {
    const host::value& address = call.arguments.at(argument);
    return address.is(host::form::address) ? c_string(host.bytes_at(address.number)) : "";
  };
  const std::string_view symbol = call.arguments[1].is(host::form::address) ? string_in(2) : "";
  return symbol == string_in(3) ? symbol : "";
}

wrapper_map read_wrappers(const host_image& host, std::uint64_t address, byte_view bytes) {
  using symbols::fatbin_headers::linked_wrapper_version;
  using symbols::fatbin_headers::wrapper_magic;
  wrapper_map wrappers;
  for (std::size_t at = 0; at + 24 <= bytes.size(); at += 8) {
    if (load<std::uint32_t>(bytes, at) != wrapper_magic) continue;
    wrappers[address + at] = {host.pointer_at(address + at + 8).value_or(0),
                              load<std::uint32_t>(bytes, at + 4) == linked_wrapper_version};
  }
  return wrappers;
}

std::vector<registration> find_registrations(const host_image& host, const wrapper_map& wrappers,
                                             std::vector<std::uint64_t> wanted,
                                             host::tracer& tracer, const read_notice& notice) {
  // A shared library can reach its own wrapper through the GOT.
  const std::set<std::uint64_t> direct(wanted.begin(), wanted.end());
  for (const auto& [place, target] : host.layout().pointers) {
    if (direct.contains(target)) wanted.push_back(place);
  }
  std::vector<address_range> ranges;
  ranges.reserve(wanted.size());
  for (const std::uint64_t address : wanted) ranges.push_back({address, address + 1});
  const range_set targets(std::move(ranges));
  reference_finder users(host, targets);
  for (const std::uint64_t address :
       std::set(host.layout().constructors.begin(), host.layout().constructors.end())) {
    const host_function function = host.function_at(address);
    users.search_code(function);
    notice(function.code.size() + 4096);
  }
  // Link-time optimisation can move a constructor's work into a function that it calls.
  if (users.found().size() < direct.size()) users.search_everywhere(notice);
  collector all(host, wrappers, tracer);
  for (const std::uint64_t address : users.functions()) all.read_constructor(address);
  return all.finish();
}

}  // namespace cbank::binary
