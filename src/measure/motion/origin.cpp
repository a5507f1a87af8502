#include "measure/motion/origin.hpp"

namespace carom::measure {

void Origin::set(const Positions& now) {
  for_each(*subject_->device, subject_->size, CopyPositions{now.position, position_.data()});
  centre_ = now.centre;
}

Tracker::Tracker(const Subject& subject)
    : subject_(&subject),
      moments_(*subject.device, std::size_t{3} * exact_slots),
      squares_(*subject.device, subject.counts.size() * 3 * exact_slots) {
  if (subject.kind.is_obstructed || subject.ignores_centre) return;
  std::vector<double> stretches;
  for (const double share : subject.friction_shares) stretches.push_back(1 / std::sqrt(1 - share));
  if (!stretches.empty()) stretches_ = {*subject.device, stretches};
}

Positions Tracker::locate(const Moment& moment) {
  const StageKind& kind = subject_->kind;
  // Among Brownian particles it is the centre of friction that no collision moves.
  const auto slots =
      moments_(subject_->size, SumMoments{moment.path, moment.snapshot.bodies, kind.is_brownian});
  const double total =
      kind.is_brownian ? static_cast<double>(subject_->size) * subject_->diameter : subject_->total_mass;
  Vec3 centre;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_followed = !kind.is_obstructed || kind.flows[axis] || kind.keeps_momentum[axis];
    if (is_followed && !subject_->ignores_centre) centre[axis] = exact_sum(slots, axis) / total;
  }
  return {moment.path, centre, stretches_.data()};
}

std::array<std::vector<double>, 3> Tracker::mean_squares(const Displacements& moved) {
  const auto slots = squares_(subject_->size, SumSquares{moved});
  std::array<std::vector<double>, 3> means;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> sums(subject_->counts.size());
    for (int kind = 0; kind < subject_->species_count(); ++kind)
      sums[kind] = exact_sum(slots, 3 * kind + axis);
    means[axis] = subject_->per_particle(sums);
  }
  return means;
}

const char* flow_caveat(const Subject& subject, const System& /*mobile*/) {
  const Axes all{true, true, subject.box.dimensions == 3};
  if (subject.diffusive_axes() != Axes{} || subject.free_axes() == all) return nullptr;
  return "the particles may flow along every periodic axis, so displacements include any such flow, and "
         "there is no self_diffusion; measure it in a stage without the flow";
}

}  // namespace carom::measure
