// A cached upload has two signs. A comparison of static state with another value decides whether to
// upload, and the function also stores the uploaded value in static state that it reads. An
// "uploaded" flag has neither sign, and a set of initialised devices lacks the second.
#include "binary/host/calls/caches.hpp"

#include <algorithm>

#include "binary/host/calls/protection.hpp"

namespace cbank::binary::host {
namespace {

bool is_behind_a_comparison(const trace& code, std::uint64_t site) {
  return std::ranges::any_of(code.blocks, [&](const block& test) {
    const auto leads_there = [&](std::uint32_t from) {
      return sites_after::entering(code, from, test.begin).contains(site);
    };
    return (test.condition.inputs & static_inputs) != 0 && test.condition.kind != form::content &&
           test.next.size() == 2 && std::ranges::count_if(test.next, leads_there) == 1;
  });
}

class cache_search {
 public:
  cache_search(const uploaded_variable& variable, const call_tools& with)
      : variable_(variable), with_(with) {}

  void add(const upload_site& upload) {
    if (upload.leaves == upload_state::cached && upload.source.inputs != 0) {
      const call* const made = with_.functions.trace_of(upload.function).call_at(upload.site);
      if (made != nullptr && is_caching_helper(made->target, 3))
        return note(upload, upload.function);
    }
    climb(upload, upload.function, upload.site, upload.source);
  }

  std::vector<sequence> found;

 private:
  void note(const upload_site& upload, std::uint64_t function) {
    found.push_back({.upload = upload.site,
                     .stub = variable_.readers.front(),
                     .entry = function,
                     .kind = sharing::cached_upload});
  }

  void climb(const upload_site& upload, std::uint64_t function, std::uint64_t site,
             const upload_source& source) {
    if (source.inputs == 0 || !variable_.chain.has(function) ||
        !seen_.emplace(site, source.inputs).second) {
      return;
    }
    const trace& code = with_.functions.trace_of(function);
    if (happens_once(code, site)) return;
    if (is_behind_a_comparison(code, site) && remembers(code, source.inputs, 1))
      return note(upload, function);
    for (const auto& [outer, made] : with_.callers.ways_to(function).calls)
      climb(upload, outer, made->site, source.seen_from(*made, with_.functions.trace_of(outer)));
  }

  /// Such a helper gets the symbol as an argument, so it is not part of the chain.
  bool is_caching_helper(std::uint64_t function, int depth) const {
    if (depth == 0 || with_.names.meaning_of(function).what != role::unknown) return false;
    const trace& code = with_.functions.trace_of(function);
    return std::ranges::any_of(code.calls, [&](const call& made) {
      return with_.names.leads_to(made.target, role::upload, depth) &&
             ((is_behind_a_comparison(code, made.site) && remembers(code, parameter_inputs, 1)) ||
              is_caching_helper(made.target, depth - 1));
    });
  }

  /// Whether it stores something that depends on `uploaded` in static state that it also looks at.
  bool remembers(const trace& code, input_set uploaded, int depth) const {
    const host_image& host = with_.functions.image();
    const auto is_static = [&](const value& place) {
      return place.kind == form::address && !host.is_read_only(place.number);
    };
    const auto is_looked_at = [&](const value& place, std::uint64_t store) {
      const auto is_there = [&](const value& other) {
        return other.kind == form::address && other.number == place.number;
      };
      return std::ranges::any_of(code.events,
                                 [&](const event& access) {
                                   return access.what == event::kind::read &&
                                          is_there(access.address);
                                 }) ||
             std::ranges::any_of(code.calls, [&](const call& made) {
               return made.site != store && !with_.names.leads_to(made.target, role::upload, 1) &&
                      (is_there(made.arguments[0]) || is_there(made.arguments[1]));
             });
    };
    const auto keeps = [&](const value& place, input_set stored, std::uint64_t site) {
      // A counter or a mask depends on what it held before.
      return is_static(place) && (stored & uploaded) != 0 && (stored & static_inputs) == 0 &&
             is_looked_at(place, site);
    };
    const auto stores = [&](const event& access) {
      return access.what == event::kind::write && keeps(access.address, access.stored, access.site);
    };
    const auto copies = [&](const call& made) {
      const role what = with_.names.meaning_of(made.target).what;
      if (what != role::unknown && what != role::host_copy) return false;
      if (keeps(made.arguments[0], made.inputs_of(1, typical_object_bytes), made.site)) return true;
      // The comparison and the store may be in a helper.
      const input_set given = made.vectors | made.inputs_of(0, typical_object_bytes);
      return depth != 0 && (given & uploaded) != 0 &&
             (with_.names.outcome_of(made.target).result & static_inputs) != 0 &&
             remembers(with_.functions.trace_of(made.target), parameter_inputs, depth - 1);
    };
    return std::ranges::any_of(code.events, stores) || std::ranges::any_of(code.calls, copies);
  }

  const uploaded_variable& variable_;
  const call_tools& with_;
  std::set<std::pair<std::uint64_t, input_set>> seen_;
};

}  // namespace

std::vector<sequence> find_caches(const uploaded_variable& variable, const call_tools& with) {
  cache_search search(variable, with);
  for (const upload_site& upload : variable.uploads) search.add(upload);
  return std::move(search.found);
}

}  // namespace cbank::binary::host
