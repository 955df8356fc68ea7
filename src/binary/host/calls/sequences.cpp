// Each upload is followed up the call graph, a level at a time. It first looks for a function in
// which a launch of a reader can follow it, and then for an exported function. On the way it is
// dropped if static state can skip it. If its bytes turn out to be fixed, it counts only beside
// another upload of other fixed bytes.
#include "binary/host/calls/sequences.hpp"

#include <algorithm>

#include "binary/host/calls/caches.hpp"
#include "binary/host/calls/chains.hpp"
#include "binary/host/calls/handovers.hpp"
#include "binary/host/calls/protection.hpp"
#include "binary/host/calls/streams.hpp"
#include "binary/host/calls/threads.hpp"

namespace cbank::binary::host {
namespace {

struct lead {
  const upload_site* upload = nullptr;
  std::uint64_t function = 0;
  std::uint64_t site = 0;
  upload_source source = {};
  std::uint64_t stub = 0;  ///< 0 until a launch is found.
  std::uint64_t meeting = 0;
  protection held = protection::none;
  meeting_point met = {};
};

using chain_map = std::map<std::uint64_t, upload_chain>;

class searcher {
 public:
  searcher(variable_map& variables, chain_map& chains, tracer& functions, callees& names,
           caller_index& callers, launcher_index& launchers)
      : variables_(variables),
        chains_(chains),
        functions_(functions),
        names_(names),
        callers_(callers),
        launchers_(launchers) {}

  void run(std::vector<lead> leads) {
    while (!leads.empty()) {
      std::erase_if(leads, [this](lead& lead) { return !advance(lead); });
      std::set<std::uint64_t> wanted;
      for (const lead& lead : leads) wanted.insert(lead.function);
      callers_.search_for(wanted);
      std::vector<lead> outer;
      for (const lead& lead : leads) climb(lead, outer);
      leads = std::move(outer);
    }
    publish();
  }

 private:
  /// Looks at a lead's own function, and returns whether its callers are needed.
  bool advance(lead& lead) {
    const trace& code = functions_.trace_of(lead.function);
    const host_image& host = functions_.image();
    if (!chains_.at(lead.upload->stand_in).has(lead.function)) {
      if (lead.stub != 0) found_.push_back(lead);
      return false;
    }
    if (happens_once(code, lead.site) ||
        std::ranges::binary_search(host.layout().constructors, lead.function)) {
      return false;
    }
    std::uint64_t last = lead.site;
    if (lead.stub == 0) {
      const upload_flow* const flow = chains_.at(lead.upload->stand_in).flow_in(lead.function);
      if (flow == nullptr) return false;
      const call* const launch = find_launch(lead, code, *flow);
      if (launch == nullptr) return flow->at_return() != upload_state::cached;
      last = launch->site;
    }
    lead.held = std::max(lead.held, held_across(code, lead.site, last, names_));
    if (lead.held == protection::lease_or_bank) return false;
    if (lead.met.function == 0)
      lead.met = {lead.function, lead.site, lead.source.offset, lead.held};
    if (!host.is_exported(lead.function)) return true;
    lead.meeting = lead.function;
    found_.push_back(lead);
    return false;
  }

  void climb(const lead& inner, std::vector<lead>& into) {
    const std::vector<caller>& all = callers_.ways_to(inner.function).calls;
    // It is called through a pointer, as a virtual function or a binding to Python is.
    if (all.empty() && inner.stub != 0) found_.push_back(inner);
    for (const auto& [function, made] : all) {
      lead outer = inner;
      outer.function = function;
      outer.site = made->site;
      outer.source = inner.source.seen_from(*made, functions_.trace_of(function));
      const std::uint64_t fixed = outer.source.inputs == 0 ? outer.source.literals : 0;
      if (seen_
              .emplace(inner.upload, made->site, inner.meeting, outer.source.inputs, fixed,
                       inner.held)
              .second) {
        into.push_back(outer);
      }
    }
  }

  const call* find_launch(lead& lead, const trace& code, const upload_flow& flow) {
    const std::vector<std::uint64_t>& readers = variables_.at(lead.upload->stand_in).readers;
    const sites_after later(code, lead.site);
    auto best = readers.end();
    const call* launch = nullptr;
    for (const bool is_guess : {false, true}) {
      for (const call& made : code.calls) {
        if (!later.contains(made.site) || flow.before(made) == upload_state::cached) continue;
        const outcome_set launched =
            is_guess ? launchers_.perhaps_reached_by(made) : launchers_.reached_by(made);
        const auto reader = std::find_if(
            readers.begin(), best, [&](std::uint64_t stub) { return launched.contains(stub); });
        if (reader == best) continue;
        best = reader;
        launch = &made;
      }
      if (launch == nullptr) continue;
      lead.stub = *best;
      lead.meeting = lead.function;
      break;
    }
    return launch;
  }

  void publish() {
    std::map<std::uint64_t, std::set<std::uint64_t>> values;
    for (const lead& lead : found_)
      values[lead.upload->stand_in].insert(lead.source.inputs == 0 ? lead.source.literals | 1U : 0);
    for (const lead& lead : found_) {
      variable_in_calls& variable = variables_.at(lead.upload->stand_in);
      if (lead.source.inputs == 0 && !variable.is_state &&
          values[lead.upload->stand_in].size() == 1)
        continue;
      const protection apart =
          lead.source.offset.inputs != 0 ? protection::own_part : protection::none;
      variable.sequences.push_back({.upload = lead.upload->site,
                                    .stub = lead.stub,
                                    .entry = lead.meeting,
                                    .held = std::max(lead.held, apart),
                                    .met = lead.met});
    }
  }

