// Each upload-and-launch is followed up the call graph, and from a thread's body to the call that
// starts it. Two calls overlap if some function starts one of them and then makes or starts the
// other, with no wait that could come between. So a lone worker is not reported, nor are threads
// that run one after another. Threads that select a device are taken to have a copy each, unless
// they select the same fixed device.
#include "binary/host/calls/threads.hpp"

#include <algorithm>
#include <utility>

#include "binary/host/calls/launchers.hpp"
#include "binary/host/calls/protection.hpp"

namespace cbank::binary::host {
namespace {

/// Unoptimised, `std::async` starts its thread that many calls down.
constexpr int deepest_start = 16;

/// What a call does about the upload and the launch.
enum class course : std::uint8_t {
  runs,
  starts,       ///< Another thread runs them, perhaps after it has returned.
  keeps_state,  ///< It builds a `std::thread`'s state, which has them in its virtual table.
  keeps_task,   ///< It keeps the address of a function that runs them.
};

struct trail {
  std::size_t question = 0;
  std::uint64_t function = 0;
  std::uint64_t site = 0;
  course what = course::runs;
  protection held = protection::none;
  value device = {.kind = form::number};
  int levels_kept = 0;

  auto operator<=>(const trail&) const = default;
};

/// The sites at which a function takes an address, or stores it.
std::set<std::uint64_t> sites_taking(const trace& code, std::uint64_t address) {
  const auto is_address = [&](const value& given) {
    return given.is(form::address) && given.number == address;
  };
  std::set<std::uint64_t> sites;
  for (const call& made : code.calls) {
    if (!made.set_aside && made.target != address &&
        (std::ranges::count(made.loaded, address) != 0 ||
         std::ranges::any_of(std::span(made.arguments).first(4), is_address))) {
      sites.insert(made.site);
    }
  }
  for (const event& store : code.events) {
    if (store.what == event::kind::escape && is_address(store.address) &&
        code.call_at(store.site) == nullptr) {
      sites.insert(store.site);
    }
  }
  return sites;
}

class thread_search {
 public:
  thread_search(std::span<const thread_question> questions, const call_tools& with)
      : questions_(questions),
        with_(with),
        host_(with.functions.image()),
        answers_(questions.size()) {}

  std::vector<thread_answer> run() {
    for (std::size_t i = 0; i < questions_.size(); ++i) {
      const meeting_point& met = questions_[i].met;
      add({i, met.function, met.site, course::runs, met.held});
    }
    while (!due_.empty()) {
      const std::vector<trail> level = std::exchange(due_, {});
      std::set<std::uint64_t> wanted;
      for (const trail& trail : level) wanted.insert(trail.function);
      with_.callers.search_for(wanted);
      find_state_builders(wanted);
      for (const trail& trail : level) climb(trail);
    }
    for (const auto& [place, trails] : by_place_) compare(place.second, trails);
    return std::move(answers_);
  }

 private:
  const trace& code_of(const trail& trail) const {
    return with_.functions.trace_of(trail.function);
  }

  void add(trail trail) {
    const trace& code = code_of(trail);
    if (trail.what == course::runs) {
      trail.held = std::max(trail.held, held_across(code, trail.site, trail.site, with_.names));
      for (const call& made : code.calls) {
        if (made.set_aside || !with_.names.leads_to(made.target, trait::selects_device, 3))
          continue;
        const bool is_direct = with_.names.meaning_of(made.target).does == trait::selects_device;
        if (trail.device.is(form::number) && trail.device.number == 0)
          trail.device =
              is_direct && made.arguments[0].is(form::number) ? made.arguments[0] : value{};
      }
    }
    if (trail.held == protection::lease_or_bank || !seen_.insert(trail).second) return;
    if (trail.what <= course::starts)
      by_place_[{questions_[trail.question].stand_in, trail.function}].push_back(trail);
    due_.push_back(trail);
  }

  bool calls_any(const trace& code, trait wanted, int depth) const {
    return std::ranges::any_of(code.calls, [&](const call& made) {
      return !made.set_aside && with_.names.leads_to(made.target, wanted, depth);
    });
  }

