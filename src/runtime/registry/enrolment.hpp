#pragma once

// The registry's entry for one declaration in one file.

#include <cbank/detail/abi.hpp>

#include <cstdint>

/// One file's declaration, while that file is loaded.
struct cbank_enrolment {
  bool is_unread() const noexcept { return (details.flags & cbank_is_unread) != 0; }

  cbank_declaration declared;
  cbank_details details{};             ///< All zero from the headers of release 0.1.
  cbank_enrolment* earlier = nullptr;  ///< The one before it in its file.
  cbank_record* constant = nullptr;    ///< Null while it is queued.
  std::uint64_t serial = 0;  ///< Equal for declarations that share a shadow; never reused.
};
