#include "watch/rules/dangling_pointer.hpp"

#include "watch/rules/facts.hpp"
#include "watch/rules/pointer_maps.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t remembered_frees = 4096;

}  // namespace

void dangling_pointer_rule::on_upload(const access& upload, const copy& target,
                                      const variable_write& write) {
  if (write.pointers.empty() && !states_.contains(target.variable)) return;
  copy_state& state = states_[target.variable];
  forget_pointers_in(state.pointers, write.bytes);
  forget_pointers_in(state.dead, write.bytes);
  for (const auto& [offset, allocation] : write.pointers) {
    state.pointers[offset] = {allocation, upload.who};
    if (freed_.contains(allocation)) state.frees_seen = 0;
  }
}

void dangling_pointer_rule::on_free(id allocation, const actor& who) {
  if (freed_.size() == remembered_frees) freed_.erase(freed_.begin());
  freed_[allocation] = who;
  ++frees_;
}

void dangling_pointer_rule::collect_dead(copy_state& state) {
  if (std::exchange(state.frees_seen, frees_) == frees_) return;
  std::erase_if(state.pointers, [&](const auto& entry) {
    const auto& [offset, stored] = entry;
    const auto freed = freed_.find(stored.allocation);
    if (freed == freed_.end()) return false;
    state.dead.insert_or_assign(offset, dangling{offset, stored.uploader, freed->second});
    return true;
  });
}

void dangling_pointer_rule::on_use(const access& launch, const kernel_use& use) {
  const auto state = states_.find(use.variable);
  if (state == states_.end()) return;
  collect_dead(state->second);
  const dangling* worst = nullptr;
  bool sure = false;
  for (const auto& [offset, dead] : state->second.dead) {
    const byte_range bytes{offset, offset + sizeof(std::uint64_t)};
    if (!may_read(use, bytes)) continue;
    worst = &dead;
    sure = reads_fixed(use, bytes);
    if (sure || use.fixed.empty()) break;
  }
  if (worst == nullptr) return;
  const copy& target = *use.target;
  const report::severity level = sure ? report::severity::warning : report::severity::note;
  log_.add({rule_id::dangling_pointer,
            cause::freed_pointee,
            level,
            target.name,
            {&launch.who, &worst->freer}},
           [&](report::finding& out) {
             out.message =
                 fmt::format("{} points into freed memory at byte {}, which {} {}", target.name,
                             worst->offset, launch.who.subject(), sure ? "reads" : "may read");
             out.evidence = {worst->uploader.row("upload"), worst->freer.row("free"),
                             launch.who.row("launch")};
             out.facts.in_python = is_python(launch.who, target);
           });
}

}  // namespace cbank::watch
