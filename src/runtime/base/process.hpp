#pragma once

namespace cbank::runtime {

/// Throws before `main` starts and after it ends, where CUDA calls are undefined.
void require_inside_main();

bool is_exiting() noexcept;

/// Call once CUDA is loaded, so that cbank sees the exit before CUDA shuts down, on any thread.
void watch_for_exit();

}  // namespace cbank::runtime
