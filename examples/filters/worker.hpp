#pragma once

namespace filters {

/// Filters `images` images with a filter of its own, on a stream of its own, and returns how many
/// pixels differ from the CPU's.
unsigned long long count_wrong_pixels(unsigned worker, int images, bool leased);

}  // namespace filters
