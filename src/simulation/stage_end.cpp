#include "simulation/stage_end.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/interruption.hpp"
#include "engine/mobile_ids.hpp"
#include "engine/stopwatch.hpp"
#include "setup/geometry.hpp"
#include "simulation/particles.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {
namespace {

/// From this Z on, contacts stand apart from near misses.
constexpr double jammed_compressibility = 1e5;

/// The factor on the radii after which no program finds an overlap, however it rounds or wraps positions.
double overlap_free_factor(const System& system, double worst) {
  double reach = norm(system.box.length);
  for (std::size_t i = 0; i < system.size(); ++i) {
    reach = std::max(reach, norm(unwrap(system.box, system.position[i], system.wraps[i])));
  }
  const double rounding =
      2 * std::numeric_limits<double>::epsilon() * reach / std::ranges::min(system.radius);
  return 1 - worst - rounding;
}

/// Takes grown particles to the output's lengths, with a further `factor` on their size.
void show_growth(const StageConfig& stage, const State& state, double factor, System& system) {
  if (shrinks_box(stage)) {
    std::vector<double> radii = ungrown_radii(state);
    shrink_box(factor * system.radius[0] / radii[0], system);
    system.radius = std::move(radii);
    system.interactions.bonds = system_interactions(state).bonds;
  } else {
    for (double& radius : system.radius) radius *= factor;
    scale_bonds(system.interactions.bonds, factor);
  }
}

/// The translations and rotations of the whole packing that nothing opposes.
int free_motions(const System& system) {
  const Box& box = system.box;
  if (system.is_obstructed()) return 0;
  int motions = !box.container.exists()                                       ? 0
                : box.container.shape == Shape::sphere && box.dimensions == 3 ? 3
                                                                              : 1;
  for (int axis = 0; axis < 3; ++axis) motions += box.periodic(axis) ? 1 : 0;
  return motions;
}

/// Empty if the packing has contacts enough to be rigid.
std::string rigidity_warning(const Jamming& jamming, const System& system) {
  const std::int64_t held = static_cast<std::int64_t>(mobile_count(system)) - jamming.rattlers;
  // One for each coordinate, less the motions that the boundary allows, and one to bear the pressure.
  const std::int64_t isostatic =
      system.box.dimensions * (held > 0 ? held : jamming.rattlers) + 1 - free_motions(system);
  if (jamming.contacts >= isostatic) return {};
  return fmt::format(
      "the packing is not rigid: it has {} contacts, and the isostatic count of its {} particles{} is {}; "
      "compress more slowly",
      jamming.contacts, held > 0 ? held : jamming.rattlers,
      held == 0              ? ", which all rattle,"
      : jamming.rattlers > 0 ? " that do not rattle"
                             : "",
      isostatic);
}

/// An overlap beyond this is no rounding, and the trajectory is wrong.
double greatest_overlap(const System& system) {
  const double resolution =
      std::numeric_limits<double>::epsilon() * norm(system.box.length) / std::ranges::min(system.radius);
  return std::max(1e-6, 1000 * resolution);
}

void diagnose(const StageConfig& stage, const Progress& progress, Outcome outcome,
              const std::string& dead_end, const System& system, StageEnd& end) {
  const std::string when = fmt::format("stage {} stopped at time {:.9g}, after {} collisions", stage.name,
                                       progress.time, progress.counts.collisions);
  if (outcome == Outcome::idle) end.failure = when + ": " + dead_end;
  if (!falls_short(outcome) && end.worst_overlap > greatest_overlap(system)) {
    const bool is_bond = worst_bond_excess(system).relative >= end.worst_overlap;
    end.failure = fmt::format(
        "{}: {} by {:.3g}%, so the trajectory is wrong; double precision cannot follow speeds or masses that "
        "differ this much",
        when, is_bond ? "a bond is outside its limits" : "particles overlap", 100 * end.worst_overlap);
  }
  if (outcome != Outcome::jammed) return;

  const double fraction = packing_fraction(system);
  const double compressibility = progress.last_lap_compressibility;
  const StageKind kind = kind_of(stage);
  if (kind.changes_volume && !stage.compress) {
    end.failure = fmt::format("{}: at packing fraction {:.9g} {} has run out of room", when, fraction,
                              kind.volume_changer);
  } else if (stage.shear_rate != 0 && compressibility > 1000) {
    end.failure = fmt::format(
        "{}: at packing fraction {:.9g} the particles have jammed under shear, at a strain of {:.6g}", when,
        fraction, std::fabs(stage.shear_rate) * progress.time);
  } else if (!stage.compress) {
    end.failure = fmt::format(
        "{}: time cannot advance at packing fraction {:.9g}, because {}", when, fraction,
        kind.may_collapse ? "the particles are jammed or have collapsed; try a longer contact_time"
                          : "the particles are jammed");
  } else if (!end.jamming) {
    end.failure = fmt::format("{}: at packing fraction {:.9g} a particle has no room to grow in the box",
                              when, fraction);
  } else if (const auto target = stage.compress->packing_fraction; target && !stage.compress->until_z) {
    end.failure = fmt::format("{}: the particles jammed at packing fraction {:.9g}, short of the target {}",
                              when, fraction, *target);
  } else {
    end.warnings.push_back(
        fmt::format("jammed at Z = {:.3g}, the most that double precision resolves in this box; an until_Z "
                    "below that is enough",
                    compressibility));
  }
}

struct EndGivenUp {};

}  // namespace

bool falls_short(Outcome outcome) { return outcome == Outcome::jammed || outcome == Outcome::idle; }

void move_to_state(const StageConfig& stage, const State& state, System& system) {
  end_stage(state, system);
  if (stage.compress) show_growth(stage, state, 1, system);
}

std::optional<StageEnd> finish_stage(const StageConfig& stage, const State& state, Outcome outcome,
                                     const std::string& dead_end, System& system, int threads,
                                     const std::atomic<bool>* stop) try {
  // An end that is quick anyway is worth having.
  const std::function<void()> check_stop = [stop, waited = Stopwatch()] {
    if (is_set(stop) && waited.seconds() > 0.2) throw EndGivenUp{};
  };
  const Interruptible interruptible(check_stop);
  const auto overlap = [&] { return worst_overlap(system, threads).relative; };

  StageEnd end;
  end.velocity_factor = end_stage(state, system);
  if (stage.compress) {
    const double compressibility = state.progress.last_lap_compressibility;
    if (compressibility >= jammed_compressibility) {
      const Contacts& contacts = end.contacts = find_contacts(system, contact_gap(compressibility));
      end.jamming = {contacts.pairs + contacts.wall_contacts, contacts.mean_contact_number,
                     static_cast<std::int64_t>(contacts.rattlers.size())};
      if (std::string warning = rigidity_warning(*end.jamming, system); !warning.empty()) {
        end.warnings.push_back(std::move(warning));
      }
    }
    const bool is_tight = outcome == Outcome::jammed || outcome == Outcome::compressibility_reached;
    show_growth(stage, state, is_tight ? overlap_free_factor(system, overlap()) : 1, system);
  }
  end.worst_overlap = overlap();
  diagnose(stage, state.progress, outcome, dead_end, system, end);
  return end;
} catch (const EndGivenUp&) {
  return std::nullopt;
}

}  // namespace carom
