#pragma once

#include "engine/engine.hpp"
#include "measure/archive.hpp"
#include "measure/launch.hpp"
#include "measure/observable.hpp"
#include "measure/subject.hpp"
#include "measure/work/displacements.hpp"

namespace carom::measure {

/// For estimates of memory: a measurement keeps an `Origin` for each factor of 4 in the stage's length.
inline constexpr std::size_t usual_origins = 8;

/// Positions on the device, with their centre of mass.
struct Positions {
  const Vec3* position;
  Vec3 centre;
  /// As in `Displacements`.
  const double* stretches = nullptr;
};

/// A copy of the positions at a moment that displacements are counted from.
class Origin {
 public:
  explicit Origin(const Subject& subject) : subject_(&subject), position_(*subject.device, subject.size) {}

  void set(const Positions& now);
  [[nodiscard]] Displacements to(const Positions& now) const {
    return {now.position, position_.data(), now.centre - centre_, subject_->species.data(), now.stretches};
  }
  void transfer(Archive& archive) {
    archive.value(centre_);
    archive.values(position_);
  }

 private:
  const Subject* subject_;
  Buffer<Vec3> position_;
  Vec3 centre_;
};

/// Warns where no axis is free of a flow, or is null.
const char* flow_caveat(const Subject& subject, const System& mobile);

/// The sums over particles that measurements of displacement share.
///
/// The centre's motion is taken off, since in a glass it would hide all other. In a solvent that also takes
/// off the share w of a particle's own mean squared displacement, where w is its share of the friction. So
/// its displacements are stretched by 1 / sqrt(1 - w).
class Tracker {
 public:
  explicit Tracker(const Subject& subject);

  /// Obstacles hold the frame, so with them the centre of mass is followed only where it drifts or flows.
  Positions locate(const Moment& moment);
  /// The mean squared displacement along each axis, for each of the subject's species labels.
  std::array<std::vector<double>, 3> mean_squares(const Displacements& moved);

 private:
  const Subject* subject_;
  Reduction moments_;
  Reduction squares_;
  Buffer<double> stretches_;
};

}  // namespace carom::measure
