// Makes a bank, in three steps:
//
// 1. Load each module, with all its kernels. A kernel that loaded at its first launch would wait
//    there for every other stream (seen, not documented).
// 2. With uploads held up, copy the values that the program has changed, and join the lists that
//    later uploads go by. A variable that nobody has written keeps its own initialiser, which may
//    hold an address inside its own load.
// 3. Copy function attributes.

#include <algorithm>
#include <map>

#include "runtime/banks/bank.hpp"
#include "runtime/banks/choice.hpp"
#include "runtime/banks/gate.hpp"
#include "runtime/banks/overlay.hpp"
#include "runtime/base/driver.hpp"
#include "runtime/copies/joining.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/extras/extra_state.hpp"
#include "runtime/model/catalogue.hpp"
#include "symbols/bank_mark.hpp"

namespace cbank::runtime::banks {
namespace {

void refuse_graphs(const graph_token& graphs, const std::string& name) {
  if (!graphs.has_graphs_after_grace()) return;
  fail(errc::bank, "a graph uploads ", name,
       ", and would miss the new bank's copy. Make the bank before the capture, or name that "
       "constant too");
}

/// Whether cudart takes `one` for its stub, which other modules have registered as well.
bool is_the_one_in_use(const kernel& one, const variable& neighbour) {
  void* function = nullptr;
  const int status = one.home->binary->cudart.find_function(&function, one.stub);
  if (cannot_load(status)) return false;
  if (status != CUDA_SUCCESS) fail_call("cudaGetFuncBySymbol", status);
  CUmodule home = nullptr;
  CUdeviceptr address = 0;
  driver().cuFuncGetModule(&home, static_cast<CUfunction>(function));
  return succeeds_unless(CUDA_ERROR_NOT_FOUND, driver().cuModuleGetGlobal, &address, nullptr, home,
                         neighbour.symbol) &&
         address == original_of(neighbour);
}

}  // namespace

class creation {
 public:
  creation(bank& fresh, const bank* enclosing) : bank_(fresh), enclosing_(enclosing) {}

  void run(const choice& chosen) {
    for (const auto& [home, named] : chosen) add_load(*home, named);
    join();
    for (const auto& [stub, one] : bank_.kernels_) {
      catalog::instance().add_alias(
          one.function, {&bank_.binary, stub, stub, bank_.owner->id, bank_.weak_from_this()});
    }
    const std::shared_lock inside(gate::instance());
    for (const auto& [stub, one] : bank_.kernels_) bank_.copy_attributes(*one.declared);
  }

 private:
  /// One of cbank's constants or tables, and its copies in the new loads.
  struct constant {
    std::shared_ptr<residence> shared;
    std::vector<const loaded_variable*> copies;
    std::unique_ptr<pause> paused;
  };

  void add_load(device_module& home, std::span<variable* const> named) {
    load& fresh = *bank_.loads_.emplace_back(take_load(home));
    CUdeviceptr nowhere = 0;
    succeeds_unless(CUDA_ERROR_NOT_FOUND, driver().cuLibraryGetGlobal, &nowhere, nullptr,
                    fresh.library, symbols::bank_mark);
    // The device linker drops what no kernel uses, and the host still registers it.
    for (variable& one : home.variables) {
      loaded_variable own{&one, 0, 0, std::ranges::binary_search(named, &one)};
      if (succeeds_unless(CUDA_ERROR_NOT_FOUND, driver().cuLibraryGetGlobal, &own.address,
                          &own.size, fresh.library, one.symbol)) {
        add_variable(bank_.variables_.emplace(one.shadow, own).first->second, fresh);
      } else if (own.named) {
        fail_call(driver().cuLibraryGetGlobal.name, CUDA_ERROR_NOT_FOUND);
      }
    }
    for (const kernel& one : home.kernels) {
      loaded_kernel own{&one, &fresh, nullptr, nullptr};
      if (!succeeds_unless(CUDA_ERROR_NOT_FOUND, driver().cuLibraryGetKernel, &own.handle,
                           fresh.library, one.symbol)) {
        continue;
      }
      const bool is_merged = catalog::instance().kernels_at(one.stub).size() > 1;
      if (is_merged && !is_the_one_in_use(one, *named.front())) continue;
      driver().cuKernelGetFunction(&own.function, own.handle);
      bank_.kernels_.emplace(one.stub, own);
    }
  }

