// Each question is carried up the calls, and from a thread's body to the call that starts it. Two
// calls overlap if some function starts one of them and then makes or starts the other, with no
// wait that could come between. So a lone worker is spared, and so are threads that run one after
// another. Threads that select devices are taken to have a copy each, unless the number is the
// same.
#include "binary/host/calls/threads.hpp"

#include <algorithm>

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
  const auto is_it = [&](const value& given) {
    return given.is(form::address) && given.number == address;
  };
  std::set<std::uint64_t> sites;
  for (const call& made : code.calls) {
    if (!made.set_aside && made.target != address &&
        (std::ranges::count(made.loaded, address) != 0 ||
         std::ranges::any_of(std::span(made.arguments).first(4), is_it))) {
      sites.insert(made.site);
    }
  }
  for (const event& store : code.events) {
    if (store.what == event::kind::escape && is_it(store.address) &&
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
      for (const trail& next : level) wanted.insert(next.function);
      with_.callers.search_for(wanted);
      find_state_builders(wanted);
      for (const trail& next : level) climb(next);
    }
    for (const auto& [place, trails] : by_place_) compare(place.second, trails);
    return std::move(answers_);
  }

 private:
  const trace& code_of(const trail& own) const { return with_.functions.trace_of(own.function); }

  void add(trail own) {
    const trace& code = code_of(own);
    if (own.what == course::runs) {
      own.held = std::max(own.held, held_across(code, own.site, own.site, with_.names));
      for (const call& made : code.calls) {
        if (made.set_aside || !with_.names.leads_to(made.target, trait::selects_device, 3))
          continue;
        const bool is_direct = with_.names.meaning_of(made.target).does == trait::selects_device;
        if (own.device.is(form::number) && own.device.number == 0)
          own.device =
              is_direct && made.arguments[0].is(form::number) ? made.arguments[0] : value{};
      }
    }
    if (own.held == protection::lease_or_bank || !seen_.insert(own).second) return;
    if (own.what <= course::starts)
      by_place_[{questions_[own.question].stand_in, own.function}].push_back(own);
    due_.push_back(own);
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
  course course_of_function(const trail& own) {
    const trace& code = code_of(own);
    // That is how `std::async` runs its task.
    if (own.what == course::keeps_task && calls_any(code, trait::fulfils_future, 3))
      return course::runs;
    if (own.what != course::starts) return own.what;
    const sites_after later(code, own.site);
    const bool is_joined = std::ranges::any_of(waits_in(own.function), [&](std::uint64_t site) {
      return site != own.site && later.contains(site);
    });
    return is_joined ? course::runs : course::starts;
  }

  /// Whether its arguments can make the function return without the trail's call, or one like it.
  /// That is how one of many threads is given the GPU, and how an object starts its one worker.
  bool depends_on_arguments(const trail& own) const {
    const trace& code = code_of(own);
    if (sites_after(code, own.site).contains(own.site)) return false;
    const auto is_like_it = [&](const call& made) {
      return own.what == course::runs
                 ? with_.names.leads_to(made.target, role::upload, 4)
                 : with_.names.leads_to(made.target, trait::starts_thread, deepest_start);
    };
    const auto leaves_it_out = [&](std::uint32_t from) {
      const sites_after later = sites_after::entering(code, from);
      const auto is_end = [&](const event& end) {
        return end.what == event::kind::result && later.contains(end.site);
      };
      return !later.contains(own.site) && std::ranges::any_of(code.events, is_end) &&
             std::ranges::none_of(code.calls, [&](const call& made) {
               return later.contains(made.site) && is_like_it(made);
             });
    };
    return std::ranges::any_of(code.blocks, [&](const block& test) {
      return (test.condition.inputs & parameter_inputs) != 0 &&
             std::ranges::any_of(test.next, leaves_it_out) &&
             sites_after(code, test.begin).contains(own.site);
    });
  }

  void climb(trail own) {
    constexpr int most_levels_kept = 2;
    own.what = course_of_function(own);
    const ways_in& ways = with_.callers.ways_to(own.function);
    thread_answer& answer = answers_[own.question];
    const std::string_view name = host_.name_of(own.function);
    answer.has_c_entry |=
        host_.is_exported(own.function) && !name.starts_with('_') && !name.starts_with("PyInit_");
    answer.is_left_running |= own.what == course::starts && ways.calls.empty();
    if (own.what <= course::starts && happens_once(code_of(own), own.site)) return;
    if (own.what <= course::starts && depends_on_arguments(own))
      own.held = std::max(own.held, protection::some_threads);
    own.levels_kept = own.what > course::starts ? own.levels_kept + 1 : 0;
    if (own.levels_kept > most_levels_kept) return;

    const auto moved = [&](std::uint64_t function, std::uint64_t site, course what) {
      return trail{own.question, function, site, what, own.held, own.device, own.levels_kept};
    };
    for (const auto& [function, made] : ways.calls) {
      const trail outer = moved(function, made->site, own.what);
      own.what == course::keeps_state ? hand_over(outer, own.function) : add(outer);
    }
    if (own.what != course::runs) return;
    for (const auto& [function, site] : builders_.at(own.function))
      hand_over(moved(function, site, course::keeps_state), own.function);
    for (const std::uint64_t taker : ways.takers) {
      for (const std::uint64_t site : sites_taking(with_.functions.trace_of(taker), own.function))
        hand_over(moved(taker, site, course::keeps_task), own.function, own.site);
    }
  }

  /// What is taken at a site belongs to a thread if one of the next few calls starts one.
  void hand_over(trail own, std::uint64_t body, std::uint64_t site_in_body = 0) {
    constexpr int most_calls = 4;
    const std::vector<call>& calls = code_of(own).calls;
    auto made = std::ranges::lower_bound(calls, own.site, {}, &call::site);
    for (int count = 0; count < most_calls && made != calls.end(); ++count, ++made) {
      if (made->set_aside) continue;
      if (with_.names.meaning_of(made->target).does == trait::starts_team) {
        if (site_in_body == 0) break;
        if (is_run_by_many(body, site_in_body)) note_overlap(own, own);
        own.what = course::runs;
      } else if (with_.names.leads_to(made->target, trait::starts_thread, deepest_start)) {
        own.what = course::starts;
      } else {
        continue;
      }
      own.site = made->site;
      own.levels_kept = 0;
      break;
    }
    add(own);
  }

  /// Within the body of an OpenMP region. A test that can skip it may be one for the thread's
  /// number, unless it belongs to a loop whose rounds are shared out.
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
