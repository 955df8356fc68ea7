#include "runtime/fronts/driver/sources.hpp"

#include <array>
#include <cstring>
#include <shared_mutex>
#include <unordered_map>

#include "runtime/base/cache_entry.hpp"
#include "runtime/base/immortal.hpp"
#include "runtime/streams/context.hpp"
#include "symbols/fatbin_headers.hpp"

namespace cbank::runtime::layer {
namespace {

struct listed_placement {
  placement where;
  std::uint64_t buffer;  ///< The id of the allocation around it, which ends with its context.
};

struct program_state {
  std::shared_mutex mutex;
  std::unordered_map<void*, source_ref> sources;  ///< By library, and by module.
  std::map<CUdeviceptr, listed_placement> placements;
  std::unordered_map<const void*, kernel_handle> kernels;
};

program_state& program() { return immortal<program_state>(); }

/// Changes with every answer that a thread may have kept.
std::atomic<std::uint64_t> changes{1};

template <class Key, class Answer>
struct kept_answer {
  bool is_for(Key wanted) const {
    return key == wanted && age == changes.load(std::memory_order_acquire);
  }

  std::uint64_t age;
  Key key;
  Answer answer;
};

using kept_lookup = kept_answer<void*, placement>;

kept_lookup& last_lookup(void* handle, const char* symbol) {
  thread_local std::array<kept_lookup, 32> recent{};
  return cache_entry(
      recent, reinterpret_cast<std::uintptr_t>(handle) ^ reinterpret_cast<std::uintptr_t>(symbol));
}

/// Hold the lock. cudart 11 loads its modules by calls that the layer cannot see.
const source_ref& source_of(void* handle, int kind) {
  source_ref& known = program().sources[handle];
  if (known == nullptr) {
    known = std::make_shared<source>();
    known->original = {.kind = kind, .handle = handle};
  }
  return known;
}

/// Hold the lock.
void drop(source& ending) {
  ending.has_ended = true;
  std::erase_if(program().sources,
                [&](const auto& entry) { return entry.second.get() == &ending; });
  std::erase_if(program().placements,
                [&](const auto& entry) { return &entry.second.where.of->home == &ending; });
  std::erase_if(program().kernels, [&](const auto& entry) { return entry.second.home == &ending; });
  ++changes;
}

}  // namespace

seen_variable& source::variable_named(const std::string& symbol) {
  return variables.try_emplace(symbol, *this, symbol).first->second;
}

void note_load(void* handle, int kind, const void* image) {
  std::uint32_t magic = 0;
  std::memcpy(&magic, image, sizeof magic);
  if (magic != symbols::fatbin_headers::wrapper_magic) return;
  const std::scoped_lock lock(program().mutex);
  source_of(handle, kind)->image = image;
}

void note_module_of(CUlibrary library, CUmodule loaded) {
  const std::scoped_lock lock(program().mutex);
  const source_ref known = source_of(library, CBANK_LIBRARY);
  known->has_aliases = true;
  program().sources[loaded] = known;
}

void note_variable(void* handle, int kind, const char* symbol, byte_range bytes) {
  const std::uint64_t age = changes;
  placement found = variable_around(bytes.begin);
  if (found.of == nullptr && bytes.size() != 0) {
    std::unique_lock lock(program().mutex);
    const source_ref home = source_of(handle, kind);
    lock.unlock();
    std::unique_lock naming(home->mutex);
    found = {&home->variable_named(symbol), bytes, {}};
    naming.unlock();
    // A module may be asked while another context is current.
    found.in.handle = pointer_attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, bytes.begin);
    if (found.in.handle == nullptr) driver().cuCtxGetCurrent(&found.in.handle);
    context_scope inside(found.in.handle);
    found.in.id = current_context_id();
    inside.restore();
    const listed_placement fresh{found, buffer_id(bytes.begin)};
    lock.lock();
    program().placements.try_emplace(bytes.begin, fresh);
    ++changes;
  }
  if (found.of != nullptr) last_lookup(handle, symbol) = {age, handle, found};
}

std::optional<byte_range> recall_variable(void* handle, const char* symbol) {
  const kept_lookup& last = last_lookup(handle, symbol);
  if (!last.is_for(handle) || !last.answer.of->home.is_adopted ||
      last.answer.of->symbol != symbol || last.answer.in.id != current_context_id()) {
    return std::nullopt;
  }
  return last.answer.bytes;
}

void note_kernel(const void* handle, kernel_handle meaning) {
  const std::scoped_lock lock(program().mutex);
  program().kernels[handle] = meaning;
  ++changes;
}

placement variable_around(CUdeviceptr address) {
  thread_local std::array<kept_answer<CUdeviceptr, placement>, 32> recent{};
  auto& last = cache_entry(recent, address);
  if (last.is_for(address)) return last.answer;
  const std::shared_lock lock(program().mutex);
  const auto after = program().placements.upper_bound(address);
  const bool is_inside =
      after != program().placements.begin() && address < std::prev(after)->second.where.bytes.end;
  last = {changes, address, is_inside ? std::prev(after)->second.where : placement{}};
  return last.answer;
}

kernel_handle kernel_behind(const void* handle) {
  thread_local std::array<kept_answer<const void*, kernel_handle>, 64> recent{};
  auto& last = cache_entry(recent, reinterpret_cast<std::uintptr_t>(handle));
  if (last.is_for(handle)) return last.answer;
  const std::shared_lock lock(program().mutex);
  const auto found = program().kernels.find(handle);
  last = {changes, handle, found != program().kernels.end() ? found->second : kernel_handle{}};
  return last.answer;
}

std::vector<source_ref> adopted_sources() {
  std::vector<source_ref> all;
  const std::shared_lock lock(program().mutex);
  for (const auto& [handle, known] : program().sources) {
    if (known->is_adopted && handle == known->original.handle) all.push_back(known);
  }
  return all;
}

source_ref forget_load(void* handle) {
  const std::scoped_lock lock(program().mutex);
  auto ending = program().sources.extract(handle);
  if (!ending) return nullptr;
  // `drop` scans every table, and a program may unload thousands of modules that are in none.
  if (ending.mapped()->has_aliases || !ending.mapped()->variables.empty()) drop(*ending.mapped());
  return ending.mapped();
}

std::vector<source_ref> forget_ended_contexts() {
  std::vector<source_ref> ended;
  const std::scoped_lock lock(program().mutex);
  std::set<std::uint64_t> contexts;
  std::erase_if(program().placements, [&](const auto& entry) {
    if (buffer_id(entry.first) == entry.second.buffer) return false;
    contexts.insert(entry.second.where.in.id);
    source& home = entry.second.where.of->home;
    if (home.original.kind == CBANK_MODULE && !home.has_ended.exchange(true))
      ended.push_back(home.shared_from_this());
    return true;
  });
  if (contexts.empty()) return ended;
  for (const source_ref& gone : ended) drop(*gone);
  std::erase_if(program().kernels,
                [&](const auto& entry) { return contexts.contains(entry.second.context); });
  ++changes;
  return ended;
}

}  // namespace cbank::runtime::layer
