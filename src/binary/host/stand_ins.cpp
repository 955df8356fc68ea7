#include "binary/host/stand_ins.hpp"

#include <algorithm>
#include <utility>

#include "binary/host/declarations.hpp"

namespace cbank::binary::host {
namespace {

/// AddressSanitizer lists each variable with its address, its size, its size with a red zone, its
/// name and its file. Returns that size, or 0 if this is no such record.
std::uint64_t size_in_sanitizer_record(const host_image& host, std::uint64_t place) {
  const byte_view record = host.bytes_at(place);
  if (record.size() < 40) return 0;
  const auto size = load<std::uint64_t>(record, 8);
  const auto padded = load<std::uint64_t>(record, 16);
  const bool fits = padded > size && padded % 32 == 0 && !host.pointer_at(place + 8) &&
                    host.pointer_at(place + 24) && host.pointer_at(place + 32);
  return fits ? size : 0;
}

}  // namespace

stand_in_survey::stand_in_survey(std::span<const stand_in> all, tools with)
    : with_(with), host_(with.functions.image()), handlings_(with.functions, with.names) {
  std::vector<address_range> extents;
  for (const stand_in& variable : all) {
    // nvcc is seen to register the size from its device pass, and clang that from its host pass.
    const std::uint64_t own_size = host_.size_of(variable.address);
    entry& made = entries_[variable.address] = {variable,
                                                {.address = variable.address,
                                                 .size = own_size != 0 ? own_size : variable.size,
                                                 .is_const = host_.is_read_only(variable.address)}};
    if (host_.is_exported(variable.address)) made.facts.use = host_use::perhaps_written;
    // Addresses inside a variable matter only for constants. A large `__device__` array would draw
    // many chance matches.
    extents.push_back(
        {variable.address,
         variable.address + (variable.constant ? std::min(variable.size, bank_capacity) : 0)});
  }
  // A C++ file has no copy of a constant that it declares, but it can set its own object.
  const bool has_declarations =
      std::ranges::any_of(host_.layout().pointers, [&](const auto& pointer) {
        const auto& [place, target] = pointer;
        return entries_.contains(target) && is_in_declaration(host_, place);
      });
  for (const auto& [address, declared] :
       has_declarations ? all_declarations(host_) : declaration_map{}) {
    if (!entries_.try_emplace(address, entry{{address}, {.address = address, .declared = declared}})
             .second)
      continue;
    host_only_.push_back(address);
    extents.push_back({address, address + 1});
  }
  const range_set ranges(extents);
  for (const auto& [place, target] : host_.layout().pointers) {
    if (entries_.contains(target)) extents.push_back({place, place + 1});
  }
  const range_set ways_in(std::move(extents));
  reference_finder finder(host_, ways_in);
  finder.search_everywhere(with.notice);
  for (const std::uint64_t function : finder.functions()) see_function(function, ranges);
  for (auto& [address, surveyed] : entries_) {
    const auto places = finder.found().find(address);
    for (const std::uint64_t place :
         places == finder.found().end() ? std::vector<std::uint64_t>{} : places->second) {
      if (!host_.is_code(place)) {
        see_data(surveyed, place);
      } else if (!with.functions.trace_of(host_.function_at(place).address).complete) {
        raise(surveyed, host_use::perhaps_written, place);
      }
    }
    if (surveyed.upload_sites.empty() && surveyed.escape_site != 0)
      surveyed.upload_sites.push_back(surveyed.escape_site);
    for (const std::uint64_t site : surveyed.upload_sites)
      surveyed.facts.writers.push_back(site_at(site));
  }
  see_other_declarations();
}

host_site stand_in_survey::site_at(std::uint64_t address) const {
  return {std::string(host_.name_of(host_.function_at(address).address)), with_.lines(address)};
}

void stand_in_survey::raise(entry& surveyed, host_use use, std::uint64_t site) {
  if (use <= surveyed.facts.use) return;
  surveyed.facts.use = use;
  surveyed.facts.function = host_.name_of(host_.function_at(site).address);
}

void stand_in_survey::see_data(entry& surveyed, std::uint64_t place) {
  if (auto declared = declaration_at(host_, place)) surveyed.facts.declared = std::move(declared);
  const host_region* home = host_.region_at(place);
  if ((home != nullptr && home->address_table) || is_in_declaration(host_, place)) return;
  if (const std::uint64_t size = size_in_sanitizer_record(host_, place)) {
    surveyed.facts.size = size;
    return;
  }
  surveyed.facts.escapes = true;
  surveyed.facts.address_goes = address_reach::anywhere;
  raise(surveyed, host_use::written, 0);
}

/// A C++ file's object, or a look-up by name, reaches every copy. A write to a member of such an
/// object is not followed, so the copies count as escaped even where no write is seen.
void stand_in_survey::see_other_declarations() {
  std::map<std::pair<std::string, std::uint32_t>, const stand_in_facts*> without_copy;
  const auto key = [](const source_line& where) {
    return std::pair(where.file.substr(where.file.rfind('/') + 1), where.line);
  };
  for (const std::uint64_t address : host_only_) {
    const stand_in_facts& object = entries_.at(address).facts;
    if (!object.declared) continue;
    const stand_in_facts*& best = without_copy[key(object.declared->where)];
    if (best == nullptr || object.set_by_library) best = &object;
  }
  // A static runtime brings its look-ups along, whether or not anything calls them.
  const bool looks_up =
      with_.names.names_any(role::library_lookup) &&
      std::ranges::any_of(host_.layout().functions, [&](const host_symbol& function) {
        return known_call_named(function.name).what == role::library_lookup &&
               (!host_.is_code(function.address) || with_.live.is_live(function.address));
      });
  for (auto& [address, surveyed] : entries_) {
    stand_in_facts& facts = surveyed.facts;
    if (!facts.declared) continue;
    const auto other = without_copy.find(key(facts.declared->where));
    facts.escapes |= looks_up || other != without_copy.end();
    if (other == without_copy.end() || !other->second->set_by_library) continue;
    if (!std::exchange(facts.set_by_library, true) && !facts.uploaded)
      facts.writers = other->second->writers;
  }
}

void stand_in_survey::see_function(std::uint64_t function, const range_set& ranges) {
  const std::vector<handling> all = handlings_.in(function, ranges);
  std::set<std::uint64_t> through_library;
  for (const handling& handling : all) {
    if (handling.what == effect::library_write) through_library.insert(handling.address.number);
  }
  for (const handling& handling : all) {
    // `cbank::copy_to` passes on to CUDA only what is not the library's.
    if (handling.what == effect::upload && through_library.contains(handling.address.number))
      continue;
    see_handling(entries_.at(ranges.around(handling.address.number)->begin), handling, function);
  }
}

void stand_in_survey::see_handling(entry& surveyed, const handling& found, std::uint64_t function) {
  using access = host_access::kind;
  // A managed variable's stand-in is a pointer to it, so any use of that may be a write.
  switch (surveyed.variable.managed && found.what != effect::harmless ? effect::escape
                                                                      : found.what) {
    case effect::harmless: return;
    case effect::download:
      uses_.push_back({surveyed.variable.address, function, found.site, found.what});
      return raise(surveyed, host_use::read_back, function);
    case effect::host_read: return see_access(surveyed, found, access::read);
    case effect::host_write: return see_access(surveyed, found, access::write);
    case effect::host_source: return see_access(surveyed, found, access::copied_from);
    case effect::copied_to: return see_access(surveyed, found, access::copied_to);
    case effect::kernel_argument: return see_access(surveyed, found, access::kernel_argument);
    default: break;
  }
  // The answer can take a search of all the code, and little depends on it for a lone `__device__`
  // variable.
  const bool matters =
      surveyed.variable.constant || surveyed.variable.has_namesake || surveyed.facts.declared;
  if (matters && !with_.live.is_live(function))
    return raise(surveyed, host_use::dead_code, function);
  raise(surveyed, host_use::written, function);
  const bool uploads = found.what == effect::upload || found.what == effect::library_write;
  if (!uploads || found.address.number != surveyed.variable.address) {
    surveyed.facts.escapes = true;
    const bool is_query = found.what == effect::address_query;
    if (is_query) uses_.push_back({surveyed.variable.address, function, found.site, found.what});
    if (!is_query && !found.is_in_frame) surveyed.facts.address_goes = address_reach::anywhere;
    if (surveyed.escape_site == 0) surveyed.escape_site = found.site;
    return;
  }
  (found.what == effect::upload ? surveyed.facts.uploaded : surveyed.facts.set_by_library) = true;
  if (surveyed.upload_sites.empty() || surveyed.upload_sites.back() != found.site)
    surveyed.upload_sites.push_back(found.site);
  if (const value& length = found.source.size; found.address.sure && length.is(form::number)) {
    surveyed.facts.longest_upload = std::max(surveyed.facts.longest_upload, length.number);
  }
  uses_.push_back({surveyed.variable.address, function, found.site, found.what, found.source});
}

void stand_in_survey::see_access(entry& surveyed, const handling& found, host_access::kind what) {
  // `other[i - 1]` is addressed from inside the variable before it.
  const bool sure = found.address.sure &&
                    (found.address.exact || found.address.number == surveyed.variable.address);
  std::vector<host_access>& all = surveyed.facts.accesses;
  // nvcc itself warns where host code reads or assigns a `__device__` variable.
  const bool matters = surveyed.variable.constant || what == host_access::kind::kernel_argument ||
                       what == host_access::kind::copied_to;
  if (sure && matters && std::ranges::count(all, what, &host_access::what) == 0 &&
      with_.live.is_live(found.site)) {
    all.push_back({what, site_at(found.site)});
  }
}

}  // namespace cbank::binary::host
