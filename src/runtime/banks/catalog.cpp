#include "runtime/banks/catalog.hpp"

#include <algorithm>
#include <ranges>

#include "runtime/base/immortal.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime::banks {
namespace {

template <class Entity>
using by_address = std::unordered_multimap<const void*, Entity*>;

template <class Entity>
auto find_in(by_address<Entity>& all, const void* host, const device_module& home) {
  const auto [first, last] = all.equal_range(host);
  const auto found =
      std::find_if(first, last, [&](const auto& one) { return one.second->home == &home; });
  return found != last ? found : all.end();
}

template <class Entity>
std::vector<Entity*> all_at(const by_address<Entity>& all, const void* host) {
  std::vector<Entity*> found;
  for (auto [one, last] = all.equal_range(host); one != last; ++one) found.push_back(one->second);
  return found;
}

}  // namespace

void variable::read_symbol() const {
  std::call_once(symbol_read_, [&] {
    name_ = symbols::source_name(symbol);
    const bool is_ours = name_.find("cbank_") != std::string::npos &&
                         (name_.ends_with("_probe") || name_.ends_with("_cbank_entry"));
    // A program may have a namespace `cuda` too. What the toolkit declares there is empty.
    const bool may_be_the_toolkits = size == 1 || name_.find("::") == std::string::npos;
    generated_ = is_ours || (may_be_the_toolkits && symbols::is_toolkit_variable(symbol));
  });
}

const std::string& variable::name() const {
  read_symbol();
  return name_;
}

bool variable::is_generated() const {
  read_symbol();
  return generated_;
}

catalog& catalog::instance() { return immortal<catalog>(); }

binary_entry& catalog::add_binary() {
  const std::scoped_lock lock(mutex_);
  return *binaries_.emplace_back(std::make_unique<binary_entry>());
}

void catalog::add_module(binary_entry& binary, const void* key, const void* image) {
  auto fresh = std::make_shared<device_module>();
  fresh->binary = &binary;
  fresh->key = key;
  fresh->image = image;
  const std::scoped_lock lock(mutex_);
  binary.modules.push_back(std::move(fresh));
}

void catalog::add_entity(binary_entry& binary, const void* key, cbank_entity_kind kind,
                         const void* host, const char* symbol, std::size_t size) {
  const std::scoped_lock lock(mutex_);
  const auto newest_first = binary.modules | std::views::reverse;
  const auto found = std::ranges::find(newest_first, key, &device_module::key);
  if (found == newest_first.end()) return;
  device_module& home = **found;
  // Under -rdc, each file that uses a template or an inline variable registers it.
  if (kind == cbank_kernel) {
    if (find_in(kernels_, host, home) != kernels_.end()) return;
    kernel& added = home.kernels.emplace_back();
    added.home = &home;
    added.stub = host;
    added.symbol = symbol;
    kernels_.emplace(host, &added);
  } else if (find_in(variables_, host, home) == variables_.end()) {
    variables_.emplace(host, &home.variables.emplace_back(&home, kind, host, symbol, size));
  }
}

void catalog::remove(binary_entry& binary) {
  const std::scoped_lock lock(mutex_);
  for (const auto& home : binary.modules) {
    for (const kernel& one : home->kernels) kernels_.erase(find_in(kernels_, one.stub, *home));
    for (const variable& one : home->variables) {
      variables_.erase(find_in(variables_, one.shadow, *home));
    }
  }
  std::erase_if(aliases_, [&](const auto& one) { return one.second.binary == &binary; });
  binary.modules = decltype(binary.modules)();
}

std::vector<std::shared_ptr<device_module>> catalog::modules_of(const binary_entry& binary) {
  const std::shared_lock lock(mutex_);
  return binary.modules;
}

std::vector<kernel*> catalog::kernels_at(const void* stub) {
  const std::shared_lock lock(mutex_);
  return all_at(kernels_, stub);
}

std::vector<variable*> catalog::variables_at(const void* shadow) {
  const std::shared_lock lock(mutex_);
  return all_at(variables_, shadow);
}

void catalog::add_alias(const void* handle, alias meaning) {
  const std::scoped_lock lock(mutex_);
  aliases_.insert_or_assign(handle, std::move(meaning));
}

void catalog::remove_alias(const void* handle, std::uint64_t context) {
  const std::scoped_lock lock(mutex_);
  const auto found = aliases_.find(handle);
  if (found != aliases_.end() && found->second.context == context) aliases_.erase(found);
}

std::optional<alias> catalog::find_alias(const void* handle) {
  const std::shared_lock lock(mutex_);
  const auto found = aliases_.find(handle);
  return found != aliases_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace cbank::runtime::banks
