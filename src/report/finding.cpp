#include "report/finding.hpp"

namespace cbank::report {

std::string_view name_of(severity level) {
  switch (level) {
    case severity::note: return "note";
    case severity::warning: return "warning";
    case severity::error: break;
  }
  return "error";
}

std::vector<std::string> symbols_of(const finding& found) {
  std::vector<std::string> all{found.symbol};
  all.insert(all.end(), found.other_symbols.begin(), found.other_symbols.end());
  return all;
}

}  // namespace cbank::report
