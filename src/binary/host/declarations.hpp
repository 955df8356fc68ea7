// Reads the declarations that cbank's macros leave in a file's data.
#pragma once

#include <map>
#include <vector>

#include "binary/host/image.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

using declaration_map = std::map<std::uint64_t, library_declaration>;

/// Whether the pointer at `place` is one of those by which a declaration names its variable.
bool is_in_declaration(const host_image& host, std::uint64_t place);

/// The declaration whose pointer to a stand-in is at `place`, if there is one.
std::optional<library_declaration> declaration_at(const host_image& host, std::uint64_t place);

struct placed_declaration {
  std::uint64_t stand_in;
  library_declaration declared;
  byte_view flags;  ///< In the file.
};

std::vector<placed_declaration> find_declarations(const host_image& host);

/// All of them, by the address of the stand-in.
declaration_map all_declarations(const host_image& host);

/// The patterns of all CBANK_ISOLATE lines. They point into the file.
std::vector<std::string_view> isolated_patterns(const host_image& host);

}  // namespace cbank::binary::host
