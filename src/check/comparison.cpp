#include "check/comparison.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <unordered_map>

#include "symbols/names.hpp"

namespace cbank::check {
namespace {

struct bank_contents {
  std::uint64_t bytes = 0;
  std::map<std::string, std::uint64_t> constants;  ///< Under -rdc, private namesakes are added up.
};

/// Kind, number and name, which sorts sm_90 before sm_100.
using architecture = std::tuple<binary::image_kind, unsigned, std::string>;

struct side {
  std::string file_name;
  std::string source;  ///< Empty if it is not known.
  std::string label;
  std::map<architecture, bank_contents> banks;
  std::vector<std::string> names;  ///< Of all its constants, sorted.
  const side* partner = nullptr;
};

std::vector<side> summarise(std::span<const binary::binary_file> files) {
  std::vector<side> all;
  for (const binary::binary_file& file : files) {
    // A package's own name changes with its version, and its libraries' names do not.
    const bool packaged = !file.member.empty() && (file.kind == binary::file_kind::executable ||
                                                   file.kind == binary::file_kind::shared_library);
    const std::string file_name =
        std::filesystem::path(packaged ? file.member : file.path).filename();
    const std::string place = packaged ? " in " + file_name : "";
    for (const binary::module& home : file.modules) {
      side summary{file_name, home.source, label_of(file, home) + place, {}, {}};
      for (const binary::image& code : home.images) {
        if (code.kind == binary::image_kind::lto_ir) continue;
        bank_contents& target =
            summary.banks[{code.kind, code.architecture, architecture_name(code)}] = {
                code.bank_bytes, {}};
        for (const binary::variable& constant : code.variables) {
          if (!constant.in_bank()) continue;
          target.constants[summary.names.emplace_back(symbols::source_name(constant.symbol))] +=
              constant.size;
        }
      }
      std::ranges::sort(summary.names);
      summary.names.erase(std::unique(summary.names.begin(), summary.names.end()),
                          summary.names.end());
      // Without a name or a constant, a module can neither be recognised nor have changed.
      if (!summary.source.empty() || !summary.names.empty()) all.push_back(std::move(summary));
    }
  }
  return all;
}

using key_list = std::vector<std::string>;

/// Pairs, in order, the unpaired modules that share a key.
void pair_by(std::vector<side>& before, std::vector<side>& after,
             const std::function<key_list(const side&)>& keys) {
  std::unordered_map<std::string, std::deque<side*>> waiting;
  for (side& old : before) {
    if (old.partner != nullptr) continue;
    for (const std::string& key : keys(old)) waiting[key].push_back(&old);
  }
  for (side& next : after) {
    for (const std::string& key : keys(next)) {
      std::deque<side*>& queue = waiting[key];
      for (; next.partner == nullptr && !queue.empty(); queue.pop_front()) {
        if (queue.front()->partner != nullptr) continue;
        queue.front()->partner = &next;
        next.partner = queue.front();
      }
    }
  }
}

void pair_modules(std::vector<side>& before, std::vector<side>& after) {
  const auto contents = [](const side& summary) {
    std::string text;
    for (const auto& [key, in] : summary.banks) {
      text += std::get<2>(key) + ':' + std::to_string(in.bytes) + ' ';
    }
    for (const std::string& name : summary.names) text += name + '\n';
    return text;
  };
  const auto if_named = [](const side& summary, std::string key) {
    return summary.source.empty() ? key_list{} : key_list{std::move(key)};
  };
  pair_by(before, after,
          [&](const side& summary) { return key_list{summary.source + '/' + contents(summary)}; });
  pair_by(before, after, [&](const side& summary) {
    return if_named(summary, summary.file_name + '/' + summary.source);
  });
  pair_by(before, after, [&](const side& summary) { return if_named(summary, summary.source); });
  pair_by(before, after, [&](const side& summary) { return key_list{contents(summary)}; });
  pair_by(before, after, [](const side& summary) { return summary.names; });
}

template <class Key, class Value>
auto side_by_side(const std::map<Key, Value>& before, const std::map<Key, Value>& after) {
  std::map<Key, std::pair<const Value*, const Value*>> both;
  for (const auto& [key, value] : before) both[key].first = &value;
  for (const auto& [key, value] : after) both[key].second = &value;
  return both;
}

std::vector<constant_change> compare_constants(const bank_contents& before,
                                               const bank_contents& after) {
  const auto size = [](const std::uint64_t* bytes) {
    return bytes == nullptr ? std::nullopt : std::optional(*bytes);
  };
  std::vector<constant_change> changes;
  for (const auto& [name, sizes] : side_by_side(before.constants, after.constants)) {
    const size_change change{size(sizes.first), size(sizes.second)};
    if (change.before != change.after) changes.push_back({name, change});
  }
  std::ranges::sort(changes, {}, [](const constant_change& change) {
    return std::pair(-std::abs(change.size.growth()), std::string_view(change.name));
  });
  return changes;
}

void compare_modules(const side& before, const side& after, std::vector<bank_change>& into) {
  const auto size = [](const bank_contents* in) {
    return in == nullptr ? std::nullopt : std::optional(in->bytes);
  };
  const bank_contents none;
  const std::size_t first = into.size();
  for (const auto& [key, banks] : side_by_side(before.banks, after.banks)) {
    const auto& [old, next] = banks;
    bank_change change{
        after.label.empty() ? before.label : after.label,
        {std::get<2>(key)},
        {size(old), size(next)},
        compare_constants(old == nullptr ? none : *old, next == nullptr ? none : *next)};
    if (change.bytes.growth() == 0 && change.constants.empty()) continue;
    if (into.size() > first && into.back().bytes == change.bytes &&
        into.back().constants == change.constants) {
      into.back().architectures.push_back(std::get<2>(key));
    } else {
      into.push_back(std::move(change));
    }
  }
}

}  // namespace

std::string_view size_change::kind() const {
  if (!before || !after) return before ? "removed" : "added";
  if (*before == *after) return "same";
  return *before < *after ? "grew" : "shrank";
}

std::vector<bank_change> compare(std::span<const binary::binary_file> before,
                                 std::span<const binary::binary_file> after) {
  std::vector<side> old = summarise(before);
  std::vector<side> next = summarise(after);
  pair_modules(old, next);
  const side absent;
  std::vector<bank_change> changes;
  for (const side& summary : next) {
    compare_modules(summary.partner == nullptr ? absent : *summary.partner, summary, changes);
  }
  for (const side& summary : old) {
    if (summary.partner == nullptr) compare_modules(summary, absent, changes);
  }
  std::ranges::sort(changes, {}, [](const bank_change& change) {
    return std::pair(-std::abs(change.bytes.growth()),
                     std::tie(change.source, change.architectures));
  });
  return changes;
}

}  // namespace cbank::check
