// Lists a record's fields once, for the channel and for trace files.
#pragma once

#include <cereal/cereal.hpp>

#define CBANK_FIELDS(...)            \
  template <class Archive>           \
  void serialize(Archive& archive) { \
    archive(__VA_ARGS__);            \
  }

#define CBANK_EVENT(name, ...)             \
  static constexpr const char* tag = name; \
  CBANK_FIELDS(__VA_ARGS__)
