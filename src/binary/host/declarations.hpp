// Reads the records that cbank's macros leave in a file's data, as `detail::declared` lays them
// out.
#pragma once

#include <map>

#include "binary/host/image.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

using declaration_map = std::map<std::uint64_t, library_declaration>;

/// Whether the pointer at `place` is one of those by which a record names its variable.
bool is_in_declaration(const host_image& host, std::uint64_t place);

/// The record whose pointer to a stand-in is at `place`, if there is one.
std::optional<library_declaration> declaration_at(const host_image& host, std::uint64_t place);

/// All of them, by the address of the stand-in.
declaration_map all_declarations(const host_image& host);

}  // namespace cbank::binary::host
