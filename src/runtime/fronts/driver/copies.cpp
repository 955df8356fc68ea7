// Copies and memsets, in a stream or as a graph's node.

#include <algorithm>
#include <array>

#include "runtime/fronts/driver/adoption.hpp"
#include "runtime/fronts/driver/call_stack.hpp"
#include "runtime/fronts/driver/choosing.hpp"
#include "runtime/fronts/driver/object_banks.hpp"
#include "runtime/fronts/driver/routes.hpp"
#include "runtime/owners/launches.hpp"

namespace cbank::runtime::layer {
namespace {

/// One side of a copy, and the variable that it lies in.
class located_side {
 public:
  located_side(operand given, extent size) : given_(given) {
    const std::size_t rows = (size.depth - 1) * given.height + size.height - 1;
    bytes = rows * given.pitch + size.width;
    if (given.address == nullptr) return;
    first = *given.address + given.offset;
    where = variable_around(first);
  }

  bool is_registered() const { return where.of != nullptr && where.of->registered != nullptr; }

  /// Runs `work` with the variable's context current.
  template <class Work>
  void in_its_context(Work work) const {
    if (where.in.id == current_context_id()) return work(current_context());
    context_scope inside(where.in.handle);
    work(current_context());
    inside.restore();
  }

  /// `writes` tells whether this is the destination.
  copy_side for_runtime(bool writes, bool has_gaps) const {
    if (!is_registered()) return {.address = first, .bytes = bytes};
    copy_side side{.symbol = where.of, .offset = first - where.bytes.begin, .bytes = bytes};
    in_its_context([&](context& owner) {
      prepare_in(where.of->home, owner);
      side.in = &owner;
      if (where.of->treated == treatment::per_call &&
          (!writes || has_gaps || bytes != where.bytes.size()))
        forget_ended_calls({&where.of, 1}, owner,
                           writes ? next_use::writing_a_part : next_use::reading);
      if (writes && is_in_object_bank() && suits_a_bank(*where.of))
        take_into_bank(*where.of, owner);
    });
    if (where.in.id == current_context_id()) side.in = nullptr;
    return side;
  }

  void move_to(CUdeviceptr address) const {
    if (given_.address != nullptr)
      *given_.address = (address != 0 ? address : first) - given_.offset;
  }

  CUdeviceptr first = 0;
  std::size_t bytes = 0;
  placement where;

 private:
  operand given_;
};

/// Threads contend for a shared variable if they keep replacing each other's bytes with others.
void watch_for_contention(seen_variable& uploaded, const located_side& from, const void* thread) {
  constexpr int enough = 3;
  constexpr std::size_t most_bytes = 4096;
  const void* const before = uploaded.last_thread.exchange(thread);
  if (before == nullptr || before == thread || uploaded.handovers >= enough) return;
  if (from.first != 0 && kind_of(from.first) != memory_kind::device) {
    const std::size_t hash = std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(from.first), std::min(from.bytes, most_bytes)});
    if (uploaded.last_hash.exchange(hash) == hash) return;
  }
  if (++uploaded.handovers == enough) tell_of_contention(uploaded);
}

/// Call before the upload.
void see_upload(const located_side& to, const located_side& from, const copy_place& place) {
  thread_local const char this_thread = 0;
  seen_variable& uploaded = *to.where.of;
  source& home = uploaded.home;
  const bool is_for_bank = is_in_object_bank();
  if (!uploaded.was_uploaded || (is_for_bank && !to.is_registered())) {
    to.in_its_context([&](const context&) { adopt_if_needed(uploaded, is_for_bank); });
    if (!is_for_bank || uploaded.treated >= treatment::per_call || !to.is_registered())
      tell_of_treatment(uploaded);
    uploaded.was_unseen = uploaded.was_unseen || !to.is_registered();
    uploaded.was_uploaded = true;
  }
  if (uploaded.treated == treatment::shared && !is_for_bank)
    watch_for_contention(uploaded, from, &this_thread);
  last_unused_upload = &uploaded;
  if (!to.is_registered() || home.has_several_uploaders) return;
  // Any thread may launch a graph.
  const void* first = nullptr;
  if ((!home.first_thread.compare_exchange_strong(first, &this_thread) && first != &this_thread) ||
      is_for_bank || place.stream == nullptr || (has_captured && is_being_captured(place.stream))) {
    home.has_several_uploaders = true;
  }
}

