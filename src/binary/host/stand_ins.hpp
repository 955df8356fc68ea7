// Says what becomes of each stand-in's address. The runtime API names a variable only by that
// address, so if nothing but the registration holds it, the host cannot write that copy.
#pragma once

#include "binary/host/handling.hpp"
#include "binary/host/line_finder.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

struct stand_in {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool constant = false;
  bool managed = false;
  bool has_namesake = false;  ///< Another variable of this file has its name.
};

/// Live code uploads a variable by its symbol, reads it back, or asks for its address.
struct symbol_use {
  std::uint64_t stand_in = 0;
  std::uint64_t function = 0;
  std::uint64_t site = 0;
  effect what = effect::upload;
  upload_source source = {};
};

class stand_in_survey {
 public:
  struct tools {
    tracer& functions;
    callees& names;
    liveness& live;
    const line_finder& lines;
    const read_notice& notice;
  };

  stand_in_survey(std::span<const stand_in> all, tools with);

  const stand_in_facts& facts_of(std::uint64_t address) const { return entries_.at(address).facts; }
  const std::vector<symbol_use>& uses() const { return uses_; }
  host_site site_at(std::uint64_t address) const;

 private:
  struct entry {
    stand_in variable = {};
    stand_in_facts facts = {};
    std::vector<std::uint64_t> upload_sites = {};
    std::uint64_t escape_site = 0;
  };

  void raise(entry& surveyed, host_use use, std::uint64_t site);
  void see_data(entry& surveyed, std::uint64_t place);
  void see_function(std::uint64_t function, const range_set& ranges);
  void see_handling(entry& surveyed, const handling& found, std::uint64_t function);
  void see_access(entry& surveyed, const handling& found, host_access::kind what);
  void see_other_declarations();

  tools with_;
  const host_image& host_;
  handling_finder handlings_;
  std::map<std::uint64_t, entry> entries_;
  std::vector<std::uint64_t> host_only_;  ///< Declared in C++ files, so without a device copy.
  std::vector<symbol_use> uses_;
};

}  // namespace cbank::binary::host
