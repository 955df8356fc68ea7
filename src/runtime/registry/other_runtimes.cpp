#include "runtime/registry/other_runtimes.hpp"

#include <link.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

#include "runtime/base/failure.hpp"

// Each runtime carries an ELF note that holds the distance to its state. Symbols would not do:
// version scripts and RTLD_LOCAL hide them. Every release keeps this layout.
extern "C" {
__attribute__((used)) std::atomic<std::uint32_t> cbank_runtime_state{0};
}

asm(R"(
  .pushsection .note.cbank, "a", %note
  .balign 4
  .long 6, 4, 1
  .asciz "cbank"
  .balign 4
  .long cbank_runtime_state - .
  .popsection
)");

namespace cbank::runtime {
namespace {

constexpr std::uint32_t in_use = 1;
constexpr std::uint32_t is_not_alone = 2;

void meet(std::atomic<std::uint32_t>& other) {
  if (&other == &cbank_runtime_state || (other & in_use) == 0) return;
  other |= is_not_alone;
  cbank_runtime_state |= is_not_alone;
}

void read_notes(std::uintptr_t at, std::uintptr_t end, std::uintptr_t alignment) {
  const auto aligned = [&](std::uintptr_t address) {
    return (address + alignment - 1) & ~(alignment - 1);
  };
  while (at + sizeof(ElfW(Nhdr)) <= end) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(at);
    const std::uintptr_t payload = aligned(at + sizeof *note + note->n_namesz);
    at = aligned(payload + note->n_descsz);
    if (at > end || note->n_namesz != sizeof "cbank" || note->n_type != 1) continue;
    if (std::memcmp(note + 1, "cbank", sizeof "cbank") != 0) continue;
    const std::intptr_t distance = *reinterpret_cast<const std::int32_t*>(payload);
    meet(*reinterpret_cast<std::atomic<std::uint32_t>*>(payload +
                                                        static_cast<std::uintptr_t>(distance)));
  }
}

}  // namespace

void announce_runtime() noexcept {
  if ((cbank_runtime_state.fetch_or(in_use) & in_use) != 0) return;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void*) {
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type != PT_NOTE) continue;
          const std::uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
          read_notes(begin, begin + segment.p_memsz, segment.p_align == 8 ? 8 : 4);
        }
        return 0;
      },
      nullptr);
}

void require_single_runtime() {
  if ((cbank_runtime_state.load(std::memory_order_relaxed) & is_not_alone) == 0) return;
  fail(errc::linking,
       "this process has loaded the cbank runtime twice, and each sees only some copies. Link "
       "every library against the same libcbank.so, under its own name");
}

}  // namespace cbank::runtime
