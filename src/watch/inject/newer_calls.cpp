// Driver calls that came after CUDA 13.0. They go by name, so that any toolkit can build this file.
// The parameters are as in the headers of CUPTI 13.5. A call that is not known here is reported.
#include <algorithm>
#include <array>
#include <cctype>

#include "watch/inject/call_table.hpp"

namespace cbank::watch {
namespace {

using namespace std::string_view_literals;

constexpr CUpti_CallbackId first_newer_call = 807;
constexpr CUpti_CallbackId most_newer_calls = 1024;

struct copy_with_attributes {
  CUdeviceptr to;
  CUdeviceptr from;
  std::size_t size;
  const CUmemcpyAttributes* attributes;
  CUstream stream;
};

struct box_with_attributes {
  const CUDA_MEMCPY3D_BATCH_OP* copy;
  unsigned long long flags;
  CUstream stream;
};

/// Calls whose parameters begin as an older one's do, and that mean the same here.
constexpr auto successors = std::to_array<std::pair<std::string_view, CUpti_CallbackId>>({
    {"cuLaunchHostFunc_v2", CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc},
    {"cuStreamBeginRecaptureToGraph", CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2},
    {"cuGraphAddNode_v3", CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode_v2},
    {"cuGraphNodeSetParams_v2", CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetParams},
});

/// These neither queue work nor wait for any.
bool is_harmless(std::string_view name) {
  return std::ranges::any_of(
      std::array{"Get"sv, "Coredump"sv, "LogicalEndpoint"sv, "Multicast"sv, "DevSmResource"sv},
      [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

void choose_handlers(call_table& table, std::string_view name, call_handlers& handlers) {
  const auto* successor =
      std::ranges::find(successors, name, [](const auto& row) { return row.first; });
  if (successor != successors.end()) {
    handlers = table.driver[successor->second];
  } else if (name == "cuMemcpyWithAttributesAsync") {
    on_success(
        [](const recorder& r, const copy_with_attributes& p) {
          const transfer copy{.to = anywhere(p.to),
                              .from = anywhere(p.from),
                              .width = p.size,
                              .read_at_once = p.attributes != nullptr &&
                                              is_read_at_once(p.attributes->srcAccessOrder)};
          r.copy_async({&copy, 1}, p.stream);
        },
        call<copy_with_attributes>{handlers});
  } else if (name == "cuMemcpy3DWithAttributesAsync") {
    on_success(
        [](const recorder& r, const box_with_attributes& p) {
          const transfer copy = transfer_of(*p.copy);
          r.copy_async({&copy, 1}, p.stream);
        },
        call<box_with_attributes>{handlers});
  } else if (!is_harmless(name)) {
    handlers.on_success = [call = std::string(name)](const recorder& r, const void*) {
      r.process.emit(events::blind_spot{
          .feature = "the driver call " + call, .writes = true, .unknown = true});
    };
  }
}

}  // namespace

void add_newer_calls(call_table& table, const call_namer& name_of) {
  table.driver.resize(first_newer_call + most_newer_calls);
  for (CUpti_CallbackId callback = first_newer_call; callback < table.driver.size(); ++callback) {
    std::string_view name = name_of(callback);
    // By experiment, an id that is not in use has a name such as "cuda817".
    if (name.size() < 3 || !name.starts_with("cu") ||
        std::isupper(static_cast<unsigned char>(name[2])) == 0)
      continue;
    const bool per_thread_default = name.ends_with("_ptsz") || name.ends_with("_ptds");
    if (per_thread_default) name.remove_suffix("_ptsz"sv.size());
    choose_handlers(table, name, table.driver[callback]);
    table.driver[callback].per_thread_default = per_thread_default;
  }
}

}  // namespace cbank::watch
