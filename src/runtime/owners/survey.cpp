#include "runtime/owners/survey.hpp"

#include <driver_types.h>

#include <algorithm>

#include "runtime/base/libraries.hpp"
#include "runtime/base/own_call.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/images.hpp"
#include "runtime/owners/shared.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime {
namespace {

struct found_variable {
  const variable* declared;
  CUdeviceptr address;
  residence* copies;
  bool is_state;
  bool is_written;  ///< By `cbank::set`, perhaps before any binary linked cbank::banks.
};

/// The module in which cudart finds the kernel's stub, or null.
CUmodule module_of(const kernel& wanted) {
  const own_call own;
  const right_of_way first;
  void* function = nullptr;
  const int status = wanted.home->original.cudart->find_function(&function, wanted.stub);
  if (cannot_load(status) || status == cudaErrorInvalidDeviceFunction || is_absent(status))
    return nullptr;
  if (status != CUDA_SUCCESS) fail_call("cudaGetFuncBySymbol", status);
  CUmodule home = nullptr;
  driver().cuFuncGetModule(&home, static_cast<CUfunction>(function));
  return home;
}

lookup find_in(CUmodule home, const char* symbol) {
  return find_variable({.kind = CBANK_MODULE, .handle = home}, nullptr, symbol);
}

class surveyor {
 public:
  surveyor(module& code, context& current) : code_(code) {
    for (const variable& declared : code.variables) add(declared, current);
    if (variables.empty()) return;
    for (const kernel& declared : code.kernels) {
      const bool is_merged = catalogue::instance().kernels_named(declared.stub).size() > 1;
      if (!is_merged && original_ != nullptr) continue;
      CUmodule home = module_of(declared);
      const bool is_own = home != nullptr && (!is_merged || is_original(home));
      if (is_own) original_ = home;
      is_shadowed[declared.index] = is_merged && !is_own;
    }
    if (hidden_state.empty() && (original_ != nullptr || code_.image == nullptr))
      look_for_local_state();
  }

 private:
  module& code_;
  CUmodule original_ = nullptr;

 public:
  std::vector<found_variable> variables;
  std::vector<bool> is_shadowed = std::vector<bool>(code_.kernels.size());
  std::string hidden_state;  ///< Why a second load would split the module, whatever is named.

 private:
  void add(const variable& declared, context& current) {
    if (declared.kind == variable_kind::managed) {
      hidden_state = text("their module has the __managed__ variable ", declared.name());
      return;
    }
    const lookup found = find_variable(code_.original, declared);
    if (!found) return;
    record& constant = *catalogue::instance().registered(declared.stand_in)->constant;
    // This fills the original, if its library came after the last `set`.
    if (constant.made_by != origin::plain && find_residence(constant, current) != nullptr)
      claim_to_read(constant, current, false);
    const bool is_state = declared.kind == variable_kind::device && !declared.is_generated() &&
                          !is_read_only(declared.stand_in);
    residence& copies = residence_of(constant, current);
    const std::scoped_lock lock(copies.mutex);
    variables.push_back({&declared, found.address, &copies, is_state, copies.written});
  }

  bool is_original(CUmodule home) const {
    const auto unmerged = std::ranges::find_if(variables, [](const found_variable& known) {
      return catalogue::instance().registered(known.declared->stand_in)->twin == nullptr;
    });
    const found_variable& sample = unmerged != variables.end() ? *unmerged : variables.front();
    return find_in(home, sample.declared->symbol).address == sample.address;
  }

  void look_for_local_state() {
    if (code_.image == nullptr) {
      hidden_state = "cbank has no image from which to load their module again";
      return;
    }
    const auto candidates = local_symbols_in(code_.image);
    if (!candidates) {
      hidden_state =
          "cbank cannot read their code to look for static variables. If it is compressed, install "
          "libzstd and liblz4";
      return;
    }
    for (const std::string& symbol : *candidates) {
      // That the driver finds these rests on experiment.
      if (symbols::is_toolkit_variable(symbol) || !find_in(original_, symbol.c_str())) continue;
      hidden_state =
          text("their module has the static variable ", printable(symbols::source_name(symbol)));
      return;
    }
  }
};

}  // namespace

std::shared_ptr<site> survey(ledger& books, module& code) {
  std::unique_lock lock(books.mutex);
  std::shared_ptr<site> where = books.site_of(code);
  if (where->is_surveyed) return where;
  lock.unlock();
  const relaxed_capture relaxed;
  surveyor found(code, *books.where);
  lock.lock();
  if (where->is_surveyed) return where;
  for (const found_variable& known : found.variables) {
    const std::shared_ptr<account>& variable =
        books.account_of(*known.declared->constant, *known.copies);
    variable->sites.push_back({where, where->members.size()});
    variable->version = 0;
    known.copies->is_followed = true;
    if (known.is_written && !variable->is_named) count_write(*variable, variable->whole(), false);
    if (variable->is_named) where->named.push_back(where->members.size());
    where->members.push_back({variable, known.declared, known.is_state});
    where->original->slots.push_back({known.address});
  }
  where->is_shadowed = std::move(found.is_shadowed);
  where->hidden_state = std::move(found.hidden_state);
  where->is_surveyed = true;
  ++where->layout;
  return where;
}

}  // namespace cbank::runtime
