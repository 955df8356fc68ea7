#pragma once

// Decides which variables follow their threads: from the binary's plan, and from the patterns.

#include "runtime/fronts/driver/sources.hpp"

namespace cbank::runtime::layer {

/// Hold the source's lock. With a plan, this decides for all its variables at once.
void decide(seen_variable& uploaded);

/// Hold the source's lock.
void give_up_on(source& home, const std::string& cause);

/// Whether a bank may make this variable its own. Call `decide` first.
bool suits_a_bank(const seen_variable& uploaded);

/// The path of the source's binary, or a few words.
std::string label_of(const source& home);

/// Tells the user what a variable gets, at its first upload.
void tell_of_treatment(const seen_variable& uploaded);
/// Tells the option that would give each thread its own.
void tell_of_contention(const seen_variable& contended);

}  // namespace cbank::runtime::layer
