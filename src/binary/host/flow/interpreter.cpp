#include "binary/host/flow/interpreter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "binary/host/known_calls.hpp"

namespace cbank::binary::host {
namespace {

std::int64_t offset_of(const value& pointer) { return static_cast<std::int64_t>(pointer.number); }

/// Whether a loop steps the pointer along: its offset varies, but depends on no input.
bool is_walked(const value& pointer) { return !pointer.exact && pointer.inputs == 0; }

void sort_and_dedupe(std::vector<std::uint64_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

/// A virtual call goes to a word of a table, whose address is itself loaded. `steps` end with it.
std::optional<std::uint64_t> offset_in_table(std::span<const step> steps) {
  constexpr std::size_t farthest = 96;
  std::uint8_t wanted = steps.back().a;
  std::optional<std::uint64_t> offset;
  for (std::size_t back = 2; back <= std::min(steps.size(), farthest) && wanted != none; ++back) {
    const step& earlier = steps[steps.size() - back];
    if (earlier.target != wanted) continue;
    if (earlier.action == operation::load && offset) return offset;
    if (earlier.action == operation::load) {
      offset = 0;
    } else if (earlier.action != operation::add || earlier.b != none ||
               earlier.a == stack_pointer) {
      break;
    } else if (offset) {
      *offset += earlier.number;
    }
    wanted = earlier.a;
  }
  return std::nullopt;
}

/// As a constructor or for its result. Strings and containers keep their contents elsewhere.
bool may_make_object(std::string_view function) {
  return function.starts_with("_Z") && !function.starts_with("_ZSt") &&
         !function.starts_with("_ZNSt") && !function.starts_with("_ZNKSt");
}

}  // namespace

interpreter::interpreter(tracer& functions, address_range extent, trace& out)
    : functions_(functions),
      host_(functions.image()),
      rules_(host_.cpu().calls()),
      extent_(extent),
      out_(out),
      values_(out.choices) {}

void interpreter::finish(std::span<const step> all) {
  for (call& made : out_.calls) {
    if (made.target != 0) continue;
    made.table_offset =
        offset_in_table({all.begin(), std::ranges::upper_bound(all, made.site, {}, &step::site)});
  }
  sort_and_dedupe(out_.produced);
  sort_and_dedupe(bases_);
  std::erase_if(out_.produced,
                [&](auto address) { return std::ranges::binary_search(bases_, address); });
}

void interpreter::note(event::kind what, std::uint64_t site, const value& address,
                       input_set stored) {
  const bool matters = (address.may_point() && address.kind != form::stack) || address.others != 0;
  if (recording_ && matters) out_.events.push_back({what, site, address, stored});
}

void interpreter::expose_frame(const state& now) {
  if (!recording_) return;
  for (const slot& part : now.frame) {
    if (part.held.may_point() && part.held.kind != form::stack) out_.exposed.insert(part.held);
  }
}

value interpreter::number(std::uint64_t plain) const {
  const bool is_address =
      host_.has_absolute_addresses() && plain >= host_.layout().begin && plain < host_.layout().end;
  return {plain, is_address ? form::address : form::number};
}

value interpreter::compute(const step& step, const state& now) {
  const value& a = now.registers.at(step.a);
  const value& b = now.registers.at(step.b);
  switch (step.action) {
    case operation::number: return number(step.number);
    case operation::address: return {step.number, form::address};
    case operation::add:
    case operation::index: {
      if (step.b == none && step.number == 0 && step.a != none) return a;
      if (recording_ && a.is(form::address)) bases_.push_back(a.number);
      const value base = step.a == none     ? number(step.number)
                         : step.number == 0 ? a
                                            : add(a, number(step.number));
      if (step.b == none) return base;
      return add(base, step.action == operation::add ? b : derive(b, {}));
    }
    case operation::select: {
      value either = values_.join(a, b, false);
      either.inputs |= now.registers[flags].inputs;
      return either;
    }
    case operation::mix:
      note(event::kind::escape, step.site, a);
      note(event::kind::escape, step.site, b);
      return derive(a, b);
    case operation::load: return load(step, now);
    default: return derive(a, b);
  }
}

bool interpreter::holds_stream(const value& place) const {
  const auto after = streams_.upper_bound(offset_of(place));
  return after != streams_.begin() && place.sure && (place.exact || is_walked(place)) &&
         offset_of(place) - std::prev(after)->first < std::prev(after)->second;
}

value interpreter::load(const step& step, const state& now) {
  const value& from = now.registers.at(step.a);
  note(event::kind::read, step.site, from);
  if (from.kind == form::stack) {
    value held = now.load(offset_of(from), step.size);
    if (!from.exact || !from.sure) {
      held = {.inputs = static_cast<input_set>(held.inputs | from.inputs)};
      expose_frame(now);
    }
    // A struct that is copied in wide pieces takes its pointers along.
    for (const slot& part : now.frame) {
      if (step.size > 8 && part.overlaps(offset_of(from), step.size) && part.held != held) {
        note(event::kind::escape, step.site, part.held);
      }
    }
    if (held.kind == form::unknown && holds_stream(from))
      return {
          .number = from.number, .kind = form::content, .exact = from.exact, .inputs = held.inputs};
    return held;
  }
  if (from.kind == form::address) {
    const auto& kept = functions_.known().kept_addresses;
    if (const auto found = kept.find(from.number); found != kept.end() && from.exact)
      return {.number = found->second, .kind = form::device, .sure = from.sure};
    if (const auto target =
            from.exact && step.size == 8 ? host_.pointer_at(from.number) : std::nullopt) {
      return {.number = *target, .kind = form::address, .sure = from.sure};
    }
    if (!host_.is_read_only(from.number))
      return {.number = from.number,
              .kind = form::content,
              .exact = !is_walked(from),
              .inputs = static_cast<input_set>(other_inputs |
                                               (is_state(host_, from) ? static_inputs : 0))};
    const byte_view bytes = host_.bytes_at(from.number);
    if (!from.is(form::address) || bytes.size() < step.size) return {.inputs = from.inputs};
    value literal{.kind = form::number};
    std::memcpy(&literal.number, bytes.data(), std::min<std::size_t>(step.size, 8));
    return literal;
  }
  return {.inputs = from.kind == form::parameter
                        ? from.inputs
                        : static_cast<input_set>(from.inputs | other_inputs)};
}

void interpreter::store(const step& step, state& now) {
  const value to = now.registers.at(step.a);
  const value held = now.registers.at(step.b);
  note(event::kind::write, step.site, to, held.inputs);
  if (to.is(form::stack) && now.store(offset_of(to), step.size, held)) return;
  if (to.kind == form::stack) now.taint(offset_of(to), held.inputs);
  note(event::kind::escape, step.site, held);
  if (held.kind == form::stack) expose_frame(now);
}

call interpreter::describe_call(const step& step, const state& now) {
  const value& pointer = now.registers.at(step.a);
  call made{.site = step.site};
  if (step.a == none || step.action == operation::branch) {
    made.target = functions_.resolve(step.number);
  } else if (pointer.is(form::address)) {
    made.target = functions_.resolve(pointer.number);
  }
  std::copy_n(now.registers.begin(), rules_.argument_registers, made.arguments.begin());
  std::int64_t place = offset_of(now.registers[stack_pointer]) +
                       (step.action == operation::call ? 0 : rules_.return_address_bytes);
  for (std::size_t i = rules_.argument_registers; i < argument_count; ++i, place += 8) {
    // Arguments lie side by side. What follows a gap is a local variable.
    if (filled_by_cuda_.contains(place)) break;
    made.arguments.at(i) = now.load(place, 8);
    if (made.arguments.at(i) == value{} && now.load(place, 4) == value{}) break;
  }
  for (const value& given : std::span(now.registers).subspan(first_vector, 8)) {
    made.vectors |= given.inputs;
    if (given.kind == form::number) made.literals = hash_with(made.literals, given.number);
  }
  if (std::ranges::count(made.arguments, form::stack, &value::kind) > 0) {
    std::ranges::copy_if(now.frame, std::back_inserter(made.frame), [](const slot& part) {
      return part.held.may_point() || part.held.inputs != 0 || part.held.kind == form::number;
    });
  }
  return made;
}

input_set interpreter::inputs_of_result(const call& made, const call_outcome& outcome) const {
  // A function that is passed a CUDA status is assumed to check it, and to return a status.
  if (outcome.result == status_inputs || made.arguments[0].inputs == status_inputs)
    return status_inputs;
  const bool sees_static = std::ranges::any_of(std::span(made.arguments).first(2), [&](auto given) {
    return (given.inputs & static_inputs) != 0 || is_state(host_, given);
  });
  return outcome.result | (sees_static ? static_inputs : 0);
}

void interpreter::return_from(const call& made, state& now) {
  const known_call& known = known_call_named(host_.name_of(made.target));
  input_set given = known.what == role::unknown ? made.vectors : 0;
  const std::size_t count = known.what == role::host_copy ? 3 : rules_.argument_registers;
  for (std::size_t i = 1; i < count; ++i) given |= made.inputs_of(i, typical_object_bytes);
  // A function whose first argument is a stand-in is an upload or its wrapper, even if it has no
  // name in this file.
  const bool uploads = known.what == role::upload || functions_.is_stand_in(made.arguments[0]);
  // Any other callee may fill in what it is pointed to, from whatever else it is given.
  for (std::size_t i = 0; i < (known.what == role::unknown ? count : 1); ++i) {
    const value& out = made.arguments.at(i);
    if (out.kind != form::stack || uploads) continue;
    now.taint(offset_of(out), i == 0 ? given : given | made.inputs_of(0, typical_object_bytes));
    if (i == 0 && may_make_object(host_.name_of(made.target))) now.note_object(offset_of(out));
  }
  std::fill_n(now.registers.begin(), rules_.changed_registers, value{});
  std::fill(&now.registers[first_vector], &now.registers[stack_pointer], value{});
  now.registers[first_vector] = {
      .inputs = static_cast<input_set>(made.vectors == 0 ? other_inputs : made.vectors)};
  const auto same =
      made.arguments[0].may_point() ? functions_.parameter_returned(made.target) : std::nullopt;
  const call_outcome outcome = functions_.known().outcome_of(made.target);
  const value& first = made.arguments[0];
  const value& second = made.arguments[1];
  now.registers.at(rules_.result) =
      same ? made.arguments.at(*same) : value{.inputs = inputs_of_result(made, outcome)};
  if (outcome.does == trait::allocates) now.registers.at(rules_.result).kind = form::allocation;
  if (outcome.does == trait::creates_stream && first.kind == form::stack) {
    constexpr std::int64_t largest_array = 256;
    std::int64_t& bytes = streams_[offset_of(first)];
    bytes = std::max(bytes, first.exact ? 1 : largest_array);
  }
  if (outcome.gives_address && first.is(form::stack) && second.is(form::address)) {
    now.store(offset_of(first), 8, {second.number, form::device});
    filled_by_cuda_.insert(offset_of(first));
  }
}

bool interpreter::transfer(const step& step, state& now, bool in_handler) {
  const bool is_call = step.action == operation::call;
  const bool frame_is_gone = now.registers[stack_pointer].number == 0;
  const bool direct = step.action == operation::branch || step.a == none;
  if (!is_call && (direct ? extent_.contains(step.number) : !frame_is_gone)) return true;
  call made = describe_call(step, now);
  const bool returns = known_call_named(host_.name_of(made.target)).what != role::never_returns;
  if (is_call) return_from(made, now);
  if (!recording_) return returns || !is_call;
  // A jump with the frame in place goes to a part of this function that the compiler has set aside.
  for (std::size_t i = rules_.changed_registers; !is_call && !frame_is_gone && i < first_vector;
       ++i) {
    note(event::kind::escape, step.site, now.registers.at(i));
  }
  made.set_aside = in_handler || (!is_call && !frame_is_gone);
  made.is_jump = !is_call;
  made.loaded = std::exchange(loaded_, {});
  out_.calls.push_back(std::move(made));
  return returns || !is_call;
}

bool interpreter::run(std::span<const step> steps, state& now, bool in_handler) {
  bool goes_on = true;
  for (const step& step : steps) {
    if (step.action <= operation::load) {
      value result = compute(step, now);
      if (step.target == stack_pointer) {
        result = {result.kind == form::stack ? result.number : now.registers[stack_pointer].number,
                  form::stack};
      }
      now.registers.at(step.target) = result;
      if (recording_ && result.is(form::address)) {
        out_.produced.push_back(result.number);
        loaded_.push_back(result.number);
      }
    } else if (step.action == operation::store) {
      store(step, now);
    } else if (step.action == operation::leave) {
      if (recording_)
        out_.events.push_back({event::kind::result, step.site, now.registers.at(rules_.result)});
    } else if (step.action != operation::trap) {
      goes_on &= transfer(step, now, in_handler);
    }
  }
  return goes_on;
}

}  // namespace cbank::binary::host
