#include "binary/host/handling.hpp"

#include <cbank/detail/abi.hpp>

#include <algorithm>

#include "binary/host/flow/state.hpp"
#include "binary/host/registrations.hpp"

namespace cbank::binary::host {
namespace {

/// Unoptimised, `std::copy` is six calls deep.
constexpr int deepest = 10;
constexpr int library_depth = 4;

input_set bit(std::size_t parameter) { return static_cast<input_set>(1U << parameter); }

/// What the function itself stores in a static source.
input_set stored_in(const trace& code, address_range source) {
  input_set all = 0;
  for (const event& access : code.events) {
    if (access.what == event::kind::write && access.address.kind == form::address &&
        source.contains(access.address.number))
      all |= access.stored;
  }
  return all;
}

/// A callee's value in the terms of the function that makes this call.
value passed_up(const value& inner, const call& made) {
  if (inner.is(form::parameter))
    return add(made.arguments.at(inner.parameter), {inner.number, form::number});
  value outer = inner.kind == form::parameter ? value{} : inner;
  outer.others = 0;
  outer.inputs = static_cast<input_set>(inner.inputs & ~parameter_inputs);
  for (std::size_t i = 0; i < argument_count; ++i) {
    if ((inner.inputs & bit(i)) != 0) outer.inputs |= made.arguments.at(i).inputs;
  }
  return outer;
}

std::optional<effect> effect_of(const known_call& callee, std::size_t position) {
  const bool is_subject = position == callee.subject;
  const auto only_subject = [&](effect what) {
    return is_subject ? std::optional(what) : std::nullopt;
  };
  switch (callee.what) {
    case role::upload:
      return position == callee.subject + 1U ? effect::host_source : only_subject(effect::upload);
    case role::download:
      return position + 1 == callee.subject ? effect::host_write : only_subject(effect::download);
    case role::address_query: return only_subject(effect::address_query);
    case role::size_query: return only_subject(effect::harmless);
    case role::device_copy:
      return position == 1 ? effect::host_source : only_subject(effect::copied_to);
    case role::host_copy:
      return position == 1 ? effect::host_read : only_subject(effect::host_write);
    case role::launch:
    case role::launch_setup:
    case role::stub_setup:
    case role::lock:
    case role::unlock:
    case role::never_returns: return std::nullopt;
    default: return effect::escape;
  }
}

}  // namespace

upload_source upload_source::seen_from(const call& made, const trace& caller) const {
  upload_source outer{static_cast<input_set>(inputs >= other_inputs ? other_inputs : 0),
                      size.is(form::parameter) ? made.arguments.at(size.parameter) : size,
                      literals,
                      passed_up(bytes, made),
                      passed_up(offset, made),
                      passed_up(stream, made)};
  if ((inputs & vector_inputs) != 0) {
    outer.inputs |= made.vectors;
    outer.literals = hash_with(outer.literals, made.literals);
  }
  const std::uint64_t length =
      outer.size.is(form::number) ? outer.size.number : typical_object_bytes;
  for (std::size_t i = 0; i < argument_count; ++i) {
    if ((inputs & bit(i)) == 0) continue;
    const value& given = made.arguments.at(i);
    outer.inputs |= made.inputs_of(i, length);
    outer.literals = hash_with(outer.literals, made.literals_of(i, length));
    if (given.kind == form::address)
      outer.inputs |= stored_in(caller, {given.number, given.number + length});
  }
  return outer;
}

void handling_finder::follow_argument(const trace& code, const call& made, std::size_t position,
                                      const value& given, std::vector<handling>& into) {
  const known_call callee = names_.meaning_of(made.target);
  if (callee.what != role::unknown || !functions_.image().is_code(made.target) ||
      depth_ == deepest) {
    const std::optional<effect> what = effect_of(callee, position);
    if (!what) return;
    upload_source source;
    if (what == effect::upload || what == effect::copied_to) {
      source =
          upload_source{bit(position + 1), made.arguments.at(position + 2)}.seen_from(made, code);
      source.size = made.arguments.at(position + 2);
      source.bytes = made.arguments.at(position + 1);
      if (what == effect::upload) source.offset = made.arguments.at(position + 3);
      if (callee.stream != 0) source.stream = made.arguments.at(callee.stream);
    }
    return into.push_back({given, *what, made.site, source});
  }
  // Unoptimised, cbank's headers pass the symbol through too many structs to follow.
  if (guesses_ && given.kind == form::address && names_.names_any(role::library_write) &&
      position + 1 < argument_count &&
      names_.leads_to(made.target, role::library_write, library_depth)) {
    if (position != 0 && made.arguments.at(position - 1) == given)
      return into.push_back({given, effect::host_source, made.site});
    return into.push_back({given, effect::library_write, made.site,
                           upload_source{bit(position + 1)}.seen_from(made, code)});
  }
  const bool is_stub = names_.is_stub(made.target);
  for (const handling& inner : of_parameter(made.target, position)) {
    value moved = given;
    moved.number += inner.address.number;
    moved.exact &= inner.address.exact;
    moved.sure &= inner.address.sure;
    into.push_back({moved, is_stub ? effect::kernel_argument : inner.what, made.site,
                    inner.source.seen_from(made, code), inner.is_in_frame});
  }
}

/// Which argument of a function is the target of one of cbank's writes. A helper in cbank's headers
/// that was not inlined passes it on.
std::optional<std::size_t> handling_finder::library_target_of(std::uint64_t function, int depth) {
  const known_call callee = names_.meaning_of(function);
  if (callee.what == role::library_write) return callee.subject;
  if (!guesses_ || depth == 0 || !functions_.image().is_code(function) ||
      !names_.names_any(role::library_write) ||
      !names_.leads_to(function, role::library_write, depth)) {
    return std::nullopt;
  }
  for (const call& inner : functions_.trace_of(function).calls) {
    const std::optional<std::size_t> position = library_target_of(inner.target, depth - 1);
    if (position && inner.arguments.at(*position).is(form::parameter))
      return inner.arguments.at(*position).parameter;
  }
  return std::nullopt;
}

/// A pointer into the frame may lead the callee to any address that lies at or above it.
void handling_finder::follow_frame(const trace& code, const call& made, const filter& is_wanted,
                                   std::vector<handling>& into) {
  if (made.frame.empty()) return;
  const auto add = [&](const value& held, effect what, upload_source source = {}) {
    code.for_each_choice(held, [&](const value& choice) {
      if (is_wanted(choice))
        into.push_back({choice, what, made.site, source, what == effect::escape});
    });
  };
  const auto holds_wanted = [&](const slot& part) {
    return is_wanted(part.held) || std::ranges::any_of(code.choices[part.held.others], is_wanted);
  };
  if (std::ranges::none_of(made.frame, holds_wanted)) return;
  if (const std::optional<std::size_t> position = library_target_of(made.target, library_depth)) {
    // The source is the next argument, or the next member.
    const value& target = made.arguments.at(*position);
    call whole = made;
    whole.arguments[0] = made.word_at(target, offsetof(cbank_write, source));
    add(made.word_at(target), effect::library_write,
        upload_source{static_cast<input_set>(bit(0) | bit(*position + 1))}.seen_from(whole, code));
    add(whole.arguments[0], effect::host_source);
  }
  const known_call callee = names_.meaning_of(made.target);
  // A function that launches may do more with its arguments, unless it is CUDA's own.
  const bool launches = names_.leads_to(made.target, role::launch, guesses_ ? 1 : 0);
  if (callee.what != role::unknown && callee.what <= role::library_write && !launches) return;
  for (const value& given : made.arguments) {
    if (given.kind != form::stack) continue;
    // A launch takes an array of pointers to the kernel's arguments.
    for (std::uint64_t at = 0; launches && made.word_at(given, at).kind == form::stack; at += 8) {
      add(made.word_at(made.word_at(given, at)), effect::kernel_argument);
    }
    for (const slot& part : made.frame) {
      // The callee may also step back from the end of an array.
      if (!launches && (!guesses_ || part.offset >= static_cast<std::int64_t>(given.number)))
        add(part.held, effect::escape);
    }
  }
}

std::vector<handling> handling_finder::collect(const trace& code, const filter& is_wanted) {
  std::vector<handling> found;
  for (const event& seen : code.events) {
    code.for_each_choice(seen.address, [&](const value& address) {
      if (!is_wanted(address)) return;
      const effect access = seen.what == event::kind::read ? effect::host_read : effect::host_write;
      found.push_back(
          {address, seen.what < event::kind::escape ? access : effect::escape, seen.site});
    });
  }
  for (const value& lost : code.exposed) {
    code.for_each_choice(lost, [&](const value& address) {
      if (!guesses_ && is_wanted(address)) found.push_back({address, effect::escape, 0, {}, true});
    });
  }
  for (const call& made : code.calls) {
    const bool registers = !registered_symbol(functions_.image(), made).empty();
    for (std::size_t i = 0; i < argument_count; ++i) {
      code.for_each_choice(made.arguments.at(i), [&](const value& given) {
        if (!is_wanted(given)) return;
        if (registers) return found.push_back({given, effect::harmless, made.site});
        follow_argument(code, made, i, given, found);
      });
    }
    follow_frame(code, made, is_wanted, found);
  }
  return found;
}

const std::vector<handling>& handling_finder::of_parameter(std::uint64_t function,
                                                           std::size_t parameter) {
  const auto [entry, is_new] = parameters_.try_emplace({function, parameter});
  if (!is_new) return entry->second;
  const trace& code = functions_.trace_of(function);
  ++depth_;
  std::vector<handling> found = collect(code, [&](const value& pointer) {
    return pointer.kind == form::parameter && pointer.parameter == parameter;
  });
  --depth_;
  // A parameter that is only returned has not escaped: the caller's trace follows it.
  if (functions_.parameter_returned(function) == parameter) {
    std::erase_if(found, [&](const handling& handling) {
      return std::ranges::any_of(code.events, [&](const event& other) {
        return other.what == event::kind::result && other.site == handling.site;
      });
    });
  }
  if (!code.complete) found.push_back({});
  // Callers need each kind of effect once, or their number would multiply with each call.
  std::vector<handling>& kinds = entry->second;
  for (const handling& candidate : found) {
    const auto known = std::ranges::find(kinds, candidate.what, &handling::what);
    if (known == kinds.end()) {
      kinds.push_back(candidate);
    } else {
      const input_set inputs = known->source.inputs | candidate.source.inputs;
      if (candidate.address.sure && !known->address.sure) *known = candidate;
      known->source.inputs = inputs;
      known->is_in_frame &= candidate.is_in_frame;
    }
  }
  return kinds;
}

std::vector<handling> handling_finder::in(std::uint64_t function, const range_set& wanted) {
  const trace& code = functions_.trace_of(function);
  std::vector<handling> found = collect(code, [&](const value& pointer) {
    return pointer.kind == form::address && wanted.around(pointer.number) != nullptr;
  });
  // An address that was taken and then never seen again has been lost from sight.
  std::set<std::uint64_t> seen;
  for (const handling& handling : found) seen.insert(handling.address.number);
  for (const std::uint64_t address : code.produced) {
    const address_range* home = wanted.around(address);
    if (home != nullptr && home->begin == address && !seen.contains(address)) {
      found.push_back({{address, form::address}, effect::escape, function});
    }
  }
  return found;
}

}  // namespace cbank::binary::host
