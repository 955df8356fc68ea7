#include "watch/inject/streams.hpp"

namespace cbank::watch {

id streams::context(CUcontext handle) {
  const auto [at, fresh] = contexts_.try_emplace(handle, last_context_ + 1);
  if (fresh) emit_(events::context_begin{++last_context_});
  return at->second;
}

streams::stream streams::begin(CUcontext owner, stream_kind kind) {
  emit_(events::stream_begin{++last_stream_, context(owner), kind});
  return {last_stream_, owner};
}

streams::stream streams::find(CUstream handle, CUcontext current, id thread) {
  if (handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) {
    const bool legacy = handle == CU_STREAM_LEGACY;
    stream& known = defaults_[{current, legacy ? 0 : thread}];
    if (known.key == 0) {
      known = begin(current, legacy ? stream_kind::legacy : stream_kind::per_thread);
    }
    return known;
  }
  stream& known = created_[handle];
  if (known.key == 0) {
    unsigned flags = 0;
    CUcontext owner = current;
    cuStreamGetFlags(handle, &flags);
    cuStreamGetCtx(handle, &owner);
    known = begin(owner, (flags & CU_STREAM_NON_BLOCKING) != 0 ? stream_kind::non_blocking
                                                               : stream_kind::blocking);
  }
  return known;
}

bool streams::capturing(CUstream handle) const {
  if (captures_ == 0 || handle == CU_STREAM_LEGACY) return false;
  // Streams also join a capture through events, so only the driver knows.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuStreamIsCapturing(handle, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

template <class Map, class Predicate>
void streams::end_if(Map& map, const Predicate& ended) {
  std::erase_if(map, [&](const auto& entry) {
    if (!ended(entry)) return false;
    emit_(events::stream_end{entry.second.key});
    return true;
  });
}

void streams::end_stream(CUstream handle) {
  if (const auto node = created_.extract(handle)) emit_(events::stream_end{node.mapped().key});
}

void streams::end_thread(id thread) {
  end_if(defaults_, [&](const auto& entry) { return entry.first.second == thread; });
}

void streams::end_context(CUcontext handle) {
  const auto owned = [&](const auto& entry) { return entry.second.context == handle; };
  end_if(created_, owned);
  end_if(defaults_, owned);
  if (const auto node = contexts_.extract(handle)) emit_(events::context_end{node.mapped()});
}

}  // namespace cbank::watch
