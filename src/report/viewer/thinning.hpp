#pragma once

#include "carom/system.hpp"

namespace carom::report {

/// The ids of at most `most` particles, in order. They are a random sample of the whole system, but always
/// the same one. It keeps molecules whole, unless they are very large, and all of a rare species, such as a
/// probe.
std::vector<std::uint32_t> sample_of_particles(const System& system, std::size_t most);

/// At most `most` of `count` frames, evenly spaced back from the last, and the first if there is room for
/// two.
std::vector<std::size_t> sample_of_frames(std::size_t count, std::size_t most);

}  // namespace carom::report