  variable_map& variables_;
  chain_map& chains_;
  tracer& functions_;
  callees& names_;
  caller_index& callers_;
  launcher_index& launchers_;
  std::set<std::tuple<const upload_site*, std::uint64_t, std::uint64_t, input_set, std::uint64_t,
                      protection>>
      seen_;
  std::vector<lead> found_;
};

void complete(chain_map& chains, caller_index& callers) {
  for (;;) {
    std::set<std::uint64_t> wanted;
    for (const auto& [stand_in, chain] : chains)
      wanted.insert(chain.frontier().begin(), chain.frontier().end());
    if (wanted.empty()) return;
    callers.search_for(wanted);
    for (auto& [stand_in, chain] : chains) chain.climb(callers);
  }
}

/// Finds which sequences the file's own threads can overlap, where no other threads can.
void follow_threads(variable_map& variables, audience called_by, const call_tools& with) {
  std::vector<sequence*> all;
  std::vector<thread_question> questions;
  for (auto& [stand_in, variable] : variables) {
    for (sequence& found : variable.sequences) {
      all.push_back(&found);
      questions.push_back({stand_in, found.met});
    }
  }
  const std::vector<thread_answer> answers = find_overlaps_on_threads(questions, with);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const thread_answer& answer = answers[i];
    if (called_by == audience::itself) {
      all[i]->can_overlap = answer.overlap.has_value();
      all[i]->held = answer.overlap.value_or(all[i]->held);
    } else if (!answer.overlap && !answer.is_left_running && !answer.has_c_entry) {
      all[i]->held = std::max(all[i]->held, protection::interpreter_lock);
    }
  }
}

}  // namespace

void find_sequences(std::span<const symbol_use> uses, variable_map& variables, tracer& plain,
                    callees& names, audience called_by, const read_notice& notice) {
  tracer functions(plain.image(), knowledge_of(uses, plain, names));
  for (const auto& [stand_in, variable] : variables) functions.add_stand_in(stand_in);
  caller_index callers(functions, notice);
  variable_writes writes = find_writes(uses, functions, names, callers);
  for (const auto& [stand_in, reach] : writes.addresses) variables[stand_in].address_goes = reach;
  // Callers that each set a part of a `__device__` variable may well be sharing it rightly.
  for (const upload_site& upload : writes.uploads) {
    variable_in_calls& variable = variables[upload.stand_in];
    const value& size = upload.source.size;
    if (variable.device_bytes > (size.is(form::number) ? size.number : 0)) variable.readers.clear();
  }
  std::erase_if(writes.uploads,
                [&](auto upload) { return variables[upload.stand_in].readers.empty(); });
  std::erase_if(writes.read_backs,
                [&](auto read) { return variables[read.stand_in].readers.empty(); });
  if (writes.uploads.empty()) return;

  std::set<std::uint64_t> stubs;
  for (const upload_site& upload : writes.uploads)
    stubs.insert(variables[upload.stand_in].readers.begin(),
                 variables[upload.stand_in].readers.end());
  launcher_index launchers(stubs, writes.read_backs, functions, names, callers);
  effort_map spent;
  chain_map chains;
  std::vector<lead> leads;
  for (const upload_site& upload : writes.uploads) {
    const std::vector<std::uint64_t>& readers = variables[upload.stand_in].readers;
    outcome_set uses_of_it(readers.begin(), readers.end());
    uses_of_it.insert(upload.stand_in);
    chains.try_emplace(upload.stand_in, std::move(uses_of_it), functions, names, launchers, spent)
        .first->second.add(upload);
    leads.push_back({&upload, upload.function, upload.site, upload.source});
  }
  complete(chains, callers);
  searcher(variables, chains, functions, names, callers, launchers).run(std::move(leads));
  const call_tools with{functions, names, callers};
  if (called_by == audience::itself || called_by == audience::python)
    follow_threads(variables, called_by, with);
  std::map<std::uint64_t, std::vector<upload_site>> uploads;
  for (const upload_site& upload : writes.uploads) uploads[upload.stand_in].push_back(upload);
  for (auto& [stand_in, chain] : chains) {
    variable_in_calls& variable = variables[stand_in];
    variable.has_cached_upload = chain.has_cached_upload();
    const uploaded_variable uploaded{uploads[stand_in], variable.readers, chain};
    if (called_by == audience::itself) {
      mark_overlaps_on_streams(uploaded.uploads, variable.sequences, with);
    } else if (variable.device_bytes == 0) {
      variable.handovers = find_handovers(uploaded, launchers, with);
      // Separate setters are not reported then: they are part of a per-call sequence that is
      // reported already, or this object may be linked into a program with a single caller.
      if (!variable.sequences.empty() || called_by == audience::unknown) {
        std::erase_if(variable.handovers, [](const sequence& found) {
          return found.kind == sharing::setter_and_launcher;
        });
      }
    }
    if (variable.has_cached_upload)
      std::ranges::copy(find_caches(uploaded, with), std::back_inserter(variable.handovers));
    // A setter of a `__device__` variable may be meant for a kernel that is running.
    const auto is_lone_setter = [&](const upload_site& upload) {
      return variable.device_bytes != 0 &&
             std::ranges::count(variable.sequences, upload.site, &sequence::upload) == 0;
    };
    if (!variable.sequences.empty() && std::ranges::none_of(uploaded.uploads, is_lone_setter))
      variable.after_upload = chain.reach(callers);
  }
}

}  // namespace cbank::binary::host
