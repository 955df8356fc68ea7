#include "runtime/api/own_constants.hpp"

#include <cstring>
#include <map>
#include <memory>

#include "runtime/base/immortal.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime {
namespace {

/// What a C++ file's declaration would hold.
struct declaration {
  std::string name;
  std::vector<std::byte> initial;
  std::vector<std::byte> shadow;
  cbank_enrolment* enrolment = nullptr;
};

struct declarations {
  std::mutex mutex;
  std::map<const record*, std::unique_ptr<declaration>> all;
};

}  // namespace

record* declare_own(const cbank_constant_options& options) {
  constexpr std::size_t bank_bytes = 65536;
  const bool is_table = options.entry_bytes != 0;
  if (is_table ? options.bytes != 0 || options.initial != nullptr
               : options.bytes == 0 || options.bytes > bank_bytes) {
    fail(errc::invalid_argument,
         "a constant needs 1 to 65,536 `bytes`. A table needs `entry_bytes`, and starts empty");
  }
  const std::size_t size = is_table ? sizeof(descriptor) : options.bytes;
  auto own = std::make_unique<declaration>(
      declaration{options.name, std::vector<std::byte>(size), std::vector<std::byte>(size)});
  if (options.initial != nullptr) std::memcpy(own->initial.data(), options.initial, size);
  const cbank_declaration declared{own->shadow.data(),
                                   options.initial != nullptr ? own->initial.data() : nullptr,
                                   size,
                                   options.entry_bytes,
                                   own->name.c_str(),
                                   "",
                                   nullptr,
                                   nullptr};
  const cbank_details details{sizeof details, nullptr, 0, cbank_is_local | cbank_has_plain_name,
                              nullptr,        nullptr};
  cbank_enrol_in(&own->enrolment, &declared, &details);
  record* const constant =
      registry::instance().locate(own->shadow.data()).value_or(location{}).constant;
  const std::scoped_lock lock(immortal<declarations>().mutex);
  immortal<declarations>().all[constant] = std::move(own);
  return constant;
}

void forget_own(const record& constant) {
  std::unique_lock lock(immortal<declarations>().mutex);
  const auto ending = immortal<declarations>().all.extract(&constant);
  lock.unlock();
  about(constant, [&] {
    if (!ending)
      fail(errc::invalid_argument, "cbank_constant_declare did not make it, or it has ended");
  });
  cbank_withdraw_all(&ending.mapped()->enrolment);
}

}  // namespace cbank::runtime
