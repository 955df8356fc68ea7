// Each upload is followed up the call graph to the library's entry points, unless static state can
// skip it or its bytes turn out to be fixed. On the way it notes the functions that make an object
// from what they upload. Then each kernel that reads the constant is followed up to an entry point
// too, through functions that do not upload. If that entry point is a call on such an object, the
// kernel reads the newest object's value, not its own.
#include "binary/host/calls/handovers.hpp"

#include <algorithm>

#include "binary/host/calls/objects.hpp"
#include "binary/host/calls/protection.hpp"

namespace cbank::binary::host {
namespace {

struct bare_launch {
  std::uint64_t stub = 0;
  std::uint64_t launcher = 0;
};

class handover_search {
 public:
  handover_search(const uploaded_variable& variable, const launcher_index& launchers,
                  const call_tools& with)
      : variable_(variable), launchers_(launchers), with_(with), host_(with.functions.image()) {}

  std::vector<sequence> run() {
    for (const upload_site& upload : variable_.uploads)
      climb({.upload = upload.site, .source = upload.source}, upload.function, upload.site);
    std::vector<sequence> found;
    for (const auto& [entry, upload, maker] : made_) {
      if (const std::optional<bare_launch> launch = find_launch(maker)) {
        found.push_back({.upload = upload,
                         .stub = launch->stub,
                         .entry = entry,
                         .kind = sharing::newer_object_wins,
                         .launcher = launch->launcher});
      }
    }
    if (!found.empty() || setters_.empty()) return found;
    if (const std::optional<bare_launch> launch = find_launch(0)) {
      for (const auto& [entry, upload] : setters_) {
        found.push_back({.upload = upload,
                         .stub = launch->stub,
                         .entry = entry,
                         .kind = sharing::setter_and_launcher,
                         .launcher = launch->launcher});
      }
    }
    return found;
  }

 private:
  struct path {
    std::uint64_t upload = 0;
    upload_source source = {};
    std::vector<std::uint64_t> makers = {};
    std::uint64_t entry = 0;   ///< The nearest exported function, from the first maker on.
    std::uint64_t setter = 0;  ///< The nearest exported function.
  };

  /// No function of the file calls it, and others can. A function whose address is only taken may
  /// be the body of a `std::call_once`.
  bool is_outermost(std::uint64_t function) const {
    const ways_in& ways = with_.callers.ways_to(function);
    return ways.calls.empty() && (host_.is_exported(function) || !ways.places.empty() ||
                                  with_.names.is_binding(with_.functions.trace_of(function)));
  }

  /// The parameters that are compared as text before a site. What is looked up by a name depends on
  /// that name, though none of its bytes come from there.
  input_set names_compared(const trace& code, std::uint64_t site) const {
    input_set all = 0;
    for (const call& made : code.calls) {
      if (with_.names.meaning_of(made.target).does == trait::compares_text &&
          sites_after(code, made.site).contains(site)) {
        all |= static_cast<input_set>(made.arguments[0].inputs | made.arguments[1].inputs);
      }
    }
    return all & parameter_inputs;
  }

  void climb(path inner, std::uint64_t function, std::uint64_t site) {
    const upload_flow* const flow = variable_.chain.flow_in(function);
    const trace& code = with_.functions.trace_of(function);
    if (flow == nullptr || inner.source.inputs == 0 || flow->at_return() == upload_state::cached ||
        happens_once(code, site) ||
        std::ranges::binary_search(host_.layout().constructors, function) ||
        held_across(code, site, site, with_.names) == protection::lease_or_bank ||
        !seen_.emplace(site, inner.source.inputs, inner.makers.empty(), inner.setter).second) {
      return;
    }
    if ((inner.source.inputs & other_inputs) != 0)
      inner.source.inputs |= names_compared(code, site);
    if (inner.source.offset.inputs == 0 && makes_object_from(inner.source, function, with_))
      inner.makers.push_back(function);
    const bool is_last = is_outermost(function);
    const bool is_entry = is_last || host_.is_exported(function);
    if (is_entry && !inner.makers.empty() && inner.entry == 0) inner.entry = function;
    if (is_entry && inner.setter == 0) inner.setter = function;
    if (is_last) {
      setters_.emplace(inner.setter, inner.upload);
      for (const std::uint64_t maker : inner.makers)
        made_.emplace(inner.entry, inner.upload, maker);
    }
    for (const auto& [outer, made] : with_.callers.ways_to(function).calls) {
      path longer = inner;
      longer.source = inner.source.seen_from(*made, with_.functions.trace_of(outer));
      climb(std::move(longer), outer, made->site);
    }
  }

  /// With a `maker`, only a launch in a call on its object.
  std::optional<bare_launch> find_launch(std::uint64_t maker) const {
    std::vector<std::pair<std::uint64_t, bare_launch>> due;
    due.reserve(variable_.readers.size());
    for (const std::uint64_t stub : variable_.readers) due.push_back({stub, {stub}});
    std::set<std::pair<std::uint64_t, bool>> seen;
    for (std::size_t i = 0; i < due.size(); ++i) {
      auto [function, launch] = due[i];
      if (variable_.chain.has(function) || !seen.emplace(function, launch.launcher != 0).second)
        continue;
      const std::span<const caller> ways = launchers_.ways_to(function);
      const bool is_stub = function == launch.stub ||
                           host_.name_of(function).find("__device_stub_") != std::string_view::npos;
      const bool is_last = !is_stub && is_outermost(function);
      if (launch.launcher == 0 && !is_stub && (is_last || host_.is_exported(function)) &&
          (maker == 0 || is_call_on_object(function, maker, with_))) {
        launch.launcher = function;
      }
      if (is_last && ways.empty() && launch.launcher != 0) return launch;
      for (const caller& way : ways) due.emplace_back(way.function, launch);
    }
    return {};
  }

  const uploaded_variable& variable_;
  const launcher_index& launchers_;
  const call_tools& with_;
  const host_image& host_;
  std::set<std::tuple<std::uint64_t, input_set, bool, std::uint64_t>> seen_;
  /// Entry points, each with the site of its upload, and with a function that makes the object.
  std::set<std::pair<std::uint64_t, std::uint64_t>> setters_;
  std::set<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>> made_;
};

}  // namespace

std::vector<sequence> find_handovers(const uploaded_variable& variable,
                                     const launcher_index& launchers, const call_tools& with) {
  return handover_search(variable, launchers, with).run();
}

}  // namespace cbank::binary::host
