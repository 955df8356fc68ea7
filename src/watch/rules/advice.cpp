#include "watch/rules/advice.hpp"

namespace cbank::watch {

bool is_python(const actor& who, const copy& target) {
  return who.called_by().python && target.source.run_time;
}

std::string bank_line(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) {
    list += fmt::format("{}cbank::matching(\"{}\")", list.empty() ? "" : ", ", name);
  }
  return fmt::format("cbank::bank mine({});", list);
}

std::string how_to_separate(const actor& who, const copy& target) {
  if (is_python(who, target)) {
    return "hold a threading.Lock from the upload until stream.synchronize() returns, or pass the "
           "value as a kernel argument";
  }
  if (target.source.run_time) {
    return "load the module once for each stream, hold a lock from the upload until the kernel has "
           "finished, or pass the value as a kernel parameter";
  }
  if (target.source.bank) return "name it in a bank for each caller, or in CBANK_ISOLATE";
  return fmt::format(
      "hold a lock from the upload until the kernel has finished, or give each caller a bank:\n"
      "  {}\n  cbank::bank::scope in(mine);",
      bank_line({&target.name, 1}));
}

advice how_to_unite(const actor& who, const copy& read, const copy& written) {
  const module_source& one = read.source;
  const module_source& other = written.source;
  const char* macro = read.global ? "CBANK_BUFFER" : "CBANK_CONSTANT";
  if (read.context != written.context) {
    return {"Each device and context has its own copy.", "upload it on each device"};
  }
  if (one.run_time || other.run_time) {
    return {"Each module that is compiled or loaded at run time has its own copy.",
            fmt::format("write it through each module's {}, or compile the kernels into one module",
                        who.called_by().python ? "get_global()" : "cuModuleGetGlobal")};
  }
  if (one.object != other.object && !one.object.empty() && !other.object.empty()) {
    return {fmt::format("{} and {} each have their own copy, with or without -rdc.", one.object,
                        other.object),
            fmt::format("declare it with {} and link both with cbank::cbank, not cbank::static; or "
                        "upload it in both",
                        macro)};
  }
  if (read.module == written.module) {
    return {"A static variable has a copy in each .cu file, even with -rdc.",
            fmt::format("declare it with {}, or define it once and declare it extern", macro)};
  }
  return {"Without -rdc, each .cu file gets its own copy.",
          fmt::format("declare it with {}, or define it once and build with -rdc=true", macro)};
}

std::string how_to_measure(const actor& who, const copy& target) {
  if (is_python(who, target)) return "check the array's dtype and shape against the declaration";
  if (target.source.run_time) return "check the byte count and the offset";
  return "check the byte count and the offset, or use cbank::set, which takes them from the type";
}

}  // namespace cbank::watch
