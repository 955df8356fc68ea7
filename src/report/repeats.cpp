#include "report/repeats.hpp"

#include <filesystem>
#include <map>
#include <tuple>

namespace cbank::report {
namespace {

/// Two builds may have had their sources in different folders.
auto repeat_key(const finding& found) {
  const std::string source =
      found.where.line == 0 ? "" : std::filesystem::path(found.where.file).filename();
  return std::tuple(found.rule, found.level, found.symbol, found.message, found.evidence, source,
                    found.where.line);
}

/// Equal findings within one binary are different faults. The n-th joins the n-th of another.
struct repeat_group {
  std::vector<std::size_t> places;
  std::map<std::string, std::size_t> seen_in;
};

}  // namespace

void merge_repeats(std::vector<finding>& findings) {
  std::map<decltype(repeat_key({})), repeat_group> known;
  std::vector<finding> kept;
  for (finding& found : findings) {
    if (!found.binary.empty()) {
      repeat_group& group = known[repeat_key(found)];
      if (const std::size_t nth = group.seen_in[found.binary]++; nth < group.places.size()) {
        kept[group.places[nth]].also_in.push_back(std::move(found.binary));
        continue;
      }
      group.places.push_back(kept.size());
    }
    kept.push_back(std::move(found));
  }
  findings = std::move(kept);
}

}  // namespace cbank::report
