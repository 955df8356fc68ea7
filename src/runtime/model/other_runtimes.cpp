#include "runtime/model/other_runtimes.hpp"

#include <link.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <forward_list>

#include "runtime/base/immortal.hpp"
#include "runtime/base/libraries.hpp"
#include "runtime/model/catalogue.hpp"

// Each runtime carries ELF notes that hold the distance to its state (type 1), and to a function
// that knows its names (type 2). Symbols would not do: version scripts and
// RTLD_LOCAL hide them. Every release keeps this layout.
extern "C" {

__attribute__((used)) std::atomic<std::uint32_t> cbank_runtime_state{0};

__attribute__((used)) bool cbank_runtime_holds(const char* name, std::size_t length) noexcept {
  try {
    return cbank::runtime::catalogue::instance().find({name, length}) != nullptr;
  } catch (...) {
    return true;  // It has the name, with declarations that do not agree.
  }
}
}

asm(R"(
  .pushsection .note.cbank, "a", %note
  .balign 4
  .long 6, 4, 1
  .asciz "cbank"
  .balign 4
  .long cbank_runtime_state - .
  .long 6, 4, 2
  .asciz "cbank"
  .balign 4
  .long cbank_runtime_holds - .
  .popsection
)");

namespace cbank::runtime {
namespace {

__attribute__((constructor)) void begin_runtime() { watch_for_exit(); }

constexpr std::uint32_t in_use = 1;
/// Another runtime has come since this one last looked.
constexpr std::uint32_t other_arrived = 2;

struct runtime {
  std::atomic<std::uint32_t>* state = nullptr;
  decltype(&cbank_runtime_holds) holds = nullptr;
};

void read_notes(std::uintptr_t at, std::uintptr_t end, std::uintptr_t alignment, runtime& into) {
  const auto aligned = [&](std::uintptr_t address) {
    return (address + alignment - 1) & ~(alignment - 1);
  };
  while (at + sizeof(ElfW(Nhdr)) <= end) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(at);
    const std::uintptr_t payload = aligned(at + sizeof *note + note->n_namesz);
    at = aligned(payload + note->n_descsz);
    if (at > end || note->n_namesz != sizeof "cbank") continue;
    if (std::memcmp(note + 1, "cbank", sizeof "cbank") != 0) continue;
    const std::intptr_t distance = *reinterpret_cast<const std::int32_t*>(payload);
    const std::uintptr_t target = payload + static_cast<std::uintptr_t>(distance);
    if (note->n_type == 1) into.state = reinterpret_cast<decltype(into.state)>(target);
    if (note->n_type == 2) into.holds = reinterpret_cast<decltype(into.holds)>(target);
  }
}

/// Those that have had an enrolment. None is ever unloaded.
std::vector<runtime> other_runtimes() {
  std::vector<runtime> all;
  for_each_binary([&](const loaded_binary& binary) {
    runtime found;
    for (const ElfW(Phdr) & segment : binary.segments) {
      if (segment.p_type != PT_NOTE) continue;
      const std::uintptr_t begin = binary.base + segment.p_vaddr;
      read_notes(begin, begin + segment.p_memsz, segment.p_align == 8 ? 8 : 4, found);
    }
    if (found.holds != nullptr && found.state != &cbank_runtime_state &&
        (*found.state & in_use) != 0)
      all.push_back(found);
  });
  return all;
}

/// `known_others` points here while a thread rebuilds the list, so that others wait for the lock.
constinit const std::vector<runtime> placeholder;
constexpr const std::vector<runtime>* outdated = &placeholder;
std::atomic<const std::vector<runtime>*> known_others{nullptr};

[[gnu::cold]] const std::vector<runtime>* look_again() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if ((cbank_runtime_state & other_arrived) != 0 || known_others == outdated) {
    known_others = outdated;
    cbank_runtime_state &= ~other_arrived;
    // Other threads may still read an earlier list.
    known_others =
        &immortal<std::forward_list<std::vector<runtime>>>().emplace_front(other_runtimes());
  }
  return known_others;
}

std::string path_of(const runtime& other) {
  const std::vector<std::string> paths = libraries_holding({other.state});
  return paths.empty() ? "the program" : paths.front();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a full heap, as in the enrolment that follows.
void announce_runtime() noexcept {
  if ((cbank_runtime_state.fetch_or(in_use) & in_use) != 0) return;
  for (const runtime& other : other_runtimes()) {
    *other.state |= other_arrived;
    cbank_runtime_state |= other_arrived;
  }
}

void require_sole_holder(const record& constant) {
  const bool has_new_runtime = (cbank_runtime_state & other_arrived) != 0;
  const std::vector<runtime>* others = known_others;
  if (has_new_runtime || others == outdated) others = look_again();
  if (others == nullptr || constant.is_private) return;
  for (const runtime& other : *others) {
    const std::string& name = constant.name();
    if (!other.holds(name.data(), name.size())) continue;
    fail(errc::linking, "this process has loaded the cbank runtime twice, and ", path_of(other),
         " holds this name too, so each would see only some copies. If they are one constant, link "
         "both against the "
         "same libcbank.so, under its own name. If not, link cbank::static");
  }
}

}  // namespace cbank::runtime
