#include "watch/model/catalogue.hpp"

#include <algorithm>
#include <filesystem>

#include "symbols/names.hpp"

namespace cbank::watch {
namespace {

/// "ns::f" from "void (anonymous namespace)::ns::f<int>(float)".
std::string short_name(std::string function) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = function.find(anonymous, at)) != std::string::npos;) {
    function.erase(at, anonymous.size());
  }
  if (function.starts_with("operator")) return function;
  function.erase(std::min(function.find_first_of("<("), function.size()));
  if (function.ends_with("{lambda")) function += '}';
  return function.substr(function.rfind(' ') + 1);
}

/// An inlined function is named without its namespace.
std::string unqualified(const std::string& function) {
  const std::string name = short_name(function);
  return name.substr(name.rfind(':') + 1);
}

caller caller_in(const stack_frame& frame) {
  caller out{.function = unqualified(frame.function), .where = {.file = frame.object}};
  // Python calls a script's top level "<module>".
  const std::string function = frame.python ? frame.function : short_name(frame.function);
  out.python = frame.python;
  if (!frame.file.empty()) {
    const std::filesystem::path file = frame.file;
    out.where = {file.lexically_normal(), static_cast<std::uint32_t>(frame.line)};
    out.place = fmt::format("{}:{} in {}", file.filename().string(), frame.line, function);
  } else if (function.empty()) {
    out.place = fmt::format("in {} (no symbols)", frame.object);
  } else {
    out.place = fmt::format("{}+{:#x} in {}", frame.object, frame.offset, function);
  }
  return out;
}

std::string stream_name(const actor& who) {
  switch (who.kind) {
    case stream_kind::legacy: return "legacy stream";
    case stream_kind::per_thread: return "per-thread stream";
    case stream_kind::blocking: return fmt::format("stream {}", who.stream);
    case stream_kind::non_blocking: break;
  }
  return fmt::format("stream {} (non-blocking)", who.stream);
}

}  // namespace

const caller& actor::called_by() const {
  static const caller unknown{.place = "unknown call site"};
  if (called_at == nullptr || called_at->empty()) return unknown;
  // `<<<>>>` goes through a host function that has the kernel's own name.
  const bool stub = launched != nullptr && called_at->size() > 1 &&
                    called_at->front().function == launched->function;
  return (*called_at)[stub ? 1 : 0];
}

std::string_view actor::subject() const {
  return launched != nullptr ? std::string_view(launched->name) : "upload";
}

std::vector<std::string> actor::row(std::string_view activity) const {
  return {fmt::format("{}{}", activity, graph != 0 ? " in a graph" : ""),
          stream == 0 ? "" : stream_name(*this),
          thread == 0 ? "" : fmt::format("thread {}", thread), called_by().place};
}

void catalogue::apply(const events::module_begin& loaded) {
  module& added = modules.add(loaded.module, {});
  for (const variable_info& info : loaded.variables) {
    const copy& made =
        copies.add(info.variable, {info, loaded.context, loaded.module, loaded.source});
    ++counterparts_[made.across_loads()].count;
    added.copies.push_back(info.variable);
  }
}

void catalogue::apply(const events::module_end& unloaded) {
  const module& gone = modules[unloaded.module];
  for (const id key : gone.kernels) kernels.erase(key);
  for (const id key : gone.copies) {
    const auto alike = counterparts_.find(copies[key].across_loads());
    if (--alike->second.count == 0) counterparts_.erase(alike);
    copies.erase(key);
  }
  modules.erase(unloaded.module);
}

void catalogue::apply(const events::isolated& marked) {
  counterparts_.at(copies[marked.variable].across_loads()).are_isolated = true;
}

void catalogue::apply(const events::kernel_info& info) {
  // A long signature would push the kernel's own name out of a message.
  constexpr std::size_t longest_signature = 60;
  kernel added{
      .name = info.name.size() <= longest_signature ? info.name : symbols::short_name(info.name),
      .function = unqualified(info.name)};
  for (const variable_use& use : info.uses) {
    const copy& target = copies[use.variable];
    if (target.module != info.module) {
      throw bad_event(fmt::format("kernel {} uses a variable of another module", info.kernel));
    }
    for (const byte_range bytes : use.fixed) require_inside(target, bytes);
    added.uses.push_back({use, &target});
  }
  module* owner = info.module != 0 ? &modules[info.module] : nullptr;
  kernels.add(info.kernel, std::move(added));
  if (owner != nullptr) owner->kernels.push_back(info.kernel);
}

void catalogue::apply(const events::call_site& stack) {
  site& added = sites.add(stack.site, {});
  for (const stack_frame& frame : stack.frames) added.push_back(caller_in(frame));
}

void require_inside(const copy& target, byte_range bytes) {
  if (bytes.begin < bytes.end && bytes.end <= target.size) return;
  throw bad_event(fmt::format("bytes {} up to {} are not a part of {}, which has {}", bytes.begin,
                              bytes.end, target.name, target.size));
}

std::string describe_bytes(byte_range bytes) {
  if (bytes.size() == 1) return fmt::format("byte {}", bytes.begin);
  return fmt::format("bytes {} to {}", bytes.begin, bytes.end - 1);
}

}  // namespace cbank::watch
