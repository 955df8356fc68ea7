#include "runtime/banks/choice.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "runtime/base/libraries.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/copies/residence.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/model/selection.hpp"

namespace cbank::runtime::banks {
namespace {

using variables = std::vector<variable*>;

constexpr const char* tables_stay_shared =
    "tables and buffers are shared by all banks. Keep a pointer in a constant instead";

std::string label_of(const binary_entry& binary) {
  const auto paths = libraries_holding({reinterpret_cast<const void*>(binary.cudart.find_address)});
  return paths.empty() ? "the executable" : paths.front();
}

/// Null if the binary has not registered it.
variable* own_variable(const binary_entry& binary, const void* shadow) {
  variables all = catalog::instance().variables_at(shadow);
  const auto is_own = [&](const variable* one) { return one->home->binary == &binary; };
  if (std::ranges::none_of(all, is_own)) return nullptr;
  if (all.size() == 1) return all.front();
  fail(errc::linking, "several modules have a copy of ", all.front()->name(),
       " behind one host address, and CUDA can reach only one of them");
}

void add_constant(const binary_entry& binary, const record& constant, variables& named) {
  with_name_of(constant, [&] {
    if (constant.is_table()) fail(errc::invalid_argument, tables_stay_shared);
    std::vector<const void*> reached;
    for (const variable_ref& one : catalogue::instance().variables_of(constant).in_files) {
      if (variable* const own = own_variable(binary, one->stand_in)) {
        if (!one->is_unread) named.push_back(own);
        reached.push_back(own->shadow);
      }
    }
    require_no_other_copy(constant, reached);
    if (reached.empty()) fail(errc::no_code, "no .cu file declares it, so no device has a copy");
  });
}

[[noreturn]] void fail_for_stranger(const binary_entry& binary, const void* address) {
  const std::vector<std::string> paths = libraries_holding({address});
  const variables elsewhere = catalog::instance().variables_at(address);
  const std::string own = label_of(binary);
  if (!elsewhere.empty() || (!paths.empty() && paths.front() != own)) {
    fail(errc::linking, "a name belongs to ", paths.empty() ? "the executable" : paths.front(),
         ", and a bank covers only the binary that makes it, which is ", own);
  }
  fail(errc::not_enrolled, "a name is no __constant__ or __device__ variable that ", own,
       " has registered with CUDA. Name a variable whole, and put text in cbank::matching");
}

void add_target(const binary_entry& binary, const cbank_target& target, variables& named) {
  const auto require_whole = [&](bool is_whole, const std::string& name) {
    if (!is_whole) fail(errc::invalid_argument, "name ", name, " whole, not a part of it");
  };
  if (const std::optional<selection> part = try_selection(target)) {
    const record& constant = *part->constant;
    require_whole(constant.is_table() || part->bytes == constant.size, constant.name());
    add_constant(binary, constant, named);
    return;
  }
  variable* const plain = own_variable(binary, target.object);
  if (plain == nullptr) fail_for_stranger(binary, target.object);
  require_whole(
      target.extent == cbank_any_extent || target.extent * target.element_size >= plain->size,
      plain->name());
  named.push_back(plain);
}

void add_matches(const binary_entry& binary, const char* pattern, variables& named) {
  const std::size_t before = named.size();
  std::set<const record*> constants;
  bool has_table = false;
  for (const auto& home : catalog::instance().modules_of(binary)) {
    for (variable& one : home->variables) {
      if (one.kind != cbank_constant_variable && one.is_generated()) continue;
      // A name may hold brackets or a star itself.
      if (one.name() != pattern && fnmatch(pattern, one.name().c_str(), 0) != 0) continue;
      const record* const constant = record_of(one);
      if (constant == nullptr) {
        named.push_back(own_variable(binary, one.shadow));
      } else if (constant->is_table()) {
        has_table = true;
      } else if (constants.insert(constant).second) {
        add_constant(binary, *constant, named);
      }
    }
  }
  if (named.size() != before) return;
  if (has_table) fail(errc::invalid_argument, tables_stay_shared);
  fail(errc::unknown_name, "no variable in ", label_of(binary),
       " has such a name. `cbank ls` prints the names, with their namespaces");
}

/// Zero if the GPU has the variable. Else the linker has dropped it, or its module cannot load.
int absence_of(const variable& one) {
  void* address = nullptr;
  const int status = one.home->binary->cudart.find_address(&address, one.shadow);
  const bool is_dropped = status == cudaErrorInvalidSymbol || status == cudaErrorSymbolNotFound;
  if (status != CUDA_SUCCESS && !is_dropped && !cannot_load(status)) {
    fail_call("cudaGetSymbolAddress", status);
  }
  return status;
}

void refuse_split_state(const choice& chosen) {
  variables managed;
  variables split;
  for (const auto& [home, named] : chosen) {
    for (variable& one : home->variables) {
      if (one.kind == cbank_managed_variable) managed.push_back(&one);
      if (one.kind == cbank_device_variable && !std::ranges::binary_search(named, &one) &&
          !one.is_generated() && !is_read_only(one.shadow) && absence_of(one) == 0) {
        split.push_back(&one);
      }
    }
  }
  if (!managed.empty()) {
    fail(errc::bank,
         "a second load would split __managed__ variables from the host's: ", listed(managed),
         ". Move them to another module, or use a cbank::lease");
  }
  if (!split.empty()) {
    fail(errc::bank, "a second load would split these __device__ variables: ", listed(split),
         ". Name them too, so that each bank has its own, or make them const or a CBANK_BUFFER");
  }
}

}  // namespace

choice choose(const binary_entry& binary, std::span<const cbank_bank_name> names) {
  variables named;
  for (const cbank_bank_name& one : names) {
    if (one.pattern == nullptr) {
      add_target(binary, one.target, named);
    } else {
      with_subject([&] { return text("matching(\"", one.pattern, "\")"); },
                   [&] { add_matches(binary, one.pattern, named); });
    }
  }
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());