  const std::vector<std::uint64_t>& waits_in(std::uint64_t function) {
    const auto [entry, is_new] = waits_.try_emplace(function);
    const trace& code = with_.functions.trace_of(function);
    for (std::size_t i = 0; is_new && i < code.calls.size(); ++i) {
      if (!code.calls[i].set_aside && with_.names.may_wait(code, code.calls[i]))
        entry->second.push_back(code.calls[i].site);
    }
    return entry->second;
  }

  /// The virtual table of a `std::thread`'s state has two destructors, and then the thread's body.
  void find_state_builders(const std::set<std::uint64_t>& functions) {
    std::vector<address_range> tables;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> bodies;
    for (const std::uint64_t function : functions) {
      if (!builders_.try_emplace(function).second) continue;
      for (const std::uint64_t place : with_.callers.ways_to(function).places) {
        const std::uint64_t table = start_of_run(host_, place);
        if (place != table + 16 || host_.is_code(host_.pointer_at(place + 8).value_or(0))) continue;
        tables.push_back({table - 16, table + 1});
        bodies.emplace_back(function, table);
      }
    }
    if (tables.empty()) return;
    for (const std::uint64_t user : with_.callers.users_of(std::move(tables))) {
      for (const auto& [body, table] : bodies) {
        for (const std::uint64_t site : sites_taking(with_.functions.trace_of(user), table))
          builders_[body].emplace_back(user, site);
      }
    }
  }

  /// What a call of the trail's function does.
  course course_of_function(const trail& trail) {
    const trace& code = code_of(trail);
    // That is how `std::async` runs its task.
    if (trail.what == course::keeps_task && calls_any(code, trait::fulfils_future, 3))
      return course::runs;
    if (trail.what != course::starts) return trail.what;
    const sites_after later(code, trail.site);
    const bool is_joined = std::ranges::any_of(waits_in(trail.function), [&](std::uint64_t site) {
      return site != trail.site && later.contains(site);
    });
    return is_joined ? course::runs : course::starts;
  }

  /// Whether its arguments can make the function return without the trail's call, or one like it.
  /// That is how one of many threads is given the GPU, and how an object starts its one worker.
  bool depends_on_arguments(const trail& trail) const {
    const trace& code = code_of(trail);
    if (sites_after(code, trail.site).contains(trail.site)) return false;
    const auto is_similar_call = [&](const call& made) {
      return trail.what == course::runs
                 ? with_.names.leads_to(made.target, role::upload, 4)
                 : with_.names.leads_to(made.target, trait::starts_thread, deepest_start);
    };
    const auto leaves_it_out = [&](std::uint32_t from) {
      const sites_after later = sites_after::entering(code, from);
      const auto is_end = [&](const event& end) {
        return end.what == event::kind::result && later.contains(end.site);
      };
      return !later.contains(trail.site) && std::ranges::any_of(code.events, is_end) &&
             std::ranges::none_of(code.calls, [&](const call& made) {
               return later.contains(made.site) && is_similar_call(made);
             });
    };
    return std::ranges::any_of(code.blocks, [&](const block& test) {
      return (test.condition.inputs & parameter_inputs) != 0 &&
             std::ranges::any_of(test.next, leaves_it_out) &&
             sites_after(code, test.begin).contains(trail.site);
    });
  }

  void climb(trail inner) {
    constexpr int most_levels_kept = 2;
    inner.what = course_of_function(inner);
    const ways_in& ways = with_.callers.ways_to(inner.function);
    thread_answer& answer = answers_[inner.question];
    const std::string_view name = host_.name_of(inner.function);
    answer.has_c_entry |=
        host_.is_exported(inner.function) && !name.starts_with('_') && !name.starts_with("PyInit_");
    answer.is_left_running |= inner.what == course::starts && ways.calls.empty();
    if (inner.what <= course::starts && happens_once(code_of(inner), inner.site)) return;
    if (inner.what <= course::starts && depends_on_arguments(inner))
      inner.held = std::max(inner.held, protection::some_threads);
    inner.levels_kept = inner.what > course::starts ? inner.levels_kept + 1 : 0;
    if (inner.levels_kept > most_levels_kept) return;

    const auto moved = [&](std::uint64_t function, std::uint64_t site, course what) {
      return trail{inner.question, function,         site, what, inner.held,
                   inner.device,   inner.levels_kept};
    };
    for (const auto& [function, made] : ways.calls) {
      const trail outer = moved(function, made->site, inner.what);
      inner.what == course::keeps_state ? hand_over(outer, inner.function) : add(outer);
    }
    if (inner.what != course::runs) return;
    for (const auto& [function, site] : builders_.at(inner.function))
      hand_over(moved(function, site, course::keeps_state), inner.function);
    for (const std::uint64_t taker : ways.takers) {
      for (const std::uint64_t site : sites_taking(with_.functions.trace_of(taker), inner.function))
        hand_over(moved(taker, site, course::keeps_task), inner.function, inner.site);
    }
  }

