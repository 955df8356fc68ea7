#include "watch/rules/host_pointer.hpp"

namespace cbank::watch {

void host_pointer_rule::on_upload(const access& upload, const copy& target,
                                  const variable_write& write) {
  if (write.host_pointers.empty() && !states_.contains(target.variable)) return;
  auto& pointers = states_[target.variable].pointers;
  pointers.erase(pointers.lower_bound(write.bytes.begin), pointers.lower_bound(write.bytes.end));
  for (const std::uint64_t offset : write.host_pointers) pointers[offset] = upload.who;
}

void host_pointer_rule::on_use(const access& launch, const kernel_use& use) {
  const auto state = states_.find(use.variable);
  if (state == states_.end()) return;
  for (const auto& [offset, uploader] : state->second.pointers) {
    if (!reads(use, {offset, offset + sizeof(std::uint64_t)})) continue;
    report(*use.target, offset, uploader, &launch.who);
    state->second.reported = true;
    return;
  }
}

void host_pointer_rule::on_unload(const copy& target) {
  const auto node = states_.extract(target.variable);
  if (node.empty() || node.mapped().reported || node.mapped().pointers.empty()) return;
  const auto& [offset, uploader] = *node.mapped().pointers.begin();
  report(target, offset, uploader, nullptr);
}

void host_pointer_rule::report(const copy& target, std::uint64_t offset, const actor& uploader,
                               const actor* reader) {
  const auto level = reader != nullptr ? report::severity::warning : report::severity::note;
  log_.add({"host-pointer", level, target.name, {&uploader}}, [&](report::finding& out) {
    out.message =
        fmt::format("{} holds a host address at byte {}, {}", target.name, offset,
                    reader != nullptr ? fmt::format("where {} reads it", reader->subject())
                                      : "though no kernel was seen to read it");
    out.evidence = {uploader.row("upload")};
    if (reader != nullptr) out.evidence.push_back(reader->row("launch"));
    out.cause =
        "An upload copies a pointer, not what it points to, and this device cannot reach "
        "pageable host memory.";
    out.fix = "copy the pointee to the device and store that address, or use cbank::deep_copy";
  });
}

}  // namespace cbank::watch
