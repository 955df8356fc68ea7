#include "trim/host_uses.hpp"

#include "binary/host/declarations.hpp"
#include "binary/host/handling.hpp"

namespace cbank::trim {
namespace {

using namespace cbank::binary;
using host::effect;

constexpr std::string_view is_read = "host code may read it through CUDA's own calls";
constexpr std::string_view is_lost = "its host address goes where cbank cannot follow";

std::string_view doubt_about(effect what) {
  switch (what) {
    case effect::harmless:
    case effect::upload:
    case effect::library_write:
    case effect::host_read:
    case effect::host_write:
    case effect::host_source: return {};
    case effect::download:
    case effect::address_query: return is_read;
    default: return is_lost;
  }
}

}  // namespace

std::map<std::uint64_t, std::string_view> doubt_host_uses(const std::set<std::uint64_t>& stand_ins,
                                                          host::tracer& functions) {
  const host_image& image = functions.image();
  std::map<std::uint64_t, std::string_view> doubts;
  const auto doubt = [&](std::uint64_t address, std::string_view why) {
    if (!why.empty() && (why == is_read || !doubts.contains(address))) doubts[address] = why;
  };
  // Code may load the address from the GOT, so a reference to its GOT entry counts too.
  std::map<std::uint64_t, std::uint64_t> leads_to;
  std::vector<address_range> ranges;
  for (const std::uint64_t address : stand_ins) {
    leads_to[address] = address;
    ranges.push_back({address, address + 1});
    if (image.is_exported(address)) doubt(address, is_lost);
  }
  const range_set wanted(ranges);
  for (const auto& [place, target] : image.layout().pointers) {
    const host_region* const home = image.region_at(place);
    if (!stand_ins.contains(target) || home == nullptr || !home->address_table) continue;
    leads_to[place] = target;
    ranges.push_back({place, place + 1});
  }
  const range_set ways_in(std::move(ranges));
  reference_finder finder(image, ways_in);
  finder.search_everywhere([](std::size_t) {});

  host::callees names(functions);
  host::handling_finder handlings(functions, names, host::handling_finder::guessing::never);
  for (const std::uint64_t function : finder.functions()) {
    for (const host::handling& found : handlings.in(function, wanted))
      doubt(found.address.number, doubt_about(found.what));
  }
  for (const auto& [way_in, places] : finder.found()) {
    for (const std::uint64_t place : places) {
      const bool is_known = image.is_code(place)
                                ? functions.trace_of(image.function_at(place).address).complete
                                : leads_to.contains(place) || host::is_in_declaration(image, place);
      if (!is_known) doubt(leads_to.at(way_in), is_lost);
    }
  }
  return doubts;
}

}  // namespace cbank::trim
