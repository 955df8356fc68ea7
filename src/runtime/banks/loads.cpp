#include "runtime/banks/loads.hpp"

#include <algorithm>
#include <list>

#include "runtime/base/driver.hpp"
#include "runtime/base/immortal.hpp"

namespace cbank::runtime::banks {
namespace {

struct store {
  std::mutex mutex;
  std::list<remains> retired;
  std::list<std::unique_ptr<load>> spare;
};

template <class Item, class Test>
std::list<Item> take_if(std::list<Item>& from, Test test) {
  std::list<Item> taken;
  const std::scoped_lock lock(immortal<store>().mutex);
  for (auto one = from.begin(); one != from.end();) {
    const auto at = one++;
    if (test(*at)) taken.splice(taken.end(), from, at);
  }
  return taken;
}

/// A failure leaves the memory to the context's end, and nobody to tell.
void unload(const load& one) { driver().cuLibraryUnload.attempt(one.library); }

}  // namespace

std::unique_ptr<load> take_load(device_module& of) {
  bool found = false;
  auto spare = take_if(immortal<store>().spare, [&](const auto& one) {
    return one->of.get() == &of && !std::exchange(found, true);
  });
  if (!spare.empty()) return std::move(spare.front());

  auto fresh = std::make_unique<load>();
  fresh->of = of.shared_from_this();
  CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;  // Else each load copies the image.
  void* value = reinterpret_cast<void*>(1);
  // The image is the compiler's wrapper around a fat binary. Only that leads to the PTX of each
  // file of a device link. That the driver takes it rests on experiment.
  driver().cuLibraryLoadData(&fresh->library, of.image, nullptr, nullptr, 0U, &option, &value, 1U);
  return fresh;
}

void retire(remains left) {
  if (left.loads.empty()) return;
  auto& all = immortal<store>();
  const std::scoped_lock lock(all.mutex);
  all.retired.push_back(std::move(left));
}

void sweep(context& owner) {
  auto& all = immortal<store>();
  std::list<remains> ending = take_if(all.retired, [](const remains& one) {
    return std::ranges::none_of(one.writers, &graph_token::has_graphs);
  });
  const auto put_back = [&] {
    const std::scoped_lock lock(all.mutex);
    all.retired.splice(all.retired.end(), ending);
  };
  try {
    const relaxed_capture relaxed;
    const auto is_here = [&](const remains& one) { return one.owner.get() == &owner; };
    if (!owner.has_ended()) {
      context_scope inside(owner.handle);
      wait_for_context();
      inside.restore();
    }
    ending.remove_if([&](remains& one) {
      if (!is_here(one) && !one.owner->has_ended()) return false;
      for (std::unique_ptr<load>& each : one.loads) {
        if (!each->lent) {
          unload(*each);
          continue;
        }
        const std::scoped_lock lock(all.mutex);
        all.spare.push_back(std::move(each));
      }
      one.loads.clear();
      return true;
    });
  } catch (...) {
    std::erase_if(ending, [](const remains& one) { return one.loads.empty(); });
    put_back();
    throw;
  }
  put_back();
}

void unload_all(const binary_entry& binary) {
  auto& all = immortal<store>();
  const auto is_own = [&](const auto& one) { return one->of->binary == &binary; };
  auto loads = take_if(all.spare, is_own);
  for (remains& one :
       take_if(all.retired, [&](const remains& left) { return is_own(left.loads.front()); })) {
    std::ranges::move(one.loads, std::back_inserter(loads));
  }
  if (loads.empty()) return;
  const relaxed_capture relaxed;
  for (const auto& one : loads) unload(*one);
}

}  // namespace cbank::runtime::banks
