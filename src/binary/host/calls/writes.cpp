#include "binary/host/calls/writes.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

/// Where a query puts the address. Unknown if it is made by a helper.
value destination_of(const symbol_use& query, tracer& functions, callees& names) {
  const call* const made = functions.trace_of(query.function).call_at(query.site);
  const bool is_direct = made != nullptr && names.outcome_of(made->target).gives_address &&
                         made->arguments[1].is(form::address);
  return is_direct ? made->arguments[0] : value{};
}

class write_finder {
 public:
  write_finder(tracer& functions, callees& names)
      : functions_(functions), names_(names), handlings_(functions, names) {}

  /// `written` is the first byte, if it is named by its address.
  void add_upload(const symbol_use& use, form named_by, std::uint64_t written = 0) {
    const trace& code = functions_.trace_of(use.function);
    const call* const made = code.call_at(use.site);
    if (made == nullptr) return;
    const auto is_variable = [&](const value& given) {
      return given.kind == named_by &&
             given.number == (named_by == form::device ? written : use.stand_in);
    };
    const upload_state left = use.what == effect::library_write
                                  ? upload_state::done
                                  : left_by(code, *made, named_by, is_variable);
    found.uploads.push_back({use.stand_in, use.function, use.site, use.source,
                             left == upload_state::pending ? upload_state::skipped : left});
  }

  void follow_addresses(std::uint64_t function, const std::set<std::uint64_t>& stand_ins) {
    const auto is_device = [](const value& given) { return given.kind == form::device; };
    for (const handling& seen : handlings_.collect(functions_.trace_of(function), is_device)) {
      const auto after = stand_ins.upper_bound(seen.address.number);
      if (after == stand_ins.begin()) continue;
      const symbol_use use{*std::prev(after), function, seen.site, seen.what, seen.source};
      if (seen.what == effect::copied_to) {
        add_upload(use, form::device, seen.address.number);
      } else if (seen.what == effect::host_source) {
        found.read_backs.push_back(use);
      } else if (!seen.is_in_frame) {
        found.addresses[use.stand_in] = address_reach::anywhere;
      }
    }
  }

  variable_writes found;

 private:
  /// `pending` if the call does not write what `is_variable` takes.
  upload_state left_by(const trace& code, const call& made, form named_by,
                       const handling_finder::filter& is_variable) {
    for (std::size_t position = 0; position < argument_count; ++position) {
      const value& given = made.arguments.at(position);
      if (!is_variable(given) && std::ranges::none_of(code.choices[given.others], is_variable))
        continue;
      const upload_state left = left_by(made.target, position, named_by);
      if (left == upload_state::pending) continue;
      return given.sure ? left : std::max(left, upload_state::skipped);
    }
    return upload_state::pending;
  }

  upload_state left_by(std::uint64_t function, std::size_t parameter, form named_by) {
    if (const known_call callee = names_.meaning_of(function); callee.what != role::unknown) {
      const role writer = named_by == form::device ? role::device_copy : role::upload;
      return callee.what == writer && parameter == callee.subject ? upload_state::done
                                                                  : upload_state::pending;
    }
    const auto [entry, is_new] =
        helpers_.try_emplace({function, parameter, named_by}, upload_state::pending);
    if (!is_new) return entry->second;
    const trace& code = functions_.trace_of(function);
    upload_map uploads;
    for (const call& made : code.calls) {
      const upload_state left = left_by(code, made, named_by, [&](const value& given) {
        return given.kind == form::parameter && given.parameter == parameter;
      });
      if (left != upload_state::pending) uploads[made.site] = left;
    }
    if (!uploads.empty()) entry->second = upload_flow(code, uploads, names_).at_return();
    return entry->second;
  }

  tracer& functions_;
  callees& names_;
  handling_finder handlings_;
  std::map<std::tuple<std::uint64_t, std::size_t, form>, upload_state> helpers_;
};

}  // namespace

foreknowledge knowledge_of(std::span<const symbol_use> uses, tracer& plain, callees& names) {
  foreknowledge known{[&names](std::uint64_t function) { return names.outcome_of(function); }};
  std::set<std::uint64_t> reused;
  for (const symbol_use& use : uses) {
    const value kept =
        use.what == effect::address_query ? destination_of(use, plain, names) : value{};
    if (!kept.is(form::address)) continue;
    if (known.kept_addresses.try_emplace(kept.number, use.stand_in).first->second != use.stand_in)
      reused.insert(kept.number);
  }
  for (const std::uint64_t place : reused) known.kept_addresses.erase(place);
  return known;
}

variable_writes find_writes(std::span<const symbol_use> uses, tracer& functions, callees& names,
                            const caller_index& callers) {
  write_finder finder(functions, names);
  const auto& kept = functions.known().kept_addresses;
  std::vector<address_range> keepers;
  keepers.reserve(kept.size());
  for (const auto& [place, stand_in] : kept) keepers.push_back({place, place + 1});
  std::set<std::uint64_t> with_addresses;
  if (!keepers.empty()) with_addresses = callers.users_of(std::move(keepers));
  std::set<std::uint64_t> queried;
  for (const symbol_use& use : uses) {
    if (use.what == effect::download) {
      finder.found.read_backs.push_back(use);
    } else if (use.what != effect::address_query) {
      finder.add_upload(use, form::address);
    } else {
      const value to = destination_of(use, functions, names);
      const bool is_followed =
          to.is(form::stack) || (to.is(form::address) && kept.contains(to.number) &&
                                 !functions.image().is_exported(to.number));
      address_reach& reach = finder.found.addresses[use.stand_in];
      reach = std::max(reach, is_followed ? address_reach::copies : address_reach::anywhere);
      queried.insert(use.stand_in);
      with_addresses.insert(use.function);
    }
  }
  for (const std::uint64_t function : with_addresses) finder.follow_addresses(function, queried);
  return std::move(finder.found);
}

}  // namespace cbank::binary::host
