// `failed-upload` and `dangling-source`: faults that one event proves by itself.
#pragma once

#include "watch/model/finding_log.hpp"

namespace cbank::watch {

/// `target` is null when the call named no variable.
void report_failed_upload(finding_log& log, const events::failed_upload& failed, const actor& who,
                          const copy* target);

void report_dangling_source(finding_log& log, const copy& target, const actor& recorder,
                            const actor& launcher);

}  // namespace cbank::watch
