#include "watch/events/event_json.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <type_traits>

#include "watch/events/bad_event.hpp"

namespace cbank::watch {
namespace {

using nlohmann::json;
using nlohmann::ordered_json;
using namespace std::string_view_literals;

constexpr auto names_of(certainty /*unused*/) {
  return std::array{"no"sv, "possible"sv, "likely"sv, "definite"sv};
}
constexpr auto names_of(action /*unused*/) {
  return std::array{"work"sv, "record"sv, "wait"sv, "handshake"sv, "extend"sv};
}
constexpr auto names_of(stream_kind /*unused*/) {
  return std::array{"non_blocking"sv, "blocking"sv, "per_thread"sv, "legacy"sv};
}
constexpr auto names_of(scope /*unused*/) {
  return std::array{"stream"sv, "marker"sv, "context"sv};
}
constexpr auto names_of(misuse /*unused*/) {
  return std::array{"copy_to"sv, "copy_from"sv, "argument"sv};
}
constexpr auto names_of(upload_fault /*unused*/) {
  return std::array{"other"sv,        "string_name"sv, "address_of_symbol"sv,
                    "not_a_symbol"sv, "no_code"sv,     "too_long"sv};
}

template <class T>
concept scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;
template <class T>
concept list = !scalar<T> && requires(T items) { items.emplace_back(); };

/// Calls `visit(name, value)` for each field of a record.
template <class Record, class Visit>
void for_each_field(Record& record, const Visit& visit) {
  auto archive = [&](auto... fields) { (visit(fields.name, fields.value), ...); };
  if constexpr (std::is_same_v<Record, byte_range>) {
    serialize(archive, record);
  } else {
    record.serialize(archive);
  }
}

template <class T>
void encode(T& value, ordered_json& out) {
  if constexpr (std::is_enum_v<T>) {
    out = names_of(value).at(static_cast<std::size_t>(value));
  } else if constexpr (scalar<T>) {
    out = value;
  } else if constexpr (list<T>) {
    out = ordered_json::array();
    for (auto& element : value) encode(element, out.emplace_back());
  } else {
    if (out.is_null()) out = ordered_json::object();
    for_each_field(value, [&]<class Field>(const char* name, Field& field) {
      if constexpr (scalar<Field>) {
        if (field == Field{}) return;
      }
      ordered_json encoded;
      encode(field, encoded);
      if (!encoded.empty()) out[name] = std::move(encoded);
    });
  }
}

template <class T>
void decode(const json& in, T& value, std::string_view key) {
  const auto expect = [&](bool fits, std::string_view kind) {
    if (!fits) throw bad_event(fmt::format("\"{}\" must be {}", key, kind));
  };
  if constexpr (std::is_enum_v<T>) {
    constexpr auto names = names_of(T{});
    const auto found = std::ranges::find(names, in.is_string() ? in.get<std::string>() : "");
    if (found == names.end()) expect(false, fmt::format("one of {}", fmt::join(names, ", ")));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (scalar<T>) {
    if constexpr (std::is_same_v<T, bool>) {
      expect(in.is_boolean(), "true or false");
    } else if constexpr (std::is_integral_v<T>) {
      expect(in.is_number_unsigned(), "a whole number");
    } else {
      expect(in.is_string(), "a string");
    }
    in.get_to(value);
  } else if constexpr (list<T>) {
    expect(in.is_array(), "a list");
    for (const json& element : in) decode(element, value.emplace_back(), key);
  } else {
    expect(in.is_object(), "an object");
    for_each_field(value, [&](const char* name, auto& field) {
      if (const auto found = in.find(name); found != in.end()) decode(*found, field, name);
    });
  }
}

template <std::size_t Index = 0>
event blank_event(std::string_view tag) {
  if constexpr (Index == std::variant_size_v<event>) {
    throw bad_event(fmt::format("\"{}\" is not an event", tag));
  } else {
    if (tag == std::variant_alternative_t<Index, event>::tag) {
      return event(std::in_place_index<Index>);
    }
    return blank_event<Index + 1>(tag);
  }
}

json parse_object(std::string_view line) {
  json parsed = json::parse(line, nullptr, false);
  if (!parsed.is_object()) throw bad_event("it is not one JSON object");
  return parsed;
}

template <class T>
T member(const json& object, const char* key) {
  T value{};
  if (const auto found = object.find(key); found != object.end()) decode(*found, value, key);
  return value;
}

}  // namespace

std::string to_line(id process, const event& next) {
  ordered_json line;
  std::visit(
      [&](auto fields) {
        line["event"] = fields.tag;
        if (process != 0) line["process"] = process;
        encode(fields, line);
      },
      next);
  return line.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::pair<id, event> from_line(std::string_view line) {
  const json parsed = parse_object(line);
  event next = blank_event(member<std::string>(parsed, "event"));
  std::visit([&](auto& fields) { decode(parsed, fields, "event"); }, next);
  return {member<id>(parsed, "process"), std::move(next)};
}

std::uint64_t version_in(std::string_view header) {
  const json parsed = parse_object(header);
  if (member<std::string>(parsed, "format") != "cbank-trace") {
    throw bad_event("it is not the header of a trace");
  }
  return member<std::uint64_t>(parsed, "version");
}

}  // namespace cbank::watch
