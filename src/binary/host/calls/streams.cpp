// An asynchronous upload is followed up the call graph while its stream is a parameter. Where it is
// a variable instead, two uploads overlap if their streams differ and nothing between them may
// order streams. A blocking upload is never one of them, since ordinary streams wait for it and it
// for them.
#include "binary/host/calls/streams.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

struct queued_upload {
  std::uint64_t upload = 0;  ///< Its own site.
  std::uint64_t site = 0;    ///< In the function that names the stream.
  upload_source source = {};
};

class stream_search {
 public:
  explicit stream_search(const call_tools& with) : with_(with) {}

  void add(const upload_site& upload) {
    // Only this tracer tells streams apart, and the upload was found with another.
    const trace& code = with_.functions.trace_of(upload.function);
    const auto is_variable = [&](const value& given) {
      return given.kind >= form::address && given.number == upload.stand_in;
    };
    for (const handling& seen :
         handling_finder(with_.functions, with_.names).collect(code, is_variable)) {
      if (seen.site == upload.site) climb(upload.function, {upload.site, upload.site, seen.source});
    }
  }

  /// The sites of the uploads that can overlap.
  std::set<std::uint64_t> compare() const {
    std::set<std::uint64_t> found;
    for (const auto& [function, queued] : by_function_) {
      const trace& code = with_.functions.trace_of(function);
      const std::vector<std::uint64_t> barriers = barriers_in(code);
      for (const queued_upload& first : queued) {
        for (const queued_upload& second : queued) {
          if (first.source.offset == second.source.offset && differ(code, first, second) &&
              follows_directly(code, first.site, second.site, barriers)) {
            found.insert({first.upload, second.upload});
          }
        }
      }
    }
    return found;
  }

 private:
  void climb(std::uint64_t function, const queued_upload& queued) {
    const value& stream = queued.source.stream;
    if (!seen_.emplace(queued.upload, queued.site, stream, queued.source.offset).second) return;
    if (stream.kind == form::content && stream.sure && queued.source.offset.is(form::number))
      by_function_[function].push_back(queued);
    if (!stream.is(form::parameter) || !barriers_in(with_.functions.trace_of(function)).empty())
      return;
    with_.callers.search_for({function});
    for (const auto& [outer, made] : with_.callers.ways_to(function).calls) {
      climb(outer, {queued.upload, made->site,
                    queued.source.seen_from(*made, with_.functions.trace_of(outer))});
    }
  }

  /// A call through a pointer may do anything, and another device has another copy.
  std::vector<std::uint64_t> barriers_in(const trace& code) const {
    constexpr int depth = 6;
    std::vector<std::uint64_t> sites;
    for (const call& made : code.calls) {
      if (made.set_aside) continue;
      if (made.target == 0 || with_.names.leads_to(made.target, trait::orders_streams, depth) ||
          with_.names.leads_to(made.target, trait::selects_device, depth) ||
          with_.names.leads_to(made.target, role::guard, depth)) {
        sites.push_back(made.site);
      }
    }
    return sites;
  }

  bool differ(const trace& code, const queued_upload& first, const queued_upload& second) const {
    const value& earlier = first.source.stream;
    const value& later = second.source.stream;
    if (earlier.exact && later.exact && earlier.number != later.number) return true;
    if (first.site != second.site) return false;
    // One call in a loop, which walks over an array or makes a new stream each time.
    return !earlier.exact || std::ranges::any_of(code.calls, [&](const call& made) {
      return made.arguments[0].number == earlier.number &&
             with_.names.meaning_of(made.target).does == trait::creates_stream &&
             sites_after(code, first.site).contains(made.site);
    });
  }

  const call_tools& with_;
  std::set<std::tuple<std::uint64_t, std::uint64_t, value, value>> seen_;
  std::map<std::uint64_t, std::vector<queued_upload>> by_function_;
};

}  // namespace

void mark_overlaps_on_streams(std::span<const upload_site> uploads, std::span<sequence> sequences,
                              const call_tools& with) {
  stream_search search(with);
  for (const upload_site& upload : uploads) {
    if (std::ranges::count(sequences, upload.site, &sequence::upload) != 0) search.add(upload);
  }
  const std::set<std::uint64_t> overlapping = search.compare();
  for (sequence& found : sequences) {
    if (!overlapping.contains(found.upload)) continue;
    found.can_overlap = true;
    found.held = protection::none;  // A lock does not order streams.
  }
}

}  // namespace cbank::binary::host
