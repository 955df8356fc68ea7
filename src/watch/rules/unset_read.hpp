// `private-copy`, `never-written` and `partial-write`: a kernel reads bytes that nobody has set.
//
// Which of the first two applies is known only when the copy is unloaded: until then, it or a
// same-named copy may still be written.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "watch/model/finding_log.hpp"
#include "watch/rules/rule.hpp"

namespace cbank::watch {

class unset_read_rule final : public rule {
 public:
  explicit unset_read_rule(finding_log& log) : log_(log) {}

  void on_upload(const access& upload, const copy& target, const variable_write& write) override;
  void on_use(const access& launch, const kernel_use& use) override;
  void on_unload(const copy& target) override;

  /// A failed upload still shows which copy the program meant to write. Under -rdc, the linker
  /// allocates no space for a private copy that no kernel uses, and by experiment an upload to it
  /// fails.
  void on_failed_upload(const copy& target, const actor& who) { note_write(target, who); }

  /// From now on, a copy may have been written without an event to show it.
  void expect_unseen_writes() { unseen_writes_ = true; }

 private:
  /// Launches of one kernel while the copy was unwritten.
  struct early_read {
    actor who;
    certainty read;
    std::uint64_t count;
    bool unseen_writes;  ///< As of the first launch.
    bool guarded;
  };
  struct copy_state {
    byte_map<bool> uploaded = {};
    actor last_upload = {};
    bool written = false;
    bool is_kernel_argument = false;       ///< A kernel has been given its address.
    std::optional<actor> own_writer = {};  ///< The first kernel to write it, unless the host does.
    std::vector<early_read> early_reads = {};
    std::vector<const kernel*> satisfied = {};  ///< Kernels whose fixed reads are all uploaded.
  };
  /// The first write to any copy of a name. It outlives that copy's module.
  struct name_write {
    copy target;
    std::vector<std::string> row;
    caller by;
    const site* called_at = nullptr;
  };
  struct verdict {
    rule_id rule;
    report::severity level;
    const char* message;  ///< With braces for the kernel and the variable.
    std::optional<caveat> doubt = {};
  };
  using name_key = std::pair<std::string, bool>;  ///< The name, and whether it is `__device__`.

  void note_write(const copy& target, const actor& who);
  void check_fixed_reads(const actor& who, const kernel_use& use, copy_state& state);
  void note_host_write(const copy& target, const actor& who, bool is_argument, copy_state& state);
  void report_copies(const copy& target, const early_read& read, const name_write& other,
                     const verdict& judged);
  void report_private(const copy& target, const early_read& read, const name_write& other);
  void report_split_state(const copy& target, const actor& writer);
  void report_initial(const copy& target, const early_read& read, const name_write& other);
  void report_unwritten(const copy& target, const early_read& read, const copy_state& state,
                        bool is_written_elsewhere);

  finding_log& log_;
  std::unordered_map<id, copy_state> states_;
  std::map<name_key, std::map<id, name_write>> writes_;  ///< By name, then by context.
  /// By name and context, the host's first write to a `__device__` copy that no kernel uses.
  std::map<std::pair<std::string, id>, name_write> idle_writes_;
  bool unseen_writes_ = false;
};

}  // namespace cbank::watch
