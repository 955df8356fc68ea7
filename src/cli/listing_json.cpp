// `cbank ls` as JSON, which leaves nothing out.
#include <algorithm>

#include "cli/listing.hpp"
#include "report/json.hpp"
#include "report/writers.hpp"
#include "symbols/names.hpp"

namespace cbank::cli {
namespace {

using json = nlohmann::ordered_json;
using binary::certainty;

struct kernel_lists {
  std::vector<std::string> sure;
  std::vector<std::string> direct;
  std::vector<std::string> possible;
  std::vector<std::string> writing;
};

json sorted(std::vector<std::string> texts) {
  std::ranges::sort(texts);
  return texts;
}

/// Null where the host side is not known.
json writers_json(const binary::module& home, const std::string& symbol) {
  const auto stand_in = home.stand_ins.find(symbol);
  if (stand_in == home.stand_ins.end()) return {};
  json list = json::array();
  for (const binary::host_site& site : stand_in->second.writers) {
    list.push_back(
        {{"function", site.function.empty() ? json() : json(symbols::source_name(site.function))},
         {"file", site.where.known() ? json(site.where.file) : json()},
         {"line", site.where.known() ? json(site.where.line) : json()}});
  }
  return list;
}

json image_json(const binary::module& home, const binary::image& code) {
  std::vector<kernel_lists> readers(code.variables.size());
  std::vector<std::string> unresolved;
  for (const binary::kernel& user : code.kernels) {
    const std::string name = symbols::source_name(user.symbol);
    if (user.may_read_any) unresolved.push_back(name);
    for (const binary::use& use : user.uses) {
      kernel_lists& lists = readers[use.variable];
      if (use.written > certainty::possible) lists.writing.push_back(name);
      if (use.read == certainty::no && use.written != certainty::no) continue;
      (use.read > certainty::possible ? lists.sure : lists.possible).push_back(name);
      if (!use.fixed.empty()) lists.direct.push_back(name);
    }
  }
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < code.variables.size(); ++i) {
    if (code.variables[i].in_bank()) order.push_back(i);
  }
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::pair(code.variables[i].offset, i); });
  json constants = json::array();
  for (const std::size_t i : order) {
    const binary::variable& variable = code.variables[i];
    constants.push_back({{"name", symbols::source_name(variable.symbol)},
                         {"symbol", variable.symbol},
                         {"offset", variable.offset},
                         {"size", variable.size},
                         {"initialised", variable.initialised},
                         {"readers", sorted(std::move(readers[i].sure))},
                         {"direct_readers", sorted(std::move(readers[i].direct))},
                         {"possible_readers", sorted(std::move(readers[i].possible))},
                         {"writers", writers_json(home, variable.symbol)},
                         {"writing_kernels", sorted(std::move(readers[i].writing))},
                         {"toolkit", symbols::is_toolkit_variable(variable.symbol)}});
  }
  return {{"arch", architecture_name(code)},
          {"relocatable", code.relocatable},
          {"analysed", code.code_read},
          {"bank_bytes", code.kind == binary::image_kind::lto_ir ? json() : json(code.bank_bytes)},
          {"slack_bytes", slack_bytes(home, code)},
          {"constants", std::move(constants)},
          {"unresolved_readers", sorted(std::move(unresolved))}};
}

}  // namespace

std::string listing_json(const inputs& read) {
  json modules = json::array();
  json remarks = json::array();
  for (const auto run : by_path(read.files)) {
    const std::size_t before = modules.size() + remarks.size();
    for (const binary::binary_file& file : run) {
      if (!file.opaque_content.empty()) {
        remarks.push_back(label_of(file) + " holds " + file.opaque_content +
                          ", which was not analysed");
      }
      if (file.loads_modules) {
        remarks.push_back(label_of(file) + " loads modules at run time, which were not analysed");
      }
      for (const binary::module& home : file.modules) {
        json images = json::array();
        for (const binary::image& code : home.images) images.push_back(image_json(home, code));
        modules.push_back({{"file", file.path},
                           {"member", file.member.empty() ? json() : json(file.member)},
                           {"source", label_of(file, home)},
                           {"device_link", home.device_link},
                           {"images", std::move(images)}});
      }
    }
    if (modules.size() + remarks.size() == before) {
      remarks.push_back(run.front().path + " has no CUDA code");
    }
  }
  return report::serialise({{"version", report::json_version},
                            {"modules", std::move(modules)},
                            {"failures", report::failures_json(read.failures)},
                            {"remarks", std::move(remarks)}});
}

}  // namespace cbank::cli
