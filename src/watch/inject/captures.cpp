#include "watch/inject/captures.hpp"

namespace cbank::watch {
namespace {

/// Some entries are never removed, so a table is cleared when it reaches this size.
constexpr std::size_t most_entries = 65536;

template <class Map>
Map& with_room(Map& table) {
  if (table.size() == most_entries) table.clear();
  return table;
}

}  // namespace

void captures::note_upload(const variable_write& write, id site, id capture, byte_range source) {
  with_room(uploads_)[write.variable] = {
      {{write.variable, write.bytes, write.digest, site}, source}, capture};
}

void captures::add(CUstream stream, node captured) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUgraphNode* last = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  // The node that was just captured is the stream's only dependency now.
  cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &edges, &count);
  if (count == 1) with_room(nodes_)[*last] = std::move(captured);
}

void captures::note_kernel(CUstream stream, const modules::kernel_facts& kernel, id site,
                           id capture) {
  node captured{site, kernel.key};
  for (const id variable : kernel.reads) {
    const auto last = uploads_.find(variable);
    if (last == uploads_.end() || last->second.held.reported.digest == 0) continue;
    captured.values.push_back(last->second.held);
    captured.values.back().reported.escaped = capture != 0 && last->second.capture == capture;
  }
  add(stream, std::move(captured));
}

void captures::note_copy(CUstream stream, std::uint64_t source, std::uint64_t digest, id site) {
  add(stream, with_room(copies_)[source] = {.site = site, .source = source, .digest = digest});
}

std::optional<captures::node> captures::take(CUgraphNode handle) {
  auto found = nodes_.extract(handle);
  return found.empty() ? std::nullopt : std::optional(std::move(found.mapped()));
}

id captures::site_of_sharer(const node& copy, std::uint64_t digest) const {
  const auto last = copies_.find(copy.source);
  const bool shares = copy.digest != 0 && digest != 0 && digest != copy.digest &&
                      last != copies_.end() && last->second.digest == digest;
  return shares ? last->second.site : 0;
}

}  // namespace cbank::watch