  void add_variable(const loaded_variable& own, load& in) {
    if (in.named.contains(own.declared)) stale_.insert(&own);
    if (own.named) in.named.insert(own.declared);
    if (record* const known = record_of(*own.declared)) {
      for (const variable_ref& copy : catalogue::instance().variables_of(*known).in_files) {
        if (copy->stand_in == own.declared->shadow && copy->is_unread) return;
      }
      constant& entry = constants_[known];
      // This fills the original too, if its library came after the last `set`.
      if (entry.shared == nullptr) {
        entry.shared = claim_to_read(*known, *bank_.owner, false)->shared();
      }
      entry.copies.push_back(&own);
    } else if (own.named) {
      own_state(catalogue::instance().add_plain(own.declared->shadow));
    }
  }

  residence& own_state(const record& named) {
    auto state = std::make_shared<residence>();
    state->context = bank_.owner->id;
    return *(bank_.own_states_[&named] = std::move(state));
  }

  void join() {
    const std::scoped_lock closed(gate::instance());
    for (auto& [known, entry] : constants_) {
      entry.paused = std::make_unique<pause>(*entry.shared);
      if (!entry.copies.front()->named) refuse_graphs(entry.shared->graphs, known->name());
      if (entry.shared->written) stale_.insert(entry.copies.begin(), entry.copies.end());
    }
    copy_values();
    for (auto& [known, entry] : constants_) adopt(*known, entry);
    for (const auto& one : bank_.loads_) one->of->banks.push_back(&bank_);
    constants_.clear();
  }

  /// Where the variable's value is, or zero if that is its initialiser.
  CUdeviceptr source_of(const loaded_variable& own) const {
    variable& one = *own.declared;
    if (own.named && enclosing_ != nullptr) {
      const loaded_variable* const outer = enclosing_->find_variable(one.shadow);
      if (outer != nullptr && outer->named) return outer->address;
    }
    const history past = one.with_history(bank_.owner->id, [](const history& all) { return all; });
    if (!own.named) {
      refuse_graphs(past.graphs, one.name());
      if (past.address_taken) {
        fail(errc::bank, "the program or a graph's node has the address of ", one.name(),
             ", and a write there would miss the new bank's copy. Name that constant too");
      }
    }
    const bool kernels_write = own.named && one.kind == cbank_device_variable;
    const bool has_changed =
        past.written || past.address_taken || kernels_write || stale_.contains(&own);
    return has_changed ? original_of(one) : 0;
  }

  void copy_values() const {
    std::vector<transfer> transfers;
    for (const auto& [shadow, own] : bank_.variables_) {
      if (const CUdeviceptr from = source_of(own))
        transfers.push_back({own.address, from, own.size});
    }
    if (transfers.empty()) return;
    wait_for_context();  // Any stream may still hold a write.
    CUstream stream = bank_.owner->own_stream();
    for (const transfer& one : transfers) {
      driver().cuMemcpyAsync(one.to, one.from, one.bytes, stream);
    }
    driver().cuStreamSynchronize(stream);
  }

  void adopt(const record& known, constant& entry) {
    if (!entry.copies.front()->named) {
      bank_.shared_states_.push_back(entry.shared);
      for (const loaded_variable* one : entry.copies) {
        entry.paused->add_extra(bank_.id, one->address);
      }
      return;
    }
    residence& state = own_state(known);
    auto copies = std::make_shared<copy_list>();
    for (const loaded_variable* one : entry.copies)
      copies->push_back({device_copy::place::file, 0, one->address});
    state.copies = std::move(copies);
    // Files without code for this GPU count too: they have no kernel that could miss a value.
    for (const variable_ref& one : catalogue::instance().variables_of(known).in_files) {
      const auto registered = catalog::instance().variables_at(one->stand_in);
      if (!registered.empty() && registered.front()->home->binary == &bank_.binary) {
        state.banked_shadows.push_back(one->stand_in);
      }
    }
    residence* const outer = enclosing_ != nullptr ? enclosing_->find_state(known) : nullptr;
    extras_of(known, state)
        .holds.add(extras_of(known, outer != nullptr ? *outer : *entry.shared).holds.ranges());
  }

  bank& bank_;
  const bank* enclosing_;
  std::map<record*, constant> constants_;
  std::set<const loaded_variable*> stale_;  ///< Changed by `set`, or by an earlier bank.
};

std::shared_ptr<bank> bank::create(binary_entry& binary, std::span<const cbank_bank_name> names,
                                   const bank* enclosing) {
  const own_call own_calls;
  context& current = *current_binding(binary.cudart.select_device).state;
  const relaxed_capture relaxed;
  const choice chosen = choose(binary, names);
  auto fresh = std::make_shared<bank>(binary, current);
  fresh->label_ = listed(chosen);
  if (enclosing != nullptr && enclosing->owner != fresh->owner) enclosing = nullptr;
  with_subject([&] { return fresh->label_; }, [&] { creation(*fresh, enclosing).run(chosen); });
  return fresh;
}

}  // namespace cbank::runtime::banks
