#include "actions/tether.hpp"

#include "dynamics/laps.hpp"
#include "setup/config/tables.hpp"
#include "setup/config_interactions.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

template <class Read>
auto tether_list(Read read) {
  return [=](const Value& list) {
    std::vector<std::invoke_result_t<Read, Value>> items;
    for (const Value& item : list.list()) items.push_back(std::invoke(read, item));
    if (items.empty()) list.fail("lists nothing");
    return items;
  };
}

void check_tether_points(const Value& table, const TetherConfig& tether) {
  if (!tether.points.empty() && tether.points.size() != tether.particles.size())
    table.require("points").fail("must list one point for each of `particles`");
}

}  // namespace

const KeyTable<TetherConfig> tether_keys{
    required(key("length", &TetherConfig::length, &Value::positive)),
    at_most_one({"species", "particles"}),
    key("species", &TetherConfig::species, tether_list(read_name)),
    key("particles", &TetherConfig::particles, tether_list(integer(0, max_particles - 1))),
    key("points", &TetherConfig::points, tether_list(read_vector)),
    check(check_tether_points)};

void check_tether_keys(const Config& config, std::size_t index, const SystemOutline& outline) {
  const StageConfig& stage = config.stages[index];
  if (!stage.tether) return;
  const TetherConfig& tether = *stage.tether;
  const std::string key = fmt::format("stage.{}.tether", index);
  const std::string where = config.where(key);
  if (const StageKind kind = kind_of(stage); kind.changes_density || kind.deforms || stage.swap)
    refuse(where, "{} cannot go with swaps, or with a box that changes", key);
  if (2.02 * tether.length >= shortest_period(outline.box))
    refuse(where, "{} is too long: a periodic side must be over 2.02 times its length", key);
  for (const std::string& name : tether.species) species_index(config, key, name, outline.species_names());
  for (const std::int64_t id : tether.particles) {
    if (id >= static_cast<std::int64_t>(outline.particles))
      refuse(where, "{} names particle {}, but the ids end at {}", key, id, outline.particles - 1);
  }
  if (outline.box.dimensions == 2 &&
      std::ranges::any_of(tether.points, [](Vec3 point) { return point.z != 0; }))
    refuse(where, "{} has a point with a z, but the system has 2 dimensions", key);
}

std::vector<Tether> tethers_of_stage(const Config& config, std::size_t index, const System& system) {
  if (!config.stages[index].tether) return {};
  const TetherConfig& keys = *config.stages[index].tether;
  const std::string key = fmt::format("stage.{}.tether", index);
  std::vector<bool> is_chosen(system.species_names.size(), keys.species.empty() && keys.particles.empty());
  for (const std::string& name : keys.species)
    is_chosen[species_index(config, key, name, system.species_names)] = true;

  std::vector<Tether> tethers;
  std::vector<std::int32_t> mobile_ids(system.size(), -1);
  for (std::int32_t id = 0, next = 0; id < std::ssize(mobile_ids); ++id) {
    if (system.is_fixed(id)) continue;
    mobile_ids[id] = next++;
    if (is_chosen[system.species[id]])
      tethers.push_back({system.position[id], 0, keys.length, mobile_ids[id]});
  }
  for (std::size_t k = 0; k < keys.particles.size(); ++k) {
    const std::int64_t id = keys.particles[k];
    if (mobile_ids.at(id) < 0) refuse(config.where(key), "{} names particle {}, which is fixed", key, id);
    const Vec3 way =
        keys.points.empty() ? Vec3{} : shortest_way(system.box, keys.points[k] - system.position[id]);
    // An earlier stage with the same tether may have ended with it taut.
    if (norm(way) > (1 + 1e-9) * keys.length)
      refuse(config.where(key), "particle {} is {:.6g} from its point, and the length of {} is {}", id,
             norm(way), key, keys.length);
    tethers.push_back({system.position[id] + way, 0, keys.length, mobile_ids[id]});
  }
  return tethers;
}

}  // namespace carom
