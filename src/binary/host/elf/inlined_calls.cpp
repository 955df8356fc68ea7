#include "binary/host/elf/inlined_calls.hpp"

#include <dwarf.h>

#include <algorithm>

namespace cbank::binary {
namespace {

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

}  // namespace

// dwarf_getscopes finds nothing in a namespace, where clang puts functions, nor when the callee is
// described in another unit, as with -flto.
std::vector<inlined_call> inlined_calls_at(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  std::vector<inlined_call> calls;
  std::vector<Dwarf_Die> pending;
  Dwarf_Die next;
  if (dwarf_child(&unit, &next) == 0) pending.push_back(next);
  // Only in a damaged file does the walk turn back.
  for (Dwarf_Off reached = 0; !pending.empty() && dwarf_dieoffset(&pending.back()) > reached;) {
    Dwarf_Die die = pending.back();
    pending.pop_back();
    reached = dwarf_dieoffset(&die);
    const int tag = dwarf_tag(&die);
    const bool inlined = tag == DW_TAG_inlined_subroutine;
    if ((inlined || tag == DW_TAG_subprogram) && dwarf_haspc(&die, address) == 1) {
      pending.clear();
      if (inlined) {
        calls.push_back({dwarf_diename(&die),
                         dwarf_filesrc(files, number_of(die, DW_AT_call_file), nullptr, nullptr),
                         number_of(die, DW_AT_call_line)});
      }
    } else if (dwarf_siblingof(&die, &next) == 0) {
      pending.push_back(next);
    }
    if (dwarf_child(&die, &next) == 0) pending.push_back(next);
  }
  std::ranges::reverse(calls);
  return calls;
}

}  // namespace cbank::binary
