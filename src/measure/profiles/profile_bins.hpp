#pragma once

#include "measure/descriptor.hpp"

// The layers that profiles are cut into.

namespace carom::measure {

int profile_axis(const ProfileOptions& options, const Box& box, const StageConfig& stage);
int slab_axis(const ProfileOptions& options, const Box& box);

/// A profile's options, and what it is of. Velocities are noisier than densities, so their bins are wider.
struct Binning {
  enum Of : std::uint8_t { densities, velocities };

  ProfileOptions options;
  Of of;

  [[nodiscard]] Bins bins(const Box& box, const StageConfig& stage, double diameter) const;
  void check(const Checker& checker) const;
  [[nodiscard]] double sums(const Sizing& sizing) const;
};

/// Completes a profile's descriptor. Its observable is built from the subject, the bins and these arguments.
template <class Kind, class... Arguments>
Descriptor describe_profile(Descriptor own, const Binning& binning, Arguments... arguments) {
  own.check = std::bind_front(&Binning::check, binning);
  own.sums = std::bind_front(&Binning::sums, binning);
  own.make = [=](const Subject& subject, const Schedule& /*schedule*/) {
    return std::make_unique<Kind>(subject, binning.bins(subject.box, subject.stage, subject.diameter),
                                  arguments...);
  };
  return own;
}

/// The share of the box's volume, or its container's, that a bin has.
double bin_share(const Bins& bins, const Box& box, int bin);
/// Why the bins have no volume that holds for the whole stage, or null.
const char* volume_caveat(const Subject& subject, const System& mobile);
/// The volume of each bin that is inside the container, and that obstacles leave open; 0 with that caveat.
std::vector<double> bin_volumes(const Bins& bins, const Subject& subject);
/// The middles of the bins, named after their axis.
Column bin_column(const Bins& bins);

}  // namespace carom::measure