  /// A function whose address is taken at a site runs on a new thread if one of the next few calls
  /// starts a thread.
  void hand_over(trail trail, std::uint64_t body, std::uint64_t site_in_body = 0) {
    constexpr int most_calls = 4;
    const std::vector<call>& calls = code_of(trail).calls;
    auto made = std::ranges::lower_bound(calls, trail.site, {}, &call::site);
    for (int count = 0; count < most_calls && made != calls.end(); ++count, ++made) {
      if (made->set_aside) continue;
      if (with_.names.meaning_of(made->target).does == trait::starts_team) {
        if (site_in_body == 0) break;
        if (is_run_by_many(body, site_in_body)) note_overlap(trail, trail);
        trail.what = course::runs;
      } else if (with_.names.leads_to(made->target, trait::starts_thread, deepest_start)) {
        trail.what = course::starts;
      } else {
        continue;
      }
      trail.site = made->site;
      trail.levels_kept = 0;
      break;
    }
    add(trail);
  }

  /// Whether several threads run `site`, in the body of an OpenMP region. A branch around it may be
  /// a test of the thread's number, so it must be unconditional or in a loop.
  bool is_run_by_many(std::uint64_t body, std::uint64_t site) const {
    const trace& code = with_.functions.trace_of(body);
    if (calls_any(code, trait::picks_one_thread, 0)) return false;
    const sites_after without = sites_after::entering(code, 0, site);
    return sites_after(code, site).contains(site) ||
           std::ranges::none_of(code.events, [&](const event& end) {
             return end.what == event::kind::result && without.contains(end.site);
           });
  }

  void note_overlap(const trail& first, const trail& second) {
    const value& offset = questions_[first.question].met.offset;
    if (!first.device.is(form::number) || first.device != second.device ||
        !offset.is(form::number) || offset != questions_[second.question].met.offset) {
      return;
    }
    const protection held = std::min(first.held, second.held);
    for (const std::size_t question : {first.question, second.question}) {
      std::optional<protection>& least = answers_[question].overlap;
      least = std::min(least.value_or(held), held);
    }
  }

  void compare(std::uint64_t function, const std::vector<trail>& trails) {
    for (const trail& first : trails) {
      if (first.what != course::starts) continue;
      for (const trail& second : trails) {
        std::vector<std::uint64_t> waits = waits_in(function);
        std::erase(waits, first.site);
        std::erase(waits, second.site);
        if (follows_directly(code_of(first), first.site, second.site, waits))
          note_overlap(first, second);
      }
    }
  }

  std::span<const thread_question> questions_;
  const call_tools& with_;
  const host_image& host_;
  std::vector<thread_answer> answers_;
  std::set<trail> seen_;
  std::vector<trail> due_;
  /// By stand-in and function.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<trail>> by_place_;
  /// For a thread's body, the functions that put it in a state, with the sites.
  std::map<std::uint64_t, std::vector<std::pair<std::uint64_t, std::uint64_t>>> builders_;
  std::map<std::uint64_t, std::vector<std::uint64_t>> waits_;
};

}  // namespace

std::vector<thread_answer> find_overlaps_on_threads(std::span<const thread_question> questions,
                                                    const call_tools& with) {
  const std::set<thread_question> sorted(questions.begin(), questions.end());
  const std::vector<thread_question> distinct(sorted.begin(), sorted.end());
  const std::vector<thread_answer> answers = thread_search(distinct, with).run();
  std::vector<thread_answer> all;
  for (const thread_question& asked : questions) {
    all.push_back(answers[static_cast<std::size_t>(std::ranges::lower_bound(distinct, asked) -
                                                   distinct.begin())]);
  }
  return all;
}

}  // namespace cbank::binary::host