  choice chosen;
  with_subject([&] { return listed(named); },
               [&] {
                 int absence = 0;
                 for (variable* one : named) {
                   absence = one->kind == cbank_managed_variable ? 0 : absence_of(*one);
                   if (absence == 0) chosen[one->home].push_back(one);
                 }
                 if (chosen.empty()) {
                   fail(errc::no_code,
                        cannot_load(absence)
                            ? "the program has no code for this GPU that holds it"
                            : "no kernel uses it, and the device linker has dropped it");
                 }
                 refuse_split_state(chosen);
               });
  return chosen;
}

CUdeviceptr original_of(const variable& one) {
  void* address = nullptr;
  const int status = one.home->binary->cudart.find_address(&address, one.shadow);
  if (status != CUDA_SUCCESS) fail_call("cudaGetSymbolAddress", status);
  return unified(address);
}

record* record_of(const variable& one) {
  if (one.kind != cbank_constant_variable) return nullptr;
  const std::optional<location> found = catalogue::instance().locate(one.shadow);
  return found ? found->constant : nullptr;
}

std::string listed(std::span<variable* const> variables) {
  constexpr std::size_t long_enough = 400;
  std::set<std::string_view> distinct;
  for (const variable* one : variables) distinct.insert(one->name());
  std::string names;
  std::size_t left = distinct.size();
  for (const std::string_view name : distinct) {
    if (names.size() > long_enough) return text(names, " and ", left, " more");
    names += text(names.empty() ? "" : ", ", name);
    --left;
  }
  return names;
}

std::string listed(const choice& chosen) {
  variables all;
  for (const auto& [home, named] : chosen) all.insert(all.end(), named.begin(), named.end());
  return listed(all);
}

}  // namespace cbank::runtime::banks
