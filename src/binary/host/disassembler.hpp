// Decodes machine code, through Capstone.
#pragma once

#include <capstone/capstone.h>

#include <stdexcept>

#include "binary/host/image.hpp"

namespace cbank::binary::host {

class disassembler {
 public:
  disassembler(cs_arch architecture, cs_mode mode) {
    if (cs_open(architecture, mode, &handle_) != CS_ERR_OK) {
      throw std::runtime_error("this build of Capstone lacks a processor that cbank needs");
    }
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
    instruction_ = cs_malloc(handle_);
  }
  disassembler(const disassembler&) = delete;
  disassembler& operator=(const disassembler&) = delete;
  ~disassembler() {
    cs_free(instruction_, 1);
    cs_close(&handle_);
  }

  /// Skips `unit` bytes at an instruction that is newer than Capstone, and returns false if it did.
  template <class Visit>
  bool run(const host_function& function, std::size_t unit, Visit visit) {
    const std::uint8_t* next = function.code.data();
    std::uint64_t address = function.address;
    bool complete = true;
    for (std::size_t left = function.code.size(); left >= unit;) {
      if (cs_disasm_iter(handle_, &next, &left, &address, instruction_)) {
        visit(*instruction_);
      } else {
        // gold and mold pad with zeros, of which the last can be half an instruction.
        complete = complete && left == 1 && *next == 0;
        next += unit, address += unit, left -= unit;
      }
    }
    return complete;
  }

 private:
  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace cbank::binary::host
