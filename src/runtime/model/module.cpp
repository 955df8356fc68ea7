#include "runtime/model/module.hpp"

#include "symbols/names.hpp"

namespace cbank::runtime {

std::string variable::name() const { return symbols::source_name(symbol); }

bool variable::is_generated() const {
  const std::string spelled = name();
  const bool is_ours = spelled.find("cbank_") != std::string::npos &&
                       (spelled.ends_with("_probe") || spelled.ends_with("_cbank_entry"));
  // A program may have a namespace `cuda` too. What the toolkit declares there is empty.
  const bool may_be_the_toolkits = size == 1 || spelled.find("::") == std::string::npos;
  return is_ours || (may_be_the_toolkits && symbols::is_toolkit_variable(symbol));
}

}  // namespace cbank::runtime
