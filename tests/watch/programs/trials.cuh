// Trials of one CUDA call each: as a write, as a launch, or as what lies between the two.
//
// With the argument `racy`, each write and launch must draw a race. Without it, an event orders the
// two, and a call that went unseen, or was given the wrong stream or bytes, would draw a finding.
#pragma once

#include <string_view>

#include "scenario.cuh"

inline bool racy = false;

inline bool is_racy(int argc, char** argv) {
  return argc > 1 && std::string_view(argv[1]) == "racy";
}

/// `stream` is the one that `write` uses.
inline void try_write(bench& t, const subject& c, cudaStream_t stream,
                      const std::function<void(const subject&)>& write) {
  write(c);
  OK(cudaDeviceSynchronize());
  t.change_values();
  t.launch(c, t.a);
  if (!racy) t.order(t.a, stream);
  write(c);
  OK(cudaDeviceSynchronize());
  if (racy) expect("error", "race", c.name);
}

/// `stream` is the one that `launch` uses.
inline void try_launch(bench& t, const subject& c, cudaStream_t stream,
                       const std::function<void(const subject&)>& launch) {
  t.upload(c, t.b);
  if (!racy) t.order(t.b, stream);
  launch(c);
  OK(cudaDeviceSynchronize());
  if (racy) expect("error", "race", c.name);
}

inline constexpr const char* ordered = nullptr;

/// Launches in `first`, runs `between`, and uploads in `second`.
inline void try_order(bench& t, const subject& c, const char* level, cudaStream_t first,
                      cudaStream_t second, const std::function<void()>& between) {
  t.upload(c, first);
  OK(cudaDeviceSynchronize());
  t.change_values();
  t.launch(c, first);
  between();
  t.upload(c, second);
  OK(cudaDeviceSynchronize());
  if (level != ordered) expect(level, "race", c.name);
}

inline void nothing() {}
