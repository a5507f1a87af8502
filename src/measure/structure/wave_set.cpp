#include "measure/structure/wave_set.hpp"

#include <algorithm>

#include "dynamics/random.hpp"
#include "measure/sampling_unit.hpp"

namespace carom::measure {
namespace {

/// The wave vector that the box allows nearest to a random one of the given length. Of q and -q, which say
/// the same, it is always the same one.
Wave draw_wave(const Subject& subject, double wave_number, Random& random) {
  const std::array<bool, 3> axes = subject.wave_axes();
  Vec3 direction;
  for (int axis = 0; axis < 3; ++axis) direction[axis] = axes[axis] ? random.normal() : 0;
  std::array<std::int32_t, 3> waves{};
  for (int axis = 0; axis < 3; ++axis) {
    const Tilt& tilt = subject.box.tilt;
    const double leaning = axis == 1   ? direction.x * tilt.xy
                           : axis == 2 ? direction.x * tilt.xz + direction.y * tilt.yz
                                       : 0;
    const double along = !axes[axis]
                             ? 0
                             : (wave_number * direction[axis] / norm(direction) * subject.box.length[axis] +
                                wave_number * leaning / norm(direction)) /
                                   (2 * pi);
    waves[axis] = static_cast<std::int32_t>(std::round(std::clamp(along, -0x1p30, 0x1p30)));
  }
  const int sign = waves < std::array<std::int32_t, 3>{} ? -1 : 1;
  return {sign * waves[0], sign * waves[1], sign * waves[2]};
}

}  // namespace

WaveSet::WaveSet(const Subject& subject, double largest, std::optional<double> bin_width) {
  const double width = bin_width.value_or(largest / 100);
  const std::size_t most = subject.size < large_system ? 24 : 12;
  for (std::uint32_t bin = 0; bin * width < largest * (1 - 1e-12); ++bin) {
    const double low = bin * width;
    const double high = std::min((bin + 1) * width, largest);
    Random random(0, 0, bin);
    const std::size_t begin = waves.size();
    double lengths = 0;
    for (std::size_t tries = 0; tries < 64 * most && waves.size() < begin + most; ++tries) {
      const Wave wave = draw_wave(subject, low + (high - low) * random.uniform(), random);
      const double length = 2 * pi * norm(wave.in(subject.box));
      const auto chosen = std::span(waves).subspan(begin);
      if (length <= low || length > high || std::ranges::find(chosen, wave) != chosen.end()) continue;
      waves.push_back(wave);
      lengths += length;
    }
    if (waves.size() > begin)
      shells.push_back({begin, waves.size(), lengths / static_cast<double>(waves.size() - begin)});
  }
}

}  // namespace carom::measure