operand operand_of(CUmemorytype type, const void* const& host, CUdeviceptr& device) {
  if (type == CU_MEMORYTYPE_ARRAY) return {};
  // The runtime never moves a side that is in host memory.
  return {type == CU_MEMORYTYPE_HOST
              ? reinterpret_cast<CUdeviceptr*>(const_cast<const void**>(&host))
              : &device};
}

template <class Parameters>
std::pair<operand, operand> operands_of(Parameters& parameters) {
  operand to = operand_of(parameters.dstMemoryType, const_cast<const void*&>(parameters.dstHost),
                          parameters.dstDevice);
  operand from = operand_of(parameters.srcMemoryType, parameters.srcHost, parameters.srcDevice);
  to.pitch = parameters.dstPitch;
  to.offset = parameters.dstY * parameters.dstPitch + parameters.dstXInBytes;
  from.pitch = parameters.srcPitch;
  from.offset = parameters.srcY * parameters.srcPitch + parameters.srcXInBytes;
  return {to, from};
}

/// For the formats of CUDA_ARRAY3D_DESCRIPTOR's own list; the later ones are packed or planar.
std::size_t element_bytes(CUarray array) {
  using describer = CUresult (*)(CUDA_ARRAY3D_DESCRIPTOR*, CUarray);
  CUDA_ARRAY3D_DESCRIPTOR facts{0, 0, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1, 0};
  reinterpret_cast<describer>(real_function("cuArray3DGetDescriptor", 3020, false))(&facts, array);
  switch (facts.Format) {
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return std::size_t{4} * facts.NumChannels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return std::size_t{2} * facts.NumChannels;
    default: return std::max(facts.NumChannels, 1U);
  }
}

bool is_variable(CUdeviceptr address) {
  return !is_bypassed() && variable_around(address).of != nullptr;
}

}  // namespace

CUresult copy(const driver_call& call, const copy_place& place, operand to, operand from,
              extent size) {
  if (is_bypassed() || size.width == 0 || size.height == 0 || size.depth == 0 ||
      (place.stream == nullptr && place.node.node == nullptr)) {
    return call();
  }
  const located_side target(to, size);
  const located_side origin(from, size);
  if (target.where.of != nullptr) bookkeeping([&] { see_upload(target, origin, place); });
  const bool may_store_pointers = has_named_addresses() && place.stream != nullptr;
  if (!target.is_registered() && !origin.is_registered() && !may_store_pointers &&
      place.node.executable == nullptr) {
    return call();
  }
  const auto work = [&] {
    const bool has_gaps = size.height * size.depth > 1;
    const auto perform = [&](CUdeviceptr new_to, CUdeviceptr new_from) {
      target.move_to(new_to);
      origin.move_to(new_from);
      make_or_throw(call);
    };
    const std::function<void(CUdeviceptr, CUdeviceptr)> performer = std::ref(perform);
    const copy_call whole{target.for_runtime(true, has_gaps), origin.for_runtime(false, has_gaps),
                          has_gaps, performer, true};
    std::optional<bank_scopes> in_banks;
    if (is_in_object_bank()) in_banks.emplace(nullptr, current_context());
    place.stream != nullptr ? route_copy(whole, place.stream, place.blocks)
                            : route_copy_node(place.node, whole);
  };
  return routed(call, std::ref(work));
}

CUresult copy_rows(const driver_call& call, const copy_place& place, const CUDA_MEMCPY2D*& how) {
  if (how == nullptr) return call();
  CUDA_MEMCPY2D parameters = *how;
  how = &parameters;
  const auto [to, from] = operands_of(parameters);
  return copy(call, place, to, from, {parameters.WidthInBytes, parameters.Height});
}

