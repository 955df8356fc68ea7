#include "runtime/banks/bank.hpp"

#include <algorithm>
#include <bit>

#include "runtime/banks/gate.hpp"
#include "runtime/base/driver.hpp"
#include "runtime/base/process.hpp"
#include "runtime/copies/joining.hpp"

namespace cbank::runtime::banks {
namespace {

std::atomic<std::uint64_t> last_id{0};
std::atomic<std::size_t> living{0};

template <class Map>
const Map::mapped_type* find_in(const Map& all, typename Map::key_type key) noexcept {
  const auto found = all.find(key);
  return found != all.end() ? &found->second : nullptr;
}

}  // namespace

bank::bank(binary_entry& of, context& in)
    : binary(of), owner(in.shared_from_this()), id(++last_id) {
  driver().cuCtxGetDevice(&device_);
  ++living;
}

bank::~bank() {
  // What fails to go now stays retired, and the next bank's end tries again.
  try {
    end();
  } catch (...) {
    report_current_exception("bank::~bank");
  }
  --living;
}

bool bank::any_exists() noexcept { return living != 0; }

void bank::end() {
  if (loads_.empty()) return;
  remains left{owner, {}, {}, {}};
  {
    const std::scoped_lock closed(gate::instance());
    for (const auto& one : loads_) std::erase(one->of->banks, this);
    for (const auto& [shadow, one] : variables_) {
      if (one.named) continue;
      left.writers.push_back(
          one.declared->with_history(owner->id, [](const history& past) { return past.graphs; }));
    }
    for (const auto& state : shared_states_) {
      const pause paused(*state);
      for (const auto& [shadow, one] : variables_) paused.remove_extra(one.address);
      left.writers.push_back(state->graphs);
    }
  }
  for (const auto& [stub, one] : kernels_) {
    if (!one.in->lent) catalog::instance().remove_alias(one.function, owner->id);
  }
  for (const auto& [constant, state] : own_states_) left.states.push_back(state);
  left.loads.swap(loads_);
  retire(std::move(left));
  sweep(*owner);
}

void bank::close_all(binary_entry& binary) {
  std::vector<std::shared_ptr<bank>> all;
  if (any_exists()) {
    const auto homes = catalog::instance().modules_of(binary);
    const std::shared_lock inside(gate::instance());
    for (const auto& home : homes) {
      for (bank* one : home->banks) all.push_back(one->weak_from_this().lock());
    }
  }
  for (const auto& one : all) {
    if (one != nullptr) guarded("bank", [&] { one->end(); });
  }
  unload_all(binary);
}

binding bank::require_usable() const {
  if (abandoned_) fail(errc::bank, "the bank was destroyed while this scope was in it");
  if (binary.closed) fail(errc::bank, "the library that made the bank has been unloaded");
  const binding bound = current_binding(binary.cudart.select_device);
  if (bound.state == owner.get()) return bound;
  if (owner->has_ended()) {
    fail(errc::bank,
         "the bank's constants went with a device reset, or with their context. Make a "
         "new bank");
  }
  CUdevice current = 0;
  driver().cuCtxGetDevice(&current);
  if (current == device_) fail(errc::bank, "the bank was made in another context of this device");
  fail(errc::bank, "the bank was made on device ", device_, ", and device ", current,
       " is current. Call cudaSetDevice first, or make a bank for each device");
}

const loaded_kernel* bank::find_kernel(const void* stub) const noexcept {
  return find_in(kernels_, stub);
}

const loaded_variable* bank::find_variable(const void* shadow) const noexcept {
  return find_in(variables_, shadow);
}

residence* bank::find_state(const record& constant) const noexcept {
  const auto* const found = find_in(own_states_, &constant);
  return found != nullptr ? found->get() : nullptr;
}

bool bank::holds(CUdeviceptr address) const noexcept {
  return std::ranges::any_of(variables_, [&](const auto& one) {
    return one.second.named && address - one.second.address < one.second.size;
  });
}

// Reading the original, not replaying calls, assumes nothing about what a reset or another device
// does to an attribute.
void bank::copy_attributes(const kernel& original) const {
  const loaded_kernel* const own = find_kernel(original.stub);
  if (own == nullptr || (original.attributes == 0 && original.cache_preference < 0)) return;
  std::optional<context_scope> elsewhere;
  if (current_context_id() != owner->id) {
    if (owner->has_ended()) return;
    elsewhere.emplace(owner->handle);
  }
  static std::mutex one_at_a_time;  // Else an older value could be written last.
  const std::scoped_lock lock(one_at_a_time);
  void* function = nullptr;
  if (const int status = binary.cudart.find_function(&function, original.stub)) {
    fail_call("cudaGetFuncBySymbol", status);
  }
  for (std::uint64_t left = original.attributes; left != 0; left &= left - 1) {
    const auto which = static_cast<CUfunction_attribute>(std::countr_zero(left));
    int wanted = 0;
    int present = 0;
    driver().cuFuncGetAttribute(&wanted, which, static_cast<CUfunction>(function));
    driver().cuFuncGetAttribute(&present, which, own->function);
    if (present != wanted) driver().cuFuncSetAttribute(own->function, which, wanted);
  }
  if (const int preference = original.cache_preference; preference >= 0) {
    driver().cuFuncSetCacheConfig(own->function, static_cast<CUfunc_cache>(preference));
  }
  if (elsewhere) elsewhere->restore();
}

}  // namespace cbank::runtime::banks
