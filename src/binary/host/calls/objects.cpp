#include "binary/host/calls/objects.hpp"

#include <algorithm>

#include "symbols/names.hpp"

namespace cbank::binary::host {
namespace {

constexpr input_set other_than_this = parameter_inputs & ~1U;

/// The class that a constructor makes, without its namespace. Empty for any other function.
std::string class_made_by(std::string_view function) {
  const std::string name = function.starts_with("_ZN") ? symbols::short_name(function) : "";
  const std::size_t last = name.rfind("::");
  if (last == std::string::npos) return {};
  std::string unqualified = name.substr(last + 2);
  const std::string scope = "::" + name.substr(0, last);
  return scope.ends_with("::" + unqualified) ? unqualified : std::string();
}

bool is_in_this(const value& place) {
  return place.kind == form::parameter && place.parameter == 0;
}

/// Whether a constructor fills the members that it uploads from its arguments, rather than with a
/// table that is the same for all objects.
bool fills_from_arguments(const trace& code, const upload_source& uploaded) {
  const value& bytes = uploaded.bytes;
  if (bytes.kind != form::stack && !is_in_this(bytes)) return false;
  const std::uint64_t size =
      uploaded.size.is(form::number) ? uploaded.size.number : typical_object_bytes;
  const auto is_uploaded = [&](const value& place) {
    return is_in_this(place) && (bytes.kind == form::stack || place.number - bytes.number < size);
  };
  return std::ranges::any_of(code.events,
                             [&](const event& access) {
                               return access.what == event::kind::write &&
                                      is_uploaded(access.address) &&
                                      (access.stored & other_than_this) != 0;
                             }) ||
         std::ranges::any_of(code.calls, [&](const call& made) {
           return is_in_this(bytes) && is_uploaded(made.arguments[0]) &&
                  made.arguments[1].kind == form::parameter && !is_in_this(made.arguments[1]) &&
                  made.arguments[2].is(form::number);
         });
}

/// Whether it returns heap memory, as its result or through a parameter. Memory that it also keeps
/// in a static variable belongs to the library, and does not count.
bool hands_out_allocation(const trace& code) {
  bool is_handed_out = false;
  const event* store = nullptr;
  for (const event& access : code.events) {
    if (access.what == event::kind::write) store = &access;
    if (access.address.kind != form::allocation) continue;
    const bool is_stored =
        access.what == event::kind::escape && store != nullptr && store->site == access.site;
    if (is_stored && store->address.kind == form::address) return false;
    is_handed_out |=
        access.what == event::kind::result ||
        (is_stored && store->address.is(form::parameter) && store->address.number == 0);
  }
  return is_handed_out;
}

}  // namespace

bool makes_object_from(const upload_source& uploaded, std::uint64_t function,
                       const call_tools& with) {
  if ((uploaded.inputs & parameter_inputs) == 0) return false;
  const trace& code = with.functions.trace_of(function);
  const std::string_view name = with.functions.image().name_of(function);
  if (class_made_by(name).empty()) return hands_out_allocation(code);
  // Registers that hold no argument still look like parameters.
  return !symbols::demangle(name).ends_with("()") &&
         ((uploaded.inputs & other_than_this) != 0 || fills_from_arguments(code, uploaded));
}

bool is_call_on_object(std::uint64_t function, std::uint64_t maker, const call_tools& with) {
  const host_image& host = with.functions.image();
  const std::string made = class_made_by(host.name_of(maker));
  if (const std::string_view name = host.name_of(function); !made.empty() && name.starts_with("_Z"))
    return name.find(std::to_string(made.size()) + made) != std::string_view::npos;
  const std::vector<handling> all = handling_finder(with.functions, with.names)
                                        .collect(with.functions.trace_of(function), is_in_this);
  return std::ranges::count(all, effect::host_read, &handling::what) != 0;
}

}  // namespace cbank::binary::host
