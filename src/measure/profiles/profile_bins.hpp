#pragma once

#include "measure/descriptor.hpp"
#include "measure/work/partition.hpp"

// The cells that profiles and maps are cut into.

namespace carom::measure {

int profile_axis(const ProfileOptions& options, const Box& box, const StageConfig& stage);
int slab_axis(const ProfileOptions& options, const Box& box);
std::array<int, 2> map_axes(const MapOptions& options, const Box& box, const StageConfig& stage);

/// The vibrating wall with the longest period, and of several such the first.
std::optional<int> shaker_of(const StageConfig& stage);

struct Layout {
  Partition cells;
  /// Of the shaker's cycle.
  std::optional<std::int64_t> phases;
  /// Whether the cells are layers that fill the box or its container, as the engine's `Bins` do.
  bool is_plain;
};

/// The options of a profile or a map, and what it is of. Velocities are noisier than densities, so their bins
/// are wider.
struct Binning {
  enum Of : std::uint8_t { densities, velocities, map };

  ProfileOptions options;
  Of of;
  /// Of a map.
  std::optional<std::array<int, 2>> axes{};

  [[nodiscard]] Layout layout(const Box& box, const StageConfig& stage, double diameter) const;
  void check(const Checker& checker) const;
  [[nodiscard]] double sums(const Sizing& sizing) const;

 private:
  [[nodiscard]] std::vector<int> axes_in(const Box& box, const StageConfig& stage) const;
};

/// For a profile that takes only plain layers.
void refuse_cuts(const ProfileOptions& options, const Checker& checker);

/// Completes the descriptor of a profile or a map. Its observable is built from the subject, the layout and
/// these arguments.
template <class Kind, class... Arguments>
Descriptor describe_profile(Descriptor own, const Binning& binning, Arguments... arguments) {
  own.needs.phase = binning.options.phases.has_value();
  own.check = [binning, first = own.check](const Checker& checker) {
    if (first) first(checker);
    binning.check(checker);
  };
  own.sums = std::bind_front(&Binning::sums, binning);
  own.make = [=](const Subject& subject, const Schedule& /*schedule*/) {
    return std::make_unique<Kind>(subject, binning.layout(subject.box, subject.stage, subject.diameter),
                                  arguments...);
  };
  return own;
}

}  // namespace carom::measure