template <class Parameters>
CUresult copy_volume(const driver_call& call, const copy_place& place, const Parameters*& how) {
  if (how == nullptr) return call();
  Parameters parameters = *how;
  how = &parameters;
  auto [to, from] = operands_of(parameters);
  to.height = parameters.dstHeight;
  to.offset += parameters.dstZ * parameters.dstHeight * parameters.dstPitch;
  from.height = parameters.srcHeight;
  from.offset += parameters.srcZ * parameters.srcHeight * parameters.srcPitch;
  return copy(call, place, to, from,
              {parameters.WidthInBytes, parameters.Height, parameters.Depth});
}

template CUresult copy_volume(const driver_call&, const copy_place&, const CUDA_MEMCPY3D*&);
template CUresult copy_volume(const driver_call&, const copy_place&, const CUDA_MEMCPY3D_PEER*&);

CUresult memset_node(const driver_call& call, const copy_place& place,
                     const CUDA_MEMSET_NODE_PARAMS*& how) {
  if (how == nullptr) return call();
  CUDA_MEMSET_NODE_PARAMS parameters = *how;
  how = &parameters;
  return copy(call, place, {&parameters.dst, parameters.pitch}, {},
              {parameters.width * parameters.elementSize, parameters.height});
}

// A batch has no order, so its copies may go one by one.

CUresult copy_batch(const driver_call& call, CUstream stream, const batch& all) {
  if (all.to == nullptr || all.from == nullptr || all.bytes == nullptr || all.how == nullptr ||
      all.firsts == nullptr || all.kinds == 0) {
    return call();
  }
  const std::span to(all.to, all.count);
  const std::span from(all.from, all.count);
  if (std::ranges::none_of(to, is_variable) && std::ranges::none_of(from, is_variable))
    return call();
  const std::span firsts(all.firsts, all.kinds);
  std::size_t* const bytes = all.bytes;
  CUmemcpyAttributes* const how = all.how;
  std::size_t zero = 0;
  all.firsts = &zero;
  all.count = all.kinds = 1;
  for (std::size_t i = 0; i < to.size(); ++i) {
    std::array sides{to[i], from[i]};
    all.to = sides.data();
    all.from = &sides[1];
    all.bytes = bytes + i;
    all.how =
        how + std::max<std::ptrdiff_t>(std::ranges::upper_bound(firsts, i) - firsts.begin() - 1, 0);
    if (const CUresult status = copy(call, on(call, stream), {all.to}, {all.from}, {bytes[i]}))
      return status;
  }
  return CUDA_SUCCESS;
}

CUresult copy_volumes(const driver_call& call, CUstream stream, CUDA_MEMCPY3D_BATCH_OP*& all,
                      std::size_t& count) {
  const auto is_pointer = [](const CUmemcpy3DOperand& side) {
    return side.type == CU_MEMCPY_OPERAND_TYPE_POINTER;
  };
  const auto has_variable = [&](const CUDA_MEMCPY3D_BATCH_OP& operation) {
    return (is_pointer(operation.dst) && is_variable(operation.dst.op.ptr.ptr)) ||
           (is_pointer(operation.src) && is_variable(operation.src.op.ptr.ptr));
  };
  const std::span given(all, all != nullptr ? count : 0);
  if (std::ranges::none_of(given, has_variable)) return call();
  count = 1;
  for (CUDA_MEMCPY3D_BATCH_OP operation : given) {
    all = &operation;
    // Against an array, the extent counts its elements.
    std::size_t element = 1;
    for (const CUmemcpy3DOperand& side : {operation.dst, operation.src}) {
      if (!is_pointer(side)) element = element_bytes(side.op.array.array);
    }
    const auto describe = [&](CUmemcpy3DOperand& side) {
      if (!is_pointer(side)) return operand{};
      auto& [address, row, layer, hint] = side.op.ptr;
      return operand{&address, element * (row != 0 ? row : operation.extent.width),
                     layer != 0 ? layer : operation.extent.height};
    };
    const extent size{element * operation.extent.width, operation.extent.height,
                      operation.extent.depth};
    if (const CUresult status =
            copy(call, on(call, stream), describe(operation.dst), describe(operation.src), size))
      return status;
  }
  return CUDA_SUCCESS;
}

}  // namespace cbank::runtime::layer
