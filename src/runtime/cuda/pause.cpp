#include "runtime/cuda/pause.hpp"

namespace cbank::runtime::cuda {
namespace {

template <class Edit>
void edit_copies(residence& state, Edit edit) {
  const std::scoped_lock lock(state.mutex);
  auto copies = std::make_shared<copy_list>(*state.copies);
  edit(*copies);
  state.copies = std::move(copies);
}

}  // namespace

pause::pause(residence& state) : state_(state) {
  std::unique_lock lock(state_.mutex);
  state_.filled.wait(lock, [&] { return !state_.filling; });
  state_.filling = true;
  lock.unlock();
  state_.wait_for_users();
}

pause::~pause() {
  const std::scoped_lock lock(state_.mutex);
  state_.filling = false;
  state_.filled.notify_all();
}

bool pause::is_written() const {
  const std::scoped_lock lock(state_.mutex);
  return state_.written;
}

graph_token pause::graphs() const {
  const std::scoped_lock lock(state_.mutex);
  return state_.graphs;
}

void pause::add_mirror(std::uint64_t bank, CUdeviceptr address) const {
  edit_copies(state_, [&](copy_list& all) { all.push_back({first_mirror + bank, address}); });
}

void pause::remove_mirrors(std::uint64_t bank) const {
  edit_copies(state_, [&](copy_list& all) {
    std::erase_if(all, [&](const device_copy& one) { return one.serial == first_mirror + bank; });
  });
}

}  // namespace cbank::runtime::cuda
