#include "actions/rest.hpp"

#include <algorithm>

#include "measure/profiles/cell_volumes.hpp"
#include "measure/scales.hpp"
#include "measure/subject.hpp"
#include "setup/geometry.hpp"

namespace carom {

/// In units of sqrt(diameter / g). Friction loses its hold on a bed that rattles more.
constexpr double usual_contact_time = 2e-4;

double resting_contact_time(Vec3 gravity, const Scales& scales) {
  // The TC rule would keep grains that start very hot from cooling.
  return std::min(usual_contact_time * std::sqrt(scales.diameter / norm(gravity)),
                  0.01 * scales.diameter / scales.speed);
}

RestTest::RestTest(const System& start, Vec3 gravity, double damping_rate, double contact_time)
    : down_((1 / norm(gravity)) * gravity),
      fall_time_(std::sqrt(measure::mean_diameter(mobile_part(start)) / norm(gravity))),
      // The second term is for a contact time so long that the grains never stop hopping.
      greatest_square_speed_(dot(gravity, gravity) *
                             (1e-3 * fall_time_ * fall_time_ + contact_time * contact_time)),
      sinking_speed_(norm(gravity) / damping_rate),
      patience_(200 * std::max(std::sqrt(2 * norm(start.box.length) / norm(gravity)),
                               norm(start.box.length) / sinking_speed_)),
      starts_hot_(2 * contact_time < usual_contact_time * fall_time_) {}

RestTest::Verdict RestTest::test(const Snapshot& snapshot, double time, RestLedger& ledger) const {
  // Only motion along gravity counts, since nothing stops a sphere that rolls on a flat floor.
  const std::vector<Vec3> velocities = download(snapshot, snapshot.velocity);
  double square_speed = 0;
  for (const Vec3 velocity : velocities) square_speed += dot(velocity, down_) * dot(velocity, down_);
  square_speed /= static_cast<double>(velocities.size());

  const auto moving = [&] {
    return time - ledger.calmest_time > patience_ ? Verdict::never_at_rest : Verdict::moving;
  };
  if (square_speed > greatest_square_speed_) {
    ledger.slow_since = never;
    if (ledger.calmest == 0 || 2 * square_speed < ledger.calmest) ledger = {never, square_speed, time};
    return moving();
  }
  double depth = 0;
  for (const Vec3 position : download(snapshot, snapshot.position))
    depth += dot(position, down_) / static_cast<double>(velocities.size());
  // One slow moment may be the top of a bounce.
  if (ledger.slow_since != never) {
    const double span = time - ledger.slow_since;
    if (span < 0.49 * fall_time_) return Verdict::moving;
    // Grains may sink through a solvent more slowly than a bed rattles, but rattling leads nowhere.
    if (depth - ledger.slow_depth <= 1e-3 * sinking_speed_ * span) return Verdict::at_rest;
  }
  ledger.slow_since = time;
  ledger.slow_depth = depth;
  return moving();
}

/// Whether grains fill the layers evenly up to a `volume`, as far as their size lets one tell. Obstacles may
/// hold some up.
static bool fills_evenly(std::span<const double> shares, std::span<const double> volumes, double volume,
                         double leeway) {
  double difference = 0;
  double left = volume;
  for (std::size_t layer = 0; layer < shares.size(); ++layer) {
    const double filled = std::min(volumes[layer], left);
    left -= filled;
    difference += shares[layer] - filled / volume;
    if (std::fabs(difference) > leeway) return false;
  }
  return true;
}

void describe_bed(const System& system, Vec3 gravity, StageSummary& summary) {
  const Box& box = system.box;
  int axis = 0;
  while (axis < box.dimensions && std::fabs(gravity[axis]) != norm(gravity)) ++axis;
  if (axis == box.dimensions || !box.walled[axis] || system.has_fixed_species()) return;
  const double side = box.length[axis];
  const bool is_upright = gravity[axis] < 0;

  constexpr int count = 2000;
  const double width = side / count;
  std::vector<double> shares(count);
  double weight = 0;
  double moment = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const double size = std::pow(system.radius[id], box.dimensions);
    weight += size;
    const double height = is_upright ? system.position[id][axis] : side - system.position[id][axis];
    moment += size * height;
    shares[std::clamp(static_cast<int>(height / width), 0, count - 1)] += size;
  }
  for (double& share : shares) share /= weight;
  const double centre = moment / weight;

  // The bed's height is that of an even filling which has the same centre.
  std::vector<double> volumes = measure::layer_volumes({axis, count, width, side}, box, system.obstacles);
  if (!is_upright) std::ranges::reverse(volumes);
  double volume = 0;
  double deficit = 0;
  double floor = 0;
  for (int layer = 0; layer < count; ++layer) {
    const double gain = volumes[layer] * ((layer + 0.5) * width - centre);
    if (volume == 0) floor = layer * width;
    if (gain > 0 && gain >= deficit) {
      const double part = deficit / gain;
      const double height = (layer + part) * width - floor;
      volume += part * volumes[layer];
      const double leeway = 0.1 + 2 * std::ranges::max(system.radius) / height;
      if (!system.obstacles.empty() && !fills_evenly(shares, volumes, volume, leeway)) return;
      summary.bed_height = height;
      summary.bed_packing_fraction = packing_fraction(system) * box.volume() / volume;
      return;
    }
    volume += volumes[layer];
    deficit -= gain;
  }
}

}  // namespace carom
