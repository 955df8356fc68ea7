#include "watch/rules/unset_read.hpp"

#include <algorithm>

#include "watch/rules/facts.hpp"

namespace cbank::watch {
namespace {

using report::severity;

/// One load can span a member and the padding beside it, so less than a word proves nothing.
bool holds_a_word(byte_range gap) { return (gap.begin + 3) / 4 < gap.end / 4; }

std::set<caveat> caveats_for(bool unseen_writes, bool guarded) {
  std::set<caveat> all;
  if (unseen_writes) all.insert(caveat::unseen_writes);
  if (guarded) all.insert(caveat::guarded_by_parameters);
  return all;
}

/// Whether both stacks go through one function other than `main`. Such a function probably uploads
/// only on its first call, and so skipped the upload before this launch.
bool share_a_caller(const site* upload, const site* launch) {
  if (upload == nullptr || launch == nullptr) return false;
  return std::ranges::any_of(*upload, [&](const caller& frame) {
    const bool runs_once = frame.function.empty() || frame.function == "main";
    return !runs_once && std::ranges::count(*launch, frame.function, &caller::function) > 0;
  });
}

}  // namespace

void unset_read_rule::note_write(const copy& target, const actor& who) {
  // A bank's copy is meant to be apart from all others.
  if (target.source.bank) return;
  writes_[{target.name, target.global}].try_emplace(
      target.context, name_write{target,
                                 who.row(fmt::format("{} to another copy",
                                                     who.launched != nullptr ? "write" : "upload")),
                                 who.called_by(), who.called_at});
}

void unset_read_rule::note_host_write(const copy& target, const actor& who, bool is_argument,
                                      copy_state& state) {
  state.own_writer.reset();
  if (!target.unread || target.source.bank) return;
  const std::pair key(target.name, target.context);
  // A kernel that is given its address does use it.
  if (is_argument) {
    state.is_kernel_argument = true;
    idle_writes_.erase(key);
  } else if (!state.is_kernel_argument && !idle_writes_.contains(key)) {
    idle_writes_.emplace(key,
                         name_write{target, who.row("upload to another copy"), who.called_by()});
  }
}

void unset_read_rule::on_upload(const access& upload, const copy& target,
                                const variable_write& write) {
  copy_state& state = states_[target.variable];
  // Passing an address is too little proof that the other copies should have been written.
  if (!std::exchange(state.written, true) && !write.possible) note_write(target, upload.who);
  if (target.global) return note_host_write(target, upload.who, write.possible, state);
  state.uploaded.assign(write.bytes, true);
  state.last_upload = upload.who;
}

void unset_read_rule::on_use(const access& launch, const kernel_use& use) {
  copy_state& state = states_[use.variable];
  if (use.written != certainty::no && !std::exchange(state.written, true) &&
      use.written == certainty::definite) {
    note_write(*use.target, launch.who);
    state.own_writer = launch.who;
  }
  if (state.written) {
    if (!use.target->global && !use.target->initialised) check_fixed_reads(launch.who, use, state);
  } else if (use.read != certainty::no) {
    const auto seen = std::ranges::find(state.early_reads, launch.who.launched,
                                        [](const early_read& read) { return read.who.launched; });
    if (seen == state.early_reads.end()) {
      state.early_reads.push_back({launch.who, use.read, 1, unseen_writes_, use.all_guarded});
    } else {
      ++seen->count;
    }
  }
}

void unset_read_rule::check_fixed_reads(const actor& who, const kernel_use& use,
                                        copy_state& state) {
  if (std::ranges::find(state.satisfied, who.launched) != state.satisfied.end()) return;
  std::optional<byte_range> gap;
  bool guarded = false;
  // A gap that is surely read outweighs an earlier one behind a guard.
  for (const byte_range bytes : use.fixed) {
    const auto is_unset = [&](byte_range part) { return part == bytes || holds_a_word(part); };
    const auto sure = state.uploaded.find_gap(
        bytes, [&](byte_range part) { return is_unset(part) && !is_guarded(use, part); });
    if (!gap || sure) gap = sure ? sure : state.uploaded.find_gap(bytes, is_unset);
    guarded = !sure;
    if (sure) break;
  }
  if (gap) {
    const copy& target = *use.target;
    const severity level = unseen_writes_ || guarded ? severity::note : severity::warning;
    log_.add({rule_id::partial_write, cause::short_upload, level, target.name, {&who}},
             [&](report::finding& out) {
               out.message = fmt::format("{} reads {} of {}, which no upload has covered",
                                         who.subject(), describe_bytes(*gap), target.name);
               out.evidence = {state.last_upload.row("last upload"), who.row("launch")};
               out.facts.caveats = caveats_for(unseen_writes_, guarded);
               out.facts.in_python = is_python(who, target);
               out.facts.size = target.size;
             });
    return;
  }
  state.satisfied.push_back(who.launched);
}

void unset_read_rule::on_unload(const copy& target) {
  const auto node = states_.extract(target.variable);
  if (node.empty()) return;
  const copy_state& state = node.mapped();
  if (state.own_writer) report_split_state(target, *state.own_writer);
  if (state.early_reads.empty()) return;
  const auto& by_context = writes_[{target.name, target.global}];
  const auto sibling = by_context.find(target.context);
  const auto elsewhere = std::ranges::find_if(
      by_context, [&](const auto& other) { return other.first != target.context; });
  const bool is_left_out = !state.written && elsewhere != by_context.end();
  for (const early_read& read : state.early_reads) {
    if (!state.written && sibling != by_context.end() &&
        sibling->second.target.variable != target.variable && !target.source.bank) {
      report_private(target, read, sibling->second);
    } else if (target.global || read.read < certainty::likely) {
      continue;
    } else if (!target.initialised) {
      report_unwritten(target, read, state, is_left_out);
    } else if (is_left_out && !target.source.bank) {
      report_initial(target, read, elsewhere->second);
    }
  }
}

void unset_read_rule::report_copies(const copy& target, const early_read& read,
                                    const name_write& other, const verdict& judged) {
  log_.add(
      {judged.rule, why_apart(target, other.target), judged.level, target.name, {&read.who}},
      [&](report::finding& out) {
        out.message = fmt::format(fmt::runtime(judged.message), read.who.subject(), target.name);
        out.evidence = {other.row, read.who.row("launch")};
        if (judged.doubt) out.facts.caveats = {*judged.doubt};
        out.facts.in_python = is_python(read.who, target);
        place_in_modules(out, target, other.target, other.by);
        log_.ask_about(target);
        log_.ask_about(other.target);
      },
      read.count);
}

void unset_read_rule::report_private(const copy& target, const early_read& read,
                                     const name_write& other) {
  verdict judged{rule_id::private_copy, severity::warning,
                 "{} reads a copy of {} that nobody writes"};
  if (read.read != certainty::definite) {
    judged.message = "{} may read a copy of {} that nobody writes";
    judged.doubt = caveat::computed_address;
    if (read.read == certainty::possible) judged.level = severity::note;
  } else if (other.target.size != target.size) {
    judged.doubt = caveat::sizes_differ;
  } else if (target.initialised) {
    judged.doubt = caveat::has_initialiser;
  } else if (target.global) {
    judged.doubt = caveat::written_by_pointer;
  } else if (read.unseen_writes) {
    judged.doubt = caveat::unseen_writes;
  } else {
    judged.level = severity::error;
  }
  report_copies(target, read, other, judged);
}

void unset_read_rule::report_split_state(const copy& target, const actor& writer) {
  const auto idle = idle_writes_.find({target.name, target.context});
  if (idle == idle_writes_.end() || idle->second.target.size != target.size) return;
  report_copies(target, {writer, certainty::definite, 1, false, false}, idle->second,
                {rule_id::private_copy, severity::warning,
                 "{} writes a copy of {} that the host does not set"});
}

// It is correct to override a default on one device only. So this is a warning only if the function
// that launches also made the upload.
void unset_read_rule::report_initial(const copy& target, const early_read& read,
                                     const name_write& other) {
  if (other.target.source.image != target.source.image) return;
  const bool was_skipped = share_a_caller(other.called_at, read.who.called_at) && !read.guarded;
  report_copies(target, read, other,
                {rule_id::stale_value, was_skipped ? severity::warning : severity::note,
                 "{} reads the initial value of {}, which was uploaded only in another context"});
}

void unset_read_rule::report_unwritten(const copy& target, const early_read& read,
                                       const copy_state& state, bool is_written_elsewhere) {
  log_.add(
      {rule_id::never_written,
       is_written_elsewhere ? cause::context_copies : cause::no_upload,
       read.unseen_writes || read.guarded ? severity::note : severity::warning,
       target.name,
       {&read.who}},
      [&](report::finding& out) {
        out.message =
            fmt::format("{} reads {}, which nobody has written", read.who.subject(), target.name);
        out.evidence = {read.who.row("launch")};
        if (state.written) out.evidence.push_back(state.last_upload.row("later upload"));
        out.facts.caveats = caveats_for(read.unseen_writes, read.guarded);
        out.facts.in_python = is_python(read.who, target);
        log_.ask_about(target);
      },
      read.count);
}

}  // namespace cbank::watch
