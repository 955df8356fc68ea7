#include "report/repeats.hpp"

#include <filesystem>
#include <map>
#include <tuple>

namespace cbank::report {
namespace {

/// Two builds may have had their sources in different folders.
auto essence_of(const finding& one) {
  const std::string source =
      one.where.line == 0 ? "" : std::filesystem::path(one.where.file).filename();
  return std::tuple(one.rule, one.level, one.symbol, one.message, one.evidence, source,
                    one.where.line);
}

/// Equal findings within one binary are different faults. The n-th joins the n-th of another.
struct equals {
  std::vector<std::size_t> places;
  std::map<std::string, std::size_t> seen_in;
};

}  // namespace

void merge_repeats(std::vector<finding>& findings) {
  std::map<decltype(essence_of({})), equals> known;
  std::vector<finding> kept;
  for (finding& one : findings) {
    if (!one.binary.empty()) {
      equals& group = known[essence_of(one)];
      if (const std::size_t nth = group.seen_in[one.binary]++; nth < group.places.size()) {
        kept[group.places[nth]].also_in.push_back(std::move(one.binary));
        continue;
      }
      group.places.push_back(kept.size());
    }
    kept.push_back(std::move(one));
  }
  findings = std::move(kept);
}

}  // namespace cbank::report
