#include "runtime/owners/audience.hpp"

namespace cbank::runtime {
namespace {

/// Whether the load follows a bank other than `writer` that has a value for all these bytes.
bool is_shielded(const site_load& in, const account& variable, const owner& writer,
                 byte_range bytes, scratch& room) {
  const view followed{chain_of(in.banks, room)};
  const value* const own = followed.value_of(variable);
  return own != nullptr && followed.owner_of(variable) != &writer &&
         !own->runs().find_gap(bytes, [](byte_range) { return true; });
}

}  // namespace

std::pmr::vector<site_load*> audience_of(owner& writer, const need& wanted, const site_load* anchor,
                                         byte_range bytes, scratch& room) {
  std::pmr::vector<site_load*> loads(room);
  const site& where = *wanted.where;
  const account& variable = *wanted.only;
  audience& known = writer.tenancy_at(wanted.where).audiences[&variable];
  const byte_range all_bytes = known.bytes.joined(bytes);
  if (known.layout == where.layout && known.anchor == anchor && known.bytes == all_bytes) {
    loads.assign(known.loads.begin(), known.loads.end());
  } else {
    for (const load_ref& in : where.exposed) loads.push_back(in.get());
    known = {where.layout, anchor, all_bytes, {loads.begin(), loads.end()}};
  }
  const auto is_out_of_reach = [&](const site_load* in) {
    return in != anchor && is_shielded(*in, variable, writer, all_bytes, room);
  };
  if (std::erase_if(known.loads, is_out_of_reach) != 0) known.loads.shrink_to_fit();
  return loads;
}

}  // namespace cbank::runtime
