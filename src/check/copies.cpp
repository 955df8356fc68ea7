#include "check/copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

using binary::certainty;

void merge_declaration(binary::variable& sum, const binary::variable& more) {
  sum.symbol = more.symbol;
  sum.space = more.space;
  sum.size = std::max(sum.size, more.size);
  sum.defined |= more.defined;
  sum.external |= more.external;
  sum.managed |= more.managed;
  sum.initialised |= more.initialised;
  sum.holds_functions |= more.holds_functions;
  sum.address_stored |= more.address_stored;
}

/// One entry for each kernel, the surest first.
void merge_readers(std::vector<reader>& readers) {
  std::ranges::stable_sort(readers, [](const reader& a, const reader& b) {
    return std::tie(a.kernel, b.read) < std::tie(b.kernel, a.read);
  });
  std::vector<reader> merged;
  for (const reader& reader : readers) {
    if (merged.empty() || merged.back().kernel != reader.kernel) merged.push_back(reader);
    if (!merged.back().where.known()) merged.back().where = reader.where;
  }
  std::ranges::sort(merged, [](const reader& a, const reader& b) {
    return std::tie(b.read, a.kernel) < std::tie(a.read, b.kernel);
  });
  readers = std::move(merged);
}

void merge_faults(std::vector<faulty_access>& faults) {
  const auto key = [](const faulty_access& access) {
    return std::pair(access.kernel, access.what.kind);
  };
  std::ranges::stable_sort(faults, [&](const faulty_access& a, const faulty_access& b) {
    return key(a) != key(b) ? key(a) < key(b) : a.what.outranks(b.what);
  });
  const auto alike = [&](const auto& a, const auto& b) { return key(a) == key(b); };
  // NOLINTNEXTLINE(modernize-use-ranges): the fuzzer's clang 14 cannot compile a subrange.
  faults.erase(std::unique(faults.begin(), faults.end(), alike), faults.end());
}

void add_use(copy& target, const binary::kernel& user, const binary::use& use, bool doubts_count) {
  if (use.read != certainty::no) {
    target.readers.push_back({user.symbol, use.read, use.where});
  }
  for (const binary::fault& found : use.faults) target.faults.push_back({user.symbol, found});
  // nvcc drops the loads that follow a store to a constant, so that fault may hide a reader.
  target.may_be_read |= use.read == certainty::no && !use.faults.empty();
  if (use.written > target.written_on_device &&
      (doubts_count || use.written == certainty::definite)) {
    target.written_on_device = use.written;
    target.writing_kernel = user.symbol;
  }
}

std::vector<copy> copies_in(const binary::binary_file& file, const binary::module& home) {
  const auto is_ptx = [](const binary::image& code) {
    return code.kind == binary::image_kind::ptx;
  };
  const bool has_ptx = std::ranges::any_of(home.images, is_ptx);
  const bool any_read = std::ranges::any_of(home.images, &binary::image::code_read);
  std::vector<copy> copies;
  std::unordered_map<std::string_view, std::size_t> by_symbol;
  for (const binary::image& code : home.images) {
    // PTX names every variable that it touches, so where there is PTX, doubts about machine code
    // are ignored.
    const bool doubts_count = is_ptx(code) || !has_ptx;
    const bool reads_any =
        doubts_count && std::ranges::any_of(code.kernels, &binary::kernel::may_read_any);
    std::vector<std::size_t> places;
    for (const binary::variable& variable : code.variables) {
      const auto [entry, is_new] = by_symbol.try_emplace(variable.symbol, copies.size());
      if (is_new) copies.push_back({.file = &file, .home = &home, .declared = {.defined = false}});
      places.push_back(entry->second);
      copy& target = copies[entry->second];
      merge_declaration(target.declared, variable);
      target.relocatable |= code.relocatable;
      target.may_be_read |= reads_any || !any_read || variable.address_stored;
    }
    for (const binary::kernel& user : code.kernels) {
      for (const binary::use& use : user.uses) {
        add_use(copies[places[use.variable]], user, use, doubts_count);
      }
    }
  }
  for (copy& copy : copies) {
    merge_readers(copy.readers);
    merge_faults(copy.faults);
    const auto stand_in = home.stand_ins.find(copy.declared.symbol);
    if (stand_in != home.stand_ins.end()) copy.stand_in = &stand_in->second;
  }
  return copies;
}

}  // namespace

bool named_copies::is_set_by_library() const {
  return std::ranges::any_of(copies, [](const copy& copy) {
    return copy.stand_in != nullptr && copy.stand_in->set_by_library;
  });
}

std::vector<named_copies> collect_copies(std::span<const binary::binary_file> files) {
  std::map<std::pair<std::string, binary::memory_space>, std::vector<copy>> by_name;
  for (const binary::binary_file& file : files) {
    for (const binary::module& home : file.modules) {
      for (copy& copy : copies_in(file, home)) {
        auto& siblings = by_name[{symbols::source_name(copy.declared.symbol), copy.declared.space}];
        siblings.push_back(std::move(copy));
      }
    }
  }
  std::vector<named_copies> all;
  all.reserve(by_name.size());
  for (auto& [key, copies] : by_name) all.push_back({key.first, std::move(copies)});
  return all;
}

std::string describe_readers(std::span<const reader> readers) {
  if (readers.empty()) return "no reader";
  std::string first = "read by " + symbols::short_name(readers.front().kernel);
  if (readers.size() == 1) return first;
  return fmt::format("{} and {} more", first, report::grouped(readers.size() - 1));
}

}  // namespace cbank::check
