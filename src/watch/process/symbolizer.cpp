#include "watch/process/symbolizer.hpp"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "binary/host/elf/inlined_calls.hpp"
#include "symbols/names.hpp"

namespace cbank::watch {
namespace {

using namespace std::string_view_literals;

/// The caller, and one more in case that is a kernel's host stub.
constexpr std::size_t kept_frames = 2;

std::string text(const char* maybe_null) { return maybe_null != nullptr ? maybe_null : ""; }

/// Asks each unit, since clang writes no address index.
Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = nullptr;
  while ((unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr) {
    if (dwarf_haspc(unit, address - bias) == 1) break;
  }
  return unit;
}

std::vector<stack_frame> frames_at(Dwfl_Module* module, stack_frame frame) {
  std::vector<stack_frame> frames;
  if (module != nullptr) {
    GElf_Off inside = 0;
    GElf_Sym symbol{};
    const char* name =
        dwfl_module_addrinfo(module, frame.offset, &inside, &symbol, nullptr, nullptr, nullptr);
    if (name != nullptr && inside < symbol.st_size) frame.function = symbols::demangle(name);

    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = unit_at(module, frame.offset, bias);
    if (Dwarf_Line* line = dwarf_getsrc_die(unit, frame.offset - bias)) {
      int number = 0;
      dwarf_lineno(line, &number);
      frame.file = text(dwarf_linesrc(line, nullptr, nullptr));
      frame.line = static_cast<std::uint64_t>(number);
      for (const binary::inlined_call& call :
           binary::inlined_calls_at(*unit, frame.offset - bias)) {
        frames.push_back(frame);
        frames.back().function = text(call.callee);
        frame.file = text(call.file);
        frame.line = call.line;
      }
    }
  }
  frames.push_back(std::move(frame));
  return frames;
}

bool is_toolkit_library(std::string_view name) {
  return std::ranges::any_of(std::array{"libcuda.so"sv, "libcudart"sv, "libcupti"sv, "libcbank"sv},
                             [&](std::string_view start) { return name.starts_with(start); });
}

/// Whether a frame in the user's own binary belongs to the static runtime, to code that nvcc
/// generated, or to a header of CUDA or cbank.
bool is_toolkit_frame(const stack_frame& frame) {
  const auto named = [&](std::string_view part) {
    const std::size_t at = frame.function.find(part);
    return at < frame.function.find_first_of("<(") && (at == 0 || frame.function[at - 1] == ' ');
  };
  if (named("__device_stub") || named("__wrapper__device_stub")) return true;
  if (frame.file.empty()) {
    return std::ranges::any_of(std::array{"cuda"sv, "__cuda"sv, "libcudart_static"sv, "cbank::"sv},
                               named);
  }
  return frame.file.find("include/cbank/") != std::string::npos ||
         std::ranges::any_of(std::array{"/cuda_runtime.h"sv, "/device_functions.h"sv,
                                        "/host_runtime.h"sv, ".stub.c"sv},
                             [&](std::string_view end) { return frame.file.ends_with(end); });
}

/// With cbank::banks, a CUDA call first goes to a linker wrapper. Every frame below that is
/// cbank's.
bool is_bank_entry(Dwfl_Module* module, std::uint64_t offset) {
  const std::string name = text(dwfl_module_addrname(module, offset));
  return name.starts_with("__wrap_cuda") || name.starts_with("__wrap___cuda");
}

/// 0 for a user's script. An installed application ranks before the frameworks that it calls.
int distance_from_user(const stack_frame& frame) {
  const auto is_in = [&](std::string_view folder) {
    return frame.file.find(folder) != std::string::npos;
  };
  if (frame.file.starts_with("<frozen") || frame.file == "<shim>") return 3;
  if (!is_in("-packages/")) return is_in("/lib/python3") ? 3 : 0;
  return std::ranges::any_of(
             std::array{"/torch/"sv, "/cupy/"sv, "/cupyx/"sv, "/numba"sv, "/triton/"sv, "/cuda/"sv},
             is_in)
             ? 2
             : 1;
}

}  // namespace

Dwfl_Module* symbolizer::open(const std::string& path) {
  // Separate debug files are found by build id. The standard search would also ask the network.
  static const Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_build_id_find_debuginfo,
                                        dwfl_offline_section_address, nullptr};
  const auto [at, fresh] = objects_.try_emplace(path);
  if (fresh) {
    at->second.session.reset(dwfl_begin(&callbacks), dwfl_end);
    Dwfl* session = at->second.session.get();
    at->second.module = dwfl_report_elf(session, path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session, nullptr, nullptr);
  }
  return at->second.module;
}

void symbolizer::resolve(host_place& place) {
  if (place.object.empty()) return;
  Dwfl_Module* module =
      open(std::exchange(place.object, std::filesystem::path(place.object).filename()));
  GElf_Off inside = 0;
  GElf_Sym symbol{};
  const char* name =
      dwfl_module_addrinfo(module, place.offset, &inside, &symbol, nullptr, nullptr, nullptr);
  if (name == nullptr || inside >= symbol.st_size) return;
  place.symbol = symbols::source_name(name);
  place.size = symbol.st_size;
  place.inside = inside > 0;
}

void symbolizer::resolve(events::call_site& stack) {
  if (!stack.frames.empty() && stack.frames[0].python) {
    stack.frames = {std::ranges::min(stack.frames, {}, distance_from_user)};
    return;
  }
  std::vector<stack_frame> kept;
  const auto entry =
      std::find_if(stack.frames.rbegin(), stack.frames.rend(), [&](const stack_frame& raw) {
        return !is_toolkit_library(std::filesystem::path(raw.object).filename().string()) &&
               is_bank_entry(open(raw.object), raw.offset);
      });
  for (stack_frame raw : std::span(entry.base(), stack.frames.end())) {
    if (kept.size() == kept_frames) break;
    const std::string path =
        std::exchange(raw.object, std::filesystem::path(raw.object).filename());
    if (is_toolkit_library(raw.object)) continue;
    for (stack_frame& frame : frames_at(open(path), raw)) {
      if (kept.size() < kept_frames && !is_toolkit_frame(frame)) kept.push_back(std::move(frame));
    }
  }
  stack.frames = std::move(kept);
}

}  // namespace cbank::watch
