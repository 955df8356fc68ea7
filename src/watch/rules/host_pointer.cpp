#include "watch/rules/host_pointer.hpp"

#include "watch/rules/facts.hpp"
#include "watch/rules/pointer_maps.hpp"

namespace cbank::watch {

void host_pointer_rule::on_upload(const access& upload, const copy& target,
                                  const variable_write& write) {
  if (write.host_pointers.empty() && !states_.contains(target.variable)) return;
  auto& pointers = states_[target.variable].pointers;
  forget_pointers_in(pointers, write.bytes);
  for (const std::uint64_t offset : write.host_pointers) {
    pointers[offset] = {upload.who,
                        std::ranges::find(write.vtables, offset) != write.vtables.end()};
  }
}

void host_pointer_rule::on_use(const access& launch, const kernel_use& use) {
  const auto state = states_.find(use.variable);
  if (state == states_.end() || state->second.pointers.empty()) return;
  for (const auto& [offset, uploader] : state->second.pointers) {
    if (!reads_fixed(use, {offset, offset + sizeof(std::uint64_t)})) continue;
    report(*use.target, {offset, uploader, launch.who}, report::severity::warning, "reads");
    return;
  }
  const auto& [offset, uploader] = *state->second.pointers.begin();
  if (use.indexed) state->second.indexed = {offset, uploader, launch.who};
}

void host_pointer_rule::on_unload(const copy& target) {
  const auto node = states_.extract(target.variable);
  if (node.empty()) return;
  const auto& [pointers, indexed] = node.mapped();
  if (indexed && faulted_.contains(target.context)) {
    report(target, *indexed, report::severity::warning, "may have read before the device faulted");
  } else if (indexed) {
    report(target, *indexed, report::severity::note, "may read, unless it is padding");
  } else if (!pointers.empty()) {
    report(target, {pointers.begin()->first, pointers.begin()->second}, report::severity::note,
           "was seen to read");
  }
}

void host_pointer_rule::report(const copy& target, const sighting& seen, report::severity level,
                               std::string_view use) {
  log_.add({rule_id::host_pointer,
            seen.upload.vtable ? cause::virtual_functions : cause::host_pointer,
            level,
            target.name,
            {&seen.upload.who}},
           [&](report::finding& out) {
             out.message =
                 fmt::format("{} holds a host address at byte {}, which {} {}", target.name,
                             seen.offset, seen.reader ? seen.reader->subject() : "no kernel", use);
             out.evidence = {seen.upload.who.row("upload")};
             if (seen.reader) out.evidence.push_back(seen.reader->row("launch"));
             out.facts.in_python = is_python(seen.upload.who, target);
           });
}

}  // namespace cbank::watch
