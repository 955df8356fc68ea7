// What is known of a whole binary. Its cure is made from this.
#pragma once

#include <string>
#include <vector>

namespace cbank::report {

/// One module's copy of a variable.
struct variable_facts {
  std::string name = {};
  std::string source = {};   ///< Its module's, where the binary tells.
  bool is_uploaded = false;  ///< Host code may write it.
  bool is_per_call = false;
  bool is_cached = false;    ///< Static state can skip an upload.
  bool is_declared = false;  ///< With one of cbank's macros.
  bool is_named = false;     ///< In CBANK_ISOLATE.
  bool is_misnamed = false;  ///< It is named, but uploaded only when it has changed.
};

struct binary_facts {
  std::string binary = {};
  std::string program = {};      ///< As much as the binary tells of the command that runs it.
  bool has_banks = false;        ///< So `cbank isolate` leaves it alone.
  bool has_own_runtime = false;  ///< It links cbank::static.
  std::vector<variable_facts> variables = {};
};

}  // namespace cbank::report
