#include "watch/catalogue.hpp"

#include <algorithm>
#include <filesystem>

namespace cbank::watch {
namespace {

/// The bare name in "void ns::f<int>(float)".
std::string_view bare_name(std::string_view function) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  const std::size_t bracket = std::min(function.find_first_of("<("), function.size());
  if (function.substr(bracket).starts_with(anonymous)) {
    function.remove_prefix(bracket + anonymous.size());
  }
  function = function.substr(0, function.find_first_of("<("));
  return function.substr(function.find_last_of(": ") + 1);
}

const stack_frame* caller(const actor& who) {
  if (who.called_at == nullptr || who.called_at->frames.empty()) return nullptr;
  const auto& frames = who.called_at->frames;
  // `<<<>>>` goes through a host function that has the kernel's own name.
  const bool stub = who.launched != nullptr && !who.in_graph && frames.size() > 1 &&
                    bare_name(frames[0].function) == bare_name(who.launched->name);
  return &frames[stub ? 1 : 0];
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

std::string actor::place() const {
  const stack_frame* frame = caller(*this);
  if (frame == nullptr) return "unknown call site";
  if (!frame->file.empty()) {
    return fmt::format("{}:{} in {}", std::filesystem::path(frame->file).filename().string(),
                       frame->line, frame->function);
  }
  if (frame->function.empty()) return fmt::format("in {} (no symbols)", frame->object);
  return fmt::format("{}+{:#x} in {}", frame->object, frame->offset, frame->function);
}

report::location actor::location() const {
  const stack_frame* frame = caller(*this);
  if (frame == nullptr) return {};
  if (frame->file.empty()) return {.file = frame->object};
  return {.file = frame->file, .line = static_cast<std::uint32_t>(frame->line)};
}

std::string actor::subject() const { return launched != nullptr ? launched->name : "upload"; }

std::vector<std::string> actor::row(std::string_view deed) const {
  return {fmt::format("{}{}", deed, in_graph ? " in a graph" : ""),
          stream == 0 ? "" : stream_name(*this), fmt::format("thread {}", thread), place()};
}

void catalogue::apply(const events::module_begin& loaded) {
  module& added = modules.add(loaded.module, {});
  for (const variable_info& info : loaded.variables) {
    copies.add(info.variable, {info, loaded.context, loaded.module});
    added.copies.push_back(info.variable);
  }
}

void catalogue::apply(const events::module_end& unloaded) {
  const module& gone = modules[unloaded.module];
  for (const id key : gone.kernels) kernels.erase(key);
  for (const id key : gone.copies) copies.erase(key);
  modules.erase(unloaded.module);
}

void catalogue::apply(const events::kernel_info& info) {
  kernel added{.name = info.name};
  for (const variable_use& use : info.uses) {
    const copy& target = copies[use.variable];
    if (target.module != info.module) {
      throw bad_event(fmt::format("kernel {} uses a variable of another module", info.kernel));
    }
    for (const byte_range bytes : use.fixed) require_inside(target, bytes);
    added.uses.push_back({use, &target});
  }
  module& owner = modules[info.module];
  kernels.add(info.kernel, std::move(added));
  owner.kernels.push_back(info.kernel);
}

void catalogue::apply(const events::call_site& stack) { sites.add(stack.site, {stack.frames}); }

void require_inside(const copy& target, byte_range bytes) {
  if (bytes.begin < bytes.end && bytes.end <= target.size) return;
  throw bad_event(fmt::format("bytes {} up to {} are not a part of {}, which has {}", bytes.begin,
                              bytes.end, target.name, target.size));
}

std::string describe(byte_range bytes) {
  if (bytes.size() == 1) return fmt::format("byte {}", bytes.begin);
  return fmt::format("bytes {} to {}", bytes.begin, bytes.end - 1);
}

}  // namespace cbank::watch
