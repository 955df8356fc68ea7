// Finds the calls that pair each device symbol with its host address.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "binary/host/flow/tracer.hpp"
#include "binary/host/references.hpp"

namespace cbank::binary {

/// The record through which host code hands a fatbin to the CUDA runtime.
struct fatbin_wrapper {
  std::uint64_t container = 0;  ///< The fatbin's address.
  bool device_link = false;
};

/// By address.
using wrapper_map = std::map<std::uint64_t, fatbin_wrapper>;

/// The wrappers among the `bytes` that lie at `address`.
wrapper_map read_wrappers(const host_image& host, std::uint64_t address, byte_view bytes);

/// A call that pairs a device symbol with a host address: a variable's stand-in or a kernel's stub.
struct registration {
  std::uint64_t unit = 0;    ///< The address of the fatbin of the source file that makes the call.
  std::uint64_t module = 0;  ///< The same, or under `-rdc` that of its device link.
  std::string_view symbol = {};
  std::uint64_t host_address = 0;  ///< Of the stand-in or the stub.
  std::uint64_t caller = 0;        ///< The function that makes the call.
  std::uint64_t callee = 0;
  std::uint64_t size = 0;  ///< Of a variable, as the host sees it; 0 if that is not known.
};

/// The device symbol, if this call is shaped like a registration.
std::string_view registered_symbol(const host_image& host, const host::call& call);

/// Finds the registrations that follow the use of any of the `wanted` wrappers. Needs no symbols.
std::vector<registration> find_registrations(const host_image& host, const wrapper_map& wrappers,
                                             std::vector<std::uint64_t> wanted,
                                             host::tracer& tracer, const read_notice& notice);

}  // namespace cbank::binary
