// The part of <cbank/cbank.h> that needs CUDA.

#include <span>
#include <vector>

#include "runtime/fronts/c/arguments.hpp"
#include "runtime/fronts/cxx/copies.hpp"

using namespace cbank::runtime;
using cbank::errc;

int cbank_constant_copy(cbank_constant* constant, size_t offset, const void* source, size_t bytes,
                        void* stream) {
  return c_call("set", [&] {
    const cbank_target target = part(&named_by(constant), offset, bytes);
    return on_target("set", &target, [&](const selection& planned) {
      const queue writer(named_stream(stream));
      if (bytes == 0) return;
      required(static_cast<const char*>(source), "source");
      copy_into(planned, source, kind_of(unified(source)), writer);
    });
  });
}

int cbank_attachment_begin(cbank_constant* constant, const cbank_attach_options* options,
                           cbank_attachment** attachment) {
  return c_call("attach", [&] {
    const cbank_attach_options& known = sized(options, "options");
    if (known.kind != CBANK_MODULE && known.kind != CBANK_LIBRARY) {
      fail(errc::invalid_argument, "the kind must be CBANK_MODULE or CBANK_LIBRARY");
    }
    const cbank_target target = whole(&named_by(constant));
    return cbank_attach(&target, known.kind, known.handle, known.symbol,
                        &required(attachment, "attachment"));
  });
}

int cbank_attachment_end(cbank_attachment* attachment) {
  return attachment != nullptr ? cbank_detach(attachment) : CBANK_OK;
}

int cbank_lease_begin(cbank_constant* const* constants, size_t count, void* stream,
                      cbank_lease** lease) {
  return c_call("lease", [&] {
    std::vector<cbank_target> targets;
    for (record* constant : std::span(&required(constants, "constants"), count)) {
      targets.push_back(whole(constant));
    }
    return cbank_lease_acquire(targets.data(), count, named_stream(stream), named_stream(nullptr),
                               nullptr, &required(lease, "lease"));
  });
}

int cbank_lease_end(cbank_lease* lease) {
  return lease != nullptr ? cbank_lease_release(lease) : CBANK_OK;
}
