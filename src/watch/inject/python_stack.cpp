#include "watch/inject/python_stack.hpp"

#include <dlfcn.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string_view>

namespace cbank::watch {
namespace {

constexpr std::ptrdiff_t none = -1;

struct layout {
  std::string_view version;
  std::ptrdiff_t frame;     ///< In a thread's state.
  std::ptrdiff_t indirect;  ///< In the struct that `frame` leads to first, if there is one.
  std::ptrdiff_t previous;
  std::ptrdiff_t code;
  std::ptrdiff_t instruction;
  bool is_index;  ///< The instruction is an index, not a pointer.
};

constexpr auto layouts = std::to_array<layout>({
    {"3.10.", 24, none, 24, 32, 96, true},
    {"3.11.", 56, 8, 48, 32, 56, false},
    {"3.12.", 56, 0, 8, 0, 56, false},
    {"3.13.", 72, none, 8, 0, 56, false},
    {"3.14.", 72, none, 8, 0, 56, false},
});

// These are fixed by CPython's stable ABI.
constexpr std::ptrdiff_t type_of_object = 8;
constexpr std::ptrdiff_t size_in_type = 32;
constexpr int members_slot = 72;
struct member {
  const char* name;
  int type;
  std::ptrdiff_t offset;
  int flags;
  const char* doc;
};

template <class T = const char*>
T field(const char* object, std::ptrdiff_t offset) {
  T value{};
  std::memcpy(static_cast<void*>(&value), object + offset, sizeof value);
  return value;
}

/// None of these functions allocates or counts references.
struct interpreter {
  layout offsets = {};
  const char* code_type = nullptr;
  std::ptrdiff_t file_in_code = 0;
  std::ptrdiff_t name_in_code = 0;
  const char* (*thread_state)() = nullptr;
  int (*is_running)() = nullptr;
  int (*line_of)(const char* code, int offset) = nullptr;
  std::ptrdiff_t (*length_of)(const char* text) = nullptr;
  char32_t (*character_of)(const char* text, std::ptrdiff_t index) = nullptr;
};

template <class T>
bool bind(T& target, const char* name) {
  target = reinterpret_cast<T>(::dlsym(RTLD_DEFAULT, name));
  return target != nullptr;
}

std::optional<interpreter> find_interpreter() noexcept {
  interpreter found;
  const char* (*version)() = nullptr;
  const member* (*slot_of)(const char* type, int slot) = nullptr;
  if (!bind(version, "Py_GetVersion") || !bind(slot_of, "PyType_GetSlot") ||
      !bind(found.code_type, "PyCode_Type") || !bind(found.is_running, "Py_IsInitialized") ||
      !bind(found.thread_state, "PyGILState_GetThisThreadState") ||
      !bind(found.line_of, "PyCode_Addr2Line") || !bind(found.length_of, "PyUnicode_GetLength") ||
      !bind(found.character_of, "PyUnicode_ReadChar")) {
    return std::nullopt;
  }
  const std::string_view text = version();
  const auto* known = std::ranges::find_if(
      layouts, [&](const layout& candidate) { return text.starts_with(candidate.version); });
  // A free-threaded build lays its objects out differently, and only it has this function.
  if (known == layouts.end() || ::dlsym(RTLD_DEFAULT, "_Py_DecRefShared") != nullptr)
    return std::nullopt;
  found.offsets = *known;
  for (const member* attribute = slot_of(found.code_type, members_slot);
       attribute != nullptr && attribute->name != nullptr; ++attribute) {
    if (std::string_view(attribute->name) == "co_filename") found.file_in_code = attribute->offset;
    if (std::string_view(attribute->name) == "co_name") found.name_in_code = attribute->offset;
  }
  if (found.file_in_code == 0 || found.name_in_code == 0) return std::nullopt;
  return found;
}

// Found as this library loads: later, dlsym could wait for a thread that is waiting for the
// watcher.
const std::optional<interpreter> python = find_interpreter();

std::string utf8_of(const interpreter& with, const char* text) {
  std::u32string characters;
  for (std::ptrdiff_t i = 0; i < with.length_of(text); ++i) {
    const char32_t character = with.character_of(text, i);
    characters += character >= 0xd800 && character < 0xe000 ? U'\ufffd' : character;
  }
  return std::filesystem::path(characters).string();
}

}  // namespace

std::size_t read_python_stack(std::span<python_frame> frames) {
  if (!python || python->is_running() == 0) return 0;
  const char* state = python->thread_state();
  if (state == nullptr) return 0;
  const layout& at = python->offsets;
  const char* frame = field(state, at.frame);
  if (frame != nullptr && at.indirect != none) frame = field(frame, at.indirect);
  std::size_t count = 0;
  for (; frame != nullptr && count < frames.size(); frame = field(frame, at.previous)) {
    // From 3.14 the low bits are tags. The frames that C code enters through may have no code.
    const auto* code =
        reinterpret_cast<const char*>(field<std::uintptr_t>(frame, at.code) & ~std::uintptr_t{3});
    if (code == nullptr || field(code, type_of_object) != python->code_type) continue;
    const std::int64_t offset =
        at.is_index ? std::int64_t{2} * field<int>(frame, at.instruction)
                    : field(frame, at.instruction) -
                          (code + field<std::ptrdiff_t>(python->code_type, size_in_type));
    frames[count++] = {code, field(code, python->file_in_code), offset};
  }
  return count;
}

stack_frame describe(const python_frame& frame) {
  if (!python) return {};
  const int line = python->line_of(frame.code, static_cast<int>(frame.offset));
  return {.function = utf8_of(*python, field(frame.code, python->name_in_code)),
          .file = utf8_of(*python, frame.file),
          .line = static_cast<std::uint64_t>(std::max(line, 0)),
          .python = true};
}

}  // namespace cbank::watch
