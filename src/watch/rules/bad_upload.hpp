// `failed-upload`, `dangling-source` and `bank-overflow`: faults that one event proves by itself.
#pragma once

#include "watch/model/finding_log.hpp"

namespace cbank::watch {

/// What a failed call was meant for.
struct upload_target {
  const copy* named = nullptr;  ///< Null when the call named no variable that CUDA knew.
  const copy* next = nullptr;   ///< The one that it ran into.
  bool known_later = false;     ///< Its symbol has the name of a constant that was loaded later.
};

void report_failed_upload(finding_log& log, const events::failed_upload& failed, const actor& who,
                          const upload_target& target);

void report_dangling_source(finding_log& log, const copy& target, const actor& recorder,
                            const actor& launcher);

void report_full_bank(finding_log& log, const events::full_bank& full, const actor& who);

}  // namespace cbank::watch
