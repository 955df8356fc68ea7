// What the layer in front of the driver needs to know of one binary. The command finds it out.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "binary/model/host_facts.hpp"

namespace cbank::binary {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(upload_reach, calls, tail_callers)
}  // namespace cbank::binary

namespace cbank::isolate {

enum class variable_kind : std::uint8_t {
  constant,
  state,  ///< A `__device__` variable that the host or a kernel may write.
  fixed,  ///< One that nothing writes.
  managed,
};

struct planned_variable {
  std::string symbol;
  variable_kind kind = variable_kind::constant;
  /// Why it is not per-call. Empty if it is.
  std::string why_shared;
  bool has_cached_upload = false;
  binary::address_reach address_goes = binary::address_reach::nowhere;
  binary::upload_reach after_upload;
};

struct planned_module {
  std::uint64_t address = 0;  ///< Of its fatbin, as in the file.
  std::string source;
  std::vector<planned_variable> variables;
};

struct plan {
  std::string failure;  ///< Why the binary could not be analysed, or empty.
  bool has_banks = false;
  std::vector<planned_module> modules;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(planned_variable, symbol, kind, why_shared, has_cached_upload,
                                   address_goes, after_upload)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(planned_module, address, source, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(plan, failure, has_banks, modules)

/// On one line. Bytes that are not UTF-8 become U+FFFD.
inline std::string to_line(const nlohmann::json& document) {
  return document.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace cbank::isolate
