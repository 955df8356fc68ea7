#include "trim/plan.hpp"

#include <cbank/detail/declaration.hpp>

#include <algorithm>
#include <utility>

#include "binary/device/cubin_header.hpp"
#include "binary/host/declarations.hpp"
#include "binary/host/elf/layout.hpp"
#include "symbols/names.hpp"
#include "trim/evidence.hpp"
#include "trim/host_uses.hpp"

namespace cbank::trim {
namespace {

using namespace cbank::binary;

void ignore(std::size_t) {}

/// One file's copy of a constant.
struct copy {
  std::vector<patch> marks;  ///< As they are now. CBANK_SHARE may have been repeated.
  std::vector<const registration*> registered;
  std::string doubt;
  bool is_read = false;
};

/// By the address of the stand-in.
using copy_map = std::map<std::uint64_t, copy>;

copy_map find_marks(byte_view file, const host_image& host) {
  copy_map copies;
  for (const host::placed_declaration& found : host::find_declarations(host)) {
    copies[found.stand_in].marks.push_back(
        {static_cast<std::uint64_t>(found.flags.data() - file.data()),
         load<std::uint32_t>(found.flags, 0)});
  }
  return copies;
}

void examine_modules(const elf_file& elf, const elf_layout& host, copy_map& copies) {
  std::map<std::uint64_t, std::vector<copy*>> by_module;
  for (auto& [address, copy] : copies) {
    const registration& first = *copy.registered.front();
    if (first.module != first.unit) {
      copy.doubt = "a device link (-rdc) keeps no PTX of its own";
    } else if (copy.registered.size() > 1) {
      copy.doubt = "several modules share its host address";
    } else {
      by_module[first.module].push_back(&copy);
    }
  }
  entry_reader reader;
  for (const elf_section& section : elf.sections()) {
    if (section.name != ".nv_fatbin") continue;
    for_each_fatbin(section.bytes, [&](const fatbin& module) {
      const auto offset = static_cast<std::uint64_t>(module.bytes.data() - section.bytes.data());
      const auto in_module = by_module.extract(host.address_of(section) + offset);
      if (!in_module) return;
      symbol_set wanted;
      for (const copy* copy : in_module.mapped()) wanted.insert(copy->registered.front()->symbol);
      const evidence found = examine(module, wanted, reader);
      for (copy* copy : in_module.mapped()) {
        const std::string_view symbol = copy->registered.front()->symbol;
        copy->is_read = found.named.contains(symbol);
        if (found.debugged.contains(symbol)) copy->doubt = "the debug information of -G names it";
        if (!found.doubt.empty()) copy->doubt = found.doubt;
      }
    });
  }
  for (const auto& [address, unseen] : by_module) {
    for (copy* copy : unseen) copy->doubt = "its module's code is not where cbank looks";
  }
}

bool is_private(const copy& copy, const std::string& name) {
  const std::uint32_t flags = copy.marks.front().flags;
  return (flags & cbank_is_local) != 0 || ((flags & cbank_is_shared) == 0 &&
                                           name.find("(anonymous namespace)") != std::string::npos);
}

void decide(const std::vector<const copy*>& copies, constant_plan& summary,
            std::vector<patch>& patches) {
  const auto must_stay = [](const copy* copy) { return copy->is_read || !copy->doubt.empty(); };
  bool has_holder = std::ranges::any_of(copies, must_stay);
  summary.copies = copies.size();
  for (const copy* copy : copies) {
    const bool is_unread = !must_stay(copy) && std::exchange(has_holder, true);
    summary.unread += is_unread ? 1 : 0;
    if (!copy->is_read && !copy->doubt.empty()) ++summary.doubts[copy->doubt];
    for (const patch& mark : copy->marks) {
      const std::uint32_t flags =
          (mark.flags & ~cbank_is_unread) | (is_unread ? cbank_is_unread : 0U);
      if (flags != mark.flags) patches.push_back({mark.offset, flags});
    }
  }
}

}  // namespace

plan make_plan(byte_view file) {
  const std::string wanted = "only a linked executable or shared library can be trimmed";
  if (!is_elf(file) || is_cubin(file)) throw input_error(wanted);
  const elf_file elf(file);
  if (elf.header().e_type != ET_EXEC && elf.header().e_type != ET_DYN) throw input_error(wanted);
  if (machine_of(elf) == nullptr || elf.header().e_machine != EM_X86_64) {
    return {{}, {}, "cbank reads only x86-64 host code, which says whose copy is whose"};
  }
  const elf_layout host(elf, *machine_of(elf));
  copy_map copies = find_marks(file, host.image());
  if (copies.empty()) {
    return {{}, {}, "it declares no cbank constant"};
  }

  const wrapper_map wrappers = host.wrappers();
  std::vector<std::uint64_t> units;
  for (const auto& [address, wrapper] : wrappers) {
    if (!wrapper.device_link) units.push_back(address);
  }
  host::tracer tracer(host.image());
  const auto calls = find_registrations(host.image(), wrappers, std::move(units), tracer, ignore);
  for (const registration& call : calls) {
    const auto found = copies.find(call.host_address);
    if (found != copies.end()) found->second.registered.push_back(&call);
  }
  // A C++ file declares a constant without having a copy.
  std::erase_if(copies, [](const auto& entry) { return entry.second.registered.empty(); });
  if (copies.empty()) return {{}, {}, "cbank finds no device copy of its constants"};
  std::set<std::uint64_t> stand_ins;
  for (const auto& [address, known] : copies) stand_ins.insert(address);
  for (const auto& [address, why] : doubt_host_uses(stand_ins, tracer))
    copies.at(address).doubt = why;
  examine_modules(elf, host, copies);

  std::map<std::string, std::vector<const copy*>> by_name;
  for (const auto& [address, copy] : copies) {
    std::string name = symbols::source_name(copy.registered.front()->symbol);
    if (!is_private(copy, name)) by_name[std::move(name)].push_back(&copy);
  }
  plan result;
  for (const auto& [name, all] : by_name) decide(all, result.constants[name], result.patches);
  return result;
}

}  // namespace cbank::trim
