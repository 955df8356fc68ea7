#include "watch/rules/unset_read.hpp"

#include <algorithm>

#include "watch/rules/advice.hpp"

namespace cbank::watch {
namespace {

using report::severity;

constexpr std::string_view unseen_doubt = " Work that cbank cannot follow may have written it.";
constexpr std::string_view guard_doubt =
    " Parameters or constants decide whether the kernel uses these bytes.";

/// One load can span a member and the padding beside it, so less than a word proves nothing.
bool holds_a_word(byte_range gap) { return (gap.begin + 3) / 4 < gap.end / 4; }

}  // namespace

void unset_read_rule::note_write(const copy& target, const actor& who) {
  // A bank's copy is meant to be apart from all others.
  if (target.source.bank) return;
  writes_[{target.name, target.global}].try_emplace(
      target.context,
      name_write{target, who.row(fmt::format("{} to another copy",
                                             who.launched != nullptr ? "write" : "upload"))});
}

void unset_read_rule::on_upload(const access& upload, const copy& target,
                                const variable_write& write) {
  copy_state& state = states_[target.variable];
  // Passing an address is too little proof that the other copies should have been written.
  if (!std::exchange(state.written, true) && !write.possible) note_write(target, upload.who);
  if (target.global) return;
  state.uploaded.assign(write.bytes, true);
  state.last_upload = upload.who;
}

void unset_read_rule::on_use(const access& launch, const kernel_use& use) {
  copy_state& state = states_[use.variable];
  if (use.written != certainty::no && !std::exchange(state.written, true) &&
      use.written == certainty::definite) {
    note_write(*use.target, launch.who);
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
    log_.add({"partial-write", level, target.name, {&who}}, [&](report::finding& out) {
      out.message = fmt::format("{} reads {} of {}, which no upload has covered", who.subject(),
                                describe_bytes(*gap), target.name);
      out.evidence = {state.last_upload.row("last upload"), who.row("launch")};
      out.cause =
          fmt::format("Only a part of its {} bytes was written; the rest is zero.", target.size);
      if (unseen_writes_) out.cause += unseen_doubt;
      if (guarded) out.cause += guard_doubt;
      out.fix = how_to_measure(who, target);
    });
    return;
  }
  state.satisfied.push_back(who.launched);
}

void unset_read_rule::on_unload(const copy& target) {
  const auto node = states_.extract(target.variable);
  if (node.empty() || node.mapped().early_reads.empty()) return;
  const copy_state& state = node.mapped();
  const auto& by_context = writes_[{target.name, target.global}];
  const auto sibling = by_context.find(target.context);
  for (const early_read& read : state.early_reads) {
    if (!state.written && sibling != by_context.end() &&
        sibling->second.target.variable != target.variable && !target.source.bank) {
      report_private(target, read, sibling->second);
    } else if (!target.global && !target.initialised && read.read >= certainty::likely) {
      report_unwritten(target, read, state);
    }
  }
}

void unset_read_rule::report_private(const copy& target, const early_read& read,
                                     const name_write& other) {
  std::string_view doubt;
  if (read.read != certainty::definite) {
    doubt = " The kernel computes the address, so the read is not certain.";
  } else if (other.target.size != target.size) {
    doubt = " The copies differ in size, so they may be unrelated.";
  } else if (target.initialised) {
    doubt = " This copy has an initialiser, which may be all that it needs.";
  } else if (target.global) {
    doubt = " A kernel may have written this copy through a pointer.";
  } else if (read.unseen_writes) {
    doubt = unseen_doubt;
  }
  severity level = doubt.empty() ? severity::error : severity::warning;
  if (read.read == certainty::possible) level = severity::note;
  log_.add(
      {"private-copy", level, target.name, {&read.who}},
      [&](report::finding& out) {
        out.message =
            fmt::format("{} {} a copy of {} that nobody writes", read.who.subject(),
                        read.read == certainty::definite ? "reads" : "may read", target.name);
        out.evidence = {other.row, read.who.row("launch")};
        advice help = how_to_unite(read.who, target, other.target);
        out.cause = help.cause.append(doubt);
        out.fix = std::move(help.fix);
      },
      read.count);
}

void unset_read_rule::report_unwritten(const copy& target, const early_read& read,
                                       const copy_state& state) {
  log_.add(
      {"never-written",
       read.unseen_writes || read.guarded ? severity::note : severity::warning,
       target.name,
       {&read.who}},
      [&](report::finding& out) {
        out.message =
            fmt::format("{} reads {}, which nobody has written", read.who.subject(), target.name);
        out.evidence = {read.who.row("launch")};
        out.cause = "It holds zeros.";
        if (read.unseen_writes) out.cause += unseen_doubt;
        if (read.guarded) out.cause += guard_doubt;
        out.fix =
            fmt::format("{} before the launch, or give it an initialiser",
                        is_python(read.who, target) ? "write it through the module's get_global()"
                                                    : "upload it");
        if (state.written) {
          out.evidence.push_back(state.last_upload.row("later upload"));
        } else if (const auto& all = writes_[{target.name, false}];
                   all.size() > all.count(target.context)) {
          out.cause +=
              " It was written in another context: each device has its own copy, and "
              "cudaDeviceReset discards it.";
          out.fix = "upload it on each device, and again after a reset";
        }
      },
      read.count);
}

}  // namespace cbank::watch
