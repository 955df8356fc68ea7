// `cbank diff`: a comparison as text or JSON.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "check/comparison.hpp"
#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/listing.hpp"
#include "cli/output.hpp"
#include "report/json.hpp"

namespace cbank::cli {
namespace {

using json = nlohmann::ordered_json;
using report::grouped;

std::string signed_bytes(std::int64_t growth) {
  return fmt::format("{}{} B", growth < 0 ? '-' : '+',
                     grouped(static_cast<std::uint64_t>(std::abs(growth))));
}

std::string sizes(const check::size_change& change) {
  const auto show = [](std::optional<std::uint64_t> size) {
    return size ? grouped(*size) : "none";
  };
  return fmt::format("{} -> {}", show(change.before), show(change.after));
}

std::string diff_text(const std::vector<check::bank_change>& changes, report::palette paint) {
  std::string text;
  for (const check::bank_change& bank : changes) {
    const std::int64_t growth = bank.bytes.growth();
    text += fmt::format(
        "{} ({}): {}, {}, now {:.1f}% of the constant bank\n",
        paint(report::tone::strong, report::clipped(bank.source, 100)),
        describe_architectures(bank.architectures), sizes(bank.bytes),
        paint(growth > 0 ? report::tone::red : report::tone::green, signed_bytes(growth)),
        100.0 * static_cast<double>(bank.bytes.after.value_or(0)) / binary::bank_capacity);
    std::vector<std::vector<std::string>> rows;
    rows.reserve(bank.constants.size());
    for (const auto& [name, size] : bank.constants) {
      rows.push_back({std::string(size.kind()), fmt::format("{:>9}", signed_bytes(size.growth())),
                      report::clipped(name, 100), size.before && size.after ? sizes(size) : ""});
    }
    text += report::columns(rows, "  ");
  }
  return text;
}

json with_change(json fields, const check::size_change& change) {
  fields["change"] = change.kind();
  fields["old_bytes"] = change.before ? json(*change.before) : json();
  fields["new_bytes"] = change.after ? json(*change.after) : json();
  return fields;
}

json changes_json(const std::vector<check::bank_change>& changes) {
  json list = json::array();
  for (const check::bank_change& bank : changes) {
    json constants = json::array();
    for (const auto& [name, size] : bank.constants) {
      constants.push_back(with_change({{"name", name}}, size));
    }
    for (const std::string& architecture : bank.architectures) {
      list.push_back(with_change({{"source", bank.source}, {"arch", architecture}}, bank.bytes));
      list.back()["constants"] = constants;
    }
  }
  return list;
}

/// Says what could not be compared, and returns whether that was a whole module.
bool note_gaps(const std::string& path, const inputs& read, std::vector<std::string>& remarks) {
  const auto is_opaque = [](const binary::image& code) {
    return code.kind == binary::image_kind::lto_ir;
  };
  bool has_modules = false;
  bool has_gap = false;
  for (const binary::binary_file& file : read.files) {
    has_modules |= !file.modules.empty();
    const bool only_lto = std::ranges::any_of(file.modules, [&](const binary::module& home) {
      return !home.images.empty() && std::ranges::all_of(home.images, is_opaque);
    });
    if (!only_lto && file.opaque_content.empty()) continue;
    remarks.push_back(fmt::format("{} holds {}, which was not analysed", label_of(file),
                                  only_lto ? "LTO-IR" : file.opaque_content));
    has_gap = true;
  }
  if (!has_modules && !has_gap && read.failures.empty()) {
    remarks.push_back(path + " has no CUDA code");
  }
  return has_gap;
}

}  // namespace

int diff_command(const diff_options& options) {
  const inputs before = read_inputs({&options.before, 1}, purpose::listing);
  const inputs after = read_inputs({&options.after, 1}, purpose::listing);
  std::vector<report::failure> failures = before.failures;
  failures.insert(failures.end(), after.failures.begin(), after.failures.end());
  std::vector<std::string> remarks;
  const bool gap_before = note_gaps(options.before, before, remarks);
  const bool complete =
      !note_gaps(options.after, after, remarks) && !gap_before && failures.empty();

  // Against a side that could not be read at all, everything would seem to have come or gone.
  std::vector<check::bank_change> changes;
  if (!before.files.empty() && !after.files.empty()) {
    changes = check::compare(before.files, after.files);
  }

  std::string text;
  if (options.format == report::format::json) {
    text = report::serialise({{"version", report::json_version},
                              {"changes", changes_json(changes)},
                              {"failures", report::failures_json(failures)},
                              {"remarks", remarks}});
  } else {
    text = diff_text(changes, report::palette::for_descriptor(STDOUT_FILENO));
    for (const std::string& remark : remarks) text += report::printable(remark) + '\n';
    if (changes.empty() && complete) text += "no change in constant memory\n";
  }
  publish(text, failures);
  if (!complete) return exit_bad_input;
  return options.exit_code && !changes.empty() ? exit_findings : exit_clean;
}

}  // namespace cbank::cli
