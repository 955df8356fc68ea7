#include "isolate/planning.hpp"

#include <algorithm>

#include "binary/host_file.hpp"
#include "symbols/bank_mark.hpp"

namespace cbank::isolate {
namespace {

using namespace cbank::binary;

struct device_side {
  const variable* defined = nullptr;
  bool may_be_written = false;
};

std::map<std::string_view, device_side> device_sides_of(const module& part) {
  std::map<std::string_view, device_side> all;
  for (const image& code : part.images) {
    for (const variable& own : code.variables) {
      device_side& side = all[own.symbol];
      side.defined = &own;
      side.may_be_written |= !code.code_read || own.address_stored;
    }
    for (const kernel& user : code.kernels) {
      for (const use& made : user.uses)
        all[code.variables[made.variable].symbol].may_be_written |= made.written != certainty::no;
    }
  }
  return all;
}

variable_kind kind_of(const device_side& side, const stand_in_facts& host) {
  if (side.defined->managed) return variable_kind::managed;
  if (side.defined->space == memory_space::constant) return variable_kind::constant;
  const bool is_written = side.may_be_written || host.use > host_use::dead_code;
  return is_written && !host.is_const ? variable_kind::state : variable_kind::fixed;
}

std::string why_shared(const stand_in_facts& host, variable_kind kind) {
  if (host.declared) return "cbank's own macros declare it";
  if (kind == variable_kind::state && host.address_goes == address_reach::anywhere)
    return "its address goes where cbank cannot follow";
  if (host.is_per_call()) return {};
  if (host.has_cached_upload) return "static state can skip its upload";
  if (!host.sequences.empty()) return "a call may launch without uploading it";
  return kind == variable_kind::state ? "no call sets all of it and then uses it"
                                      : "no call uploads bytes of its own and then launches";
}

planned_module plan_for(const module& part) {
  planned_module planned{part.address, part.source, {}};
  const std::map<std::string_view, device_side> sides = device_sides_of(part);
  for (const auto& [symbol, host] : part.stand_ins) {
    const variable_kind kind = kind_of(sides.at(symbol), host);
    planned.variables.push_back({symbol, kind, why_shared(host, kind), host.has_cached_upload,
                                 host.declared ? address_reach::anywhere : host.address_goes,
                                 host.after_upload});
  }
  return planned;
}

}  // namespace

plan make_plan(mapped_file& file) {
  plan made;
  made.has_banks = symbols::links_banks(as_text(file.bytes()));
  const read_options options{.for_checking = true,
                             .notice = [&](std::size_t count) { file.note_read(count); }};
  const binary_file read = read_host_file(file.bytes(), options);
  file.require_whole();
  if (!read.foreign_host.empty())
    throw input_error("cbank cannot read " + read.foreign_host + " code");
  for (const module& part : read.modules) {
    if (!part.stand_ins.empty()) made.modules.push_back(plan_for(part));
  }
  return made;
}

}  // namespace cbank::isolate
