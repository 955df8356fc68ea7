#include "runtime/fronts/driver/object_banks.hpp"

#include <ranges>

#include "runtime/fronts/driver/adoption.hpp"

namespace cbank::runtime::layer {
namespace {

struct object_bank {
  struct part {
    source_ref home;
    std::shared_ptr<bank> values;
  };

  std::mutex mutex;
  std::map<std::pair<std::uint64_t, const seen_variable*>, part> parts;  ///< By context.
};

/// The outermost first. Python keeps a bank alive while it is entered.
thread_local std::vector<object_bank*>* entered_banks = nullptr;

}  // namespace

bool is_in_object_bank() noexcept { return entered_banks != nullptr; }

void take_into_bank(seen_variable& uploaded, const context& current) {
  object_bank& innermost = *entered_banks->back();
  std::unique_lock lock(innermost.mutex);
  if (innermost.parts.contains({current.id, &uploaded})) return;
  lock.unlock();
  // It starts with what the thread sees in the outer banks.
  const bank_scopes outer(&uploaded.home, current);
  const object_bank::part fresh{
      uploaded.home.shared_from_this(),
      std::make_shared<bank>(*uploaded.registered.load()->home->binary, names_of(uploaded))};
  lock.lock();
  innermost.parts.try_emplace({current.id, &uploaded}, fresh);
  lock.unlock();
}

bank_scopes::bank_scopes(const source* home, const context& current) {
  if (entered_banks == nullptr) return;
  std::vector<std::shared_ptr<bank>> wanted;
  for (object_bank* entered : *entered_banks) {
    const std::scoped_lock lock(entered->mutex);
    for (const auto& [key, part] : entered->parts) {
      if (key.first == current.id && !part.home->has_ended &&
          (home == nullptr || part.home.get() == home))
        wanted.push_back(part.values);
    }
  }
  entered_.reserve(wanted.size());
  try {
    for (std::shared_ptr<bank>& values : wanted) entered_.push_back(enter(std::move(values)));
  } catch (...) {
    leave_all();
    throw;
  }
}

void bank_scopes::leave_all() noexcept {
  for (cbank_scope* scope : entered_ | std::views::reverse) leave(scope);
}

#pragma GCC visibility push(default)
extern "C" {

void* cbank_layer_bank_create() { return new object_bank(); }

void cbank_layer_bank_destroy(void* ending) {
  if (!cuda_may_be_gone()) delete static_cast<object_bank*>(ending);
}

void cbank_layer_bank_enter(void* handle) {
  if (entered_banks == nullptr) entered_banks = new std::vector<object_bank*>();
  entered_banks->push_back(static_cast<object_bank*>(handle));
}

/// Returns 0 if the thread is not in that bank.
int cbank_layer_bank_leave(void* handle) {
  if (entered_banks == nullptr) return 0;
  const auto found = std::find(entered_banks->rbegin(), entered_banks->rend(), handle);
  if (found == entered_banks->rend()) return 0;
  entered_banks->erase(std::next(found).base());
  if (entered_banks->empty()) delete std::exchange(entered_banks, nullptr);
  return 1;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace cbank::runtime::layer
