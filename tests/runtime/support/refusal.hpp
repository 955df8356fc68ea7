#pragma once

#include <gtest/gtest.h>

#include <cbank/error.hpp>

#include <functional>
#include <string_view>

/// Whether `call` throws a `cbank::error` of this kind whose message holds `part`.
inline testing::AssertionResult is_refused(const std::function<void()>& call, cbank::errc code,
                                           std::string_view part) {
  try {
    call();
  } catch (const cbank::error& error) {
    const bool says_so = std::string_view(error.what()).find(part) != std::string_view::npos;
    if (error.code() == code && says_so) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_REFUSED(call, code, part) \
  EXPECT_TRUE(is_refused([&] { call; }, cbank::errc::code, part))
