#pragma once

#include <cstddef>

/// What each plugin exports as `part`. A call that can fail returns its message, or "".
struct part_api {
  const char* (*set_host)(int value);
  const char* (*set_device)(int value);
  const char* (*set_stranded)();
  /// Sets and reads a host value whose name no plugin of another runtime has.
  int (*own_round_trip)(int value);
  int (*host_value)();
  /// The sum over the plugin's two .cu files.
  int (*device_sum)();
  int (*copies)();
  bool (*has_gpu)();
  void (*set_by_inline_function)(int value);
  void (*fill_table)(std::size_t bytes);
  std::size_t (*free_memory)();
};
