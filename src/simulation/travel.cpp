#include "simulation/travel.hpp"

#include "actions/species_drives.hpp"

namespace carom {
namespace {

std::vector<Vec3> centres_of_species(const System& start, const std::vector<Vec3>& mobile_positions,
                                     Vec3 corner) {
  std::vector<Vec3> centres(start.species_names.size());
  std::vector<double> counts(centres.size());
  for (std::size_t id = 0, own = 0; id < start.size(); ++id) {
    if (start.is_fixed(id)) continue;
    centres[start.species[id]] = centres[start.species[id]] + mobile_positions[own++];
    ++counts[start.species[id]];
  }
  for (std::size_t species = 0; species < centres.size(); ++species)
    centres[species] =
        counts[species] > 0 ? (1 / counts[species]) * centres[species] + corner : Vec3{never, never, never};
  return centres;
}

bool has_drifts(const StageConfig& stage) {
  const bool sinks = (stage.brownian || stage.langevin) && stage.gravity != Vec3{};
  return sinks || drives_by_species(stage);
}

/// Its formula holds in a steady box, for directions that only diffuse.
bool has_swim_pressure(const StageConfig& stage, const StageKind& kind) {
  return stage.active && stage.active->rotational_diffusion > 0 && !kind.deforms && !kind.changes_density;
}

}  // namespace

bool follows_travel(const StageConfig& stage, const StageKind& kind) {
  return has_drifts(stage) || has_swim_pressure(stage, kind);
}

Vec3 corner_at(const StageConfig& stage, double time) {
  Vec3 corner;
  for (int wall = 0; wall < wall_count; wall += 2)
    corner[wall / 2] = stage.walls[wall].velocity[wall / 2] * time;
  return corner;
}

void mark_travel(const StageConfig& stage, const StageKind& kind, const System& start, Engine& engine,
                 BlockMark& mark) {
  if (!follows_travel(stage, kind)) return;
  const Snapshot now = engine.snapshot();
  const std::vector<Vec3> positions =
      download(now, now.unconvected != nullptr ? now.unconvected : now.position);
  if (has_drifts(stage)) mark.centres = centres_of_species(start, positions, corner_at(stage, mark.time));
  if (!has_swim_pressure(stage, kind)) return;
  const std::vector<Swimmer> swimmers = download(now, now.swimmers);
  double work = 0;
  for (std::size_t id = 0; id < swimmers.size(); ++id) work += swimmers[id].work(positions[id]);
  mark.swim_work = work;
}

}  // namespace carom
