#include <fmt/format.h>

#include <algorithm>

#include "setup/geometry.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {
namespace {

/// From this Z on, contacts stand apart from near misses.
constexpr double jammed_compressibility = 1e5;

/// The factor on the radii after which no program finds an overlap, however it rounds or wraps positions.
double overlap_free_factor(const System& system, int threads) {
  double reach = norm(system.box.length);
  for (std::size_t i = 0; i < system.size(); ++i) {
    reach = std::max(reach, norm(unwrap(system.box, system.position[i], system.wraps[i])));
  }
  const double rounding =
      2 * std::numeric_limits<double>::epsilon() * reach / std::ranges::min(system.radius);
  return 1 - worst_overlap(system, threads).relative - rounding;
}

void diagnose(const StageConfig& stage, const Progress& progress, Outcome outcome, const System& system,
              StageEnd& end) {
  const std::string when = fmt::format("stage {} stopped at time {:.9g}, after {} collisions", stage.name,
                                       progress.time, progress.counts.collisions);
  if (outcome == Outcome::idle) {
    end.failure = when + ": the particles no longer collide, so its count cannot be reached; give it a time";
  }
  if (outcome != Outcome::jammed) return;

  const double fraction = packing_fraction(system);
  const double compressibility = progress.last_lap_compressibility;
  if (!stage.compress) {
    end.failure = fmt::format(
        "{}: time cannot advance at packing fraction {:.9g}, because {}", when, fraction,
        stage.restitution < 1 ? "the particles are jammed or have collapsed; try a longer contact_time"
                              : "the particles are jammed");
  } else if (!end.jamming) {
    end.failure = fmt::format("{}: at packing fraction {:.9g} a particle has no room to grow in the box",
                              when, fraction);
  } else if (const auto target = stage.compress->packing_fraction; target && !stage.compress->until_z) {
    end.failure = fmt::format("{}: the particles jammed at packing fraction {:.9g}, short of the target {}",
                              when, fraction, *target);
  } else {
    end.warning = fmt::format("jammed at Z = {:.3g}, the most that double precision resolves in this box",
                              compressibility);
  }
}

}  // namespace

void shrink_box(double factor, Box& box, std::vector<Vec3>& positions) {
  const auto shrink = [factor](Vec3& v) { v = {v.x / factor, v.y / factor, v.z / factor}; };
  shrink(box.length);
  std::ranges::for_each(positions, shrink);
}

StageEnd finish_stage(const StageConfig& stage, const State& state, Outcome outcome, System& system,
                      int threads) {
  end_stage(state, system);
  StageEnd end;
  if (stage.compress) {
    const double compressibility = state.progress.last_lap_compressibility;
    double factor = 1;
    if (compressibility >= jammed_compressibility) {
      const Contacts contacts = find_contacts(system, contact_gap(compressibility));
      end.jamming = {contacts.pairs + contacts.wall_contacts, contacts.mean_contact_number,
                     static_cast<std::int64_t>(contacts.rattlers.size())};
    }
    if (outcome == Outcome::jammed || outcome == Outcome::compressibility_reached) {
      factor = overlap_free_factor(system, threads);
    }
    if (shrinks_box(stage)) {
      shrink_box(factor * system.radius[0] / state.bodies[0].radius, system.box, system.position);
      std::ranges::transform(state.bodies, system.radius.begin(), &Body::radius);
    } else {
      for (double& radius : system.radius) radius *= factor;
    }
  }
  diagnose(stage, state.progress, outcome, system, end);
  return end;
}

}  // namespace carom
