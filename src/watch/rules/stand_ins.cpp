#include "watch/rules/stand_ins.hpp"

#include "report/text.hpp"
#include "watch/rules/bad_upload.hpp"

namespace cbank::watch {
namespace {

using report::severity;

/// Past this many, a failed upload is reported at once, and without its name.
constexpr std::size_t most_waiting = 1024;

}  // namespace

void stand_in_rule::on_stand_in(const events::stand_in& seen, const actor& who,
                                const copy& target) {
  if (seen.place.read_only && target.unread) folded_.try_emplace(target.variable, who);
  // A sanitizer can pad the symbol, so its size counts only when an upload has the same.
  if (seen.place.size == target.size || seen.length != seen.place.size) return;
  log_.add({rule_id::layout_mismatch, cause::two_layouts, severity::error, target.name, {&who}},
           [&](report::finding& out) {
             out.message = fmt::format("{} has {} on the host and {} on the device", target.name,
                                       report::counted(seen.place.size, "byte"),
                                       report::grouped(target.size));
             out.evidence = {who.row("upload")};
           });
}

void stand_in_rule::on_upload(const access& /*upload*/, const copy& target,
                              const variable_write& write) {
  // A kernel that is given the address reads what was uploaded.
  if (write.possible) folded_.erase(target.variable);
}

void stand_in_rule::on_unload(const copy& target) {
  if (!target.global) constants_.emplace(target.name, target.size);
  const auto node = folded_.extract(target.variable);
  if (node.empty()) return;
  log_.add(
      {rule_id::lost_upload, cause::folded_const, severity::warning, target.name, {&node.mapped()}},
      [&](report::finding& out) {
        out.message =
            fmt::format("{} is uploaded, but it is const and no kernel reads it", target.name);
        out.evidence = {node.mapped().row("upload")};
      });
}

void stand_in_rule::on_access(const events::host_access& seen, const actor& who,
                              const copy* target) {
  suspect misused{seen, who, std::string(who.subject())};
  misused.who.launched = nullptr;
  // The first frame of a `<<<>>>` launch is the kernel's stub.
  misused.place = who.called_by();
  if (target != nullptr) {
    report_access(misused, target->name);
  } else if (!seen.place.symbol.empty()) {
    suspects_.push_back(std::move(misused));
  }
}

void stand_in_rule::on_unknown_symbol(const events::failed_upload& failed, const actor& who) {
  if (failed.place.symbol.empty() || failed.place.inside ||
      unknown_symbols_.size() == most_waiting) {
    report_failed_upload(log_, failed, who, {});
  } else {
    unknown_symbols_.push_back({failed, who});
  }
}

bool stand_in_rule::names_constant(const host_place& place) const {
  return constants_.contains({place.symbol, place.size});
}

void stand_in_rule::finish() {
  for (const suspect& misused : suspects_) {
    if (names_constant(misused.seen.place)) report_access(misused, misused.seen.place.symbol);
  }
  for (const auto& [failed, who] : unknown_symbols_) {
    report_failed_upload(log_, failed, who, {.known_later = names_constant(failed.place)});
  }
}

void stand_in_rule::report_access(const suspect& misused, const std::string& name) {
  const site called_at{misused.place};
  actor who = misused.who;
  who.called_at = &called_at;
  const misuse how = misused.seen.how;
  const cause why = how == misuse::argument  ? cause::stand_in_as_argument
                    : how == misuse::copy_to ? cause::stand_in_written
                                             : cause::stand_in_read;
  log_.add({rule_id::host_access, why, severity::warning, name, {&who}}, [&](report::finding& out) {
    if (how == misuse::argument) {
      out.message = fmt::format("{} is passed to {} by its host address", name, misused.kernel);
    } else {
      const bool to = how == misuse::copy_to;
      out.message = fmt::format("{} is copied {} by its host address", name, to ? "to" : "from");
    }
    out.evidence = {who.row(how == misuse::argument ? "launch" : "copy")};
  });
}

}  // namespace cbank::watch
