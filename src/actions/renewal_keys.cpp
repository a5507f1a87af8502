#include "actions/renewal_keys.hpp"

#include "setup/config/tables.hpp"

namespace carom {

const KeyTable<BrownianConfig> brownian_keys{
    required(key("diffusion", &BrownianConfig::diffusion, &Value::positive)),
    key("temperature", &BrownianConfig::temperature, &Value::positive),
    key("step", &BrownianConfig::step, &Value::positive)};

const KeyTable<LangevinConfig> langevin_keys{
    required(key("temperature", &LangevinConfig::temperature, &Value::at_least_zero)),
    required(key("damping_rate", &LangevinConfig::damping_rate, &Value::positive)),
    key("species", &LangevinConfig::species, read_species_names)};

const KeyTable<WhiteNoiseConfig> white_noise_keys{
    required(key("heating_rate", &WhiteNoiseConfig::heating_rate, &Value::positive)),
    key("species", &WhiteNoiseConfig::species, read_species_names)};

const KeyTable<ActiveConfig> active_keys{
    required(key("speed", &ActiveConfig::speed, &Value::at_least_zero)),
    required(key("rotational_diffusion", &ActiveConfig::rotational_diffusion, &Value::at_least_zero)),
    key("species", &ActiveConfig::species, read_species_names)};

std::vector<std::string> read_species_names(const Value& list) {
  std::vector<std::string> names;
  for (const Value& name : list.is(Setting::Kind::text) ? std::vector{list} : list.list())
    names.emplace_back(trim(name.text()));
  if (names.empty()) list.fail("lists no species");
  return names;
}

std::vector<SpeciesForce> read_forces(const Value& table) {
  if (!table.is(Setting::Kind::table))
    table.fail_type("a vector for each species, as in { probe = [10, 0, 0] }");
  std::vector<SpeciesForce> forces;
  for (const std::string_view name : table.keys())
    forces.push_back({std::string(name), read_vector(table.require(name))});
  std::ranges::sort(forces, {}, &SpeciesForce::species);
  return forces;
}

std::string forces_text(const std::vector<SpeciesForce>& forces) {
  Entries entries;
  for (const auto& [species, force] : forces) entries.add(toml_key(species), force);
  return entries.in_line();
}

void check_baths(const Value& table, const StageConfig& stage) {
  if (stage.brownian && !stage.pair_restitutions.empty())
    table.require("brownian").fail("cannot go with pair_restitution, which needs inertia; langevin can");
  if (stage.brownian && stage.compress && stage.compress->until_z)
    table.require("brownian")
        .fail("cannot go with until_Z; compress to a packing_fraction, or jam without it");
  if (stage.swap && drives_by_species(stage))
    table.require("swap").fail(
        "exchanges species, so it cannot go with a force or a bath that goes by species");
  if (!stage.active || !stage.langevin || stage.langevin->species.empty()) return;
  const auto is_damped = [&](const std::string& name) {
    return std::ranges::count(stage.langevin->species, name) > 0;
  };
  if (stage.active->species.empty() || !std::ranges::all_of(stage.active->species, is_damped))
    table.require("active").fail("needs `species`, and only those that langevin has");
}

bool drives_by_species(const StageConfig& stage) {
  const auto is_selective = [](const auto& bath) { return bath && !bath->species.empty(); };
  return !stage.forces.empty() || is_selective(stage.langevin) || is_selective(stage.white_noise) ||
         is_selective(stage.active) || is_selective(stage.thermostat);
}

double bathed_share(const StageConfig& stage, const System& system) {
  if (!drives_by_species(stage)) return 1;
  double bathed = 0;
  for (std::int32_t species = 0; species < std::ssize(system.species_names); ++species) {
    const auto reaches = [&](const auto& bath) {
      return bath &&
             (bath->species.empty() || std::ranges::count(bath->species, system.species_names[species]) > 0);
    };
    if (reaches(stage.thermostat) || reaches(stage.langevin))
      bathed += static_cast<double>(std::ranges::count(system.species, species));
  }
  return bathed > 0 ? std::min(bathed / static_cast<double>(mobile_count(system)), 1.0) : 1;
}

bool pulls_one_particle(const StageConfig& stage, const System& system) {
  return std::ranges::any_of(stage.forces, [&](const SpeciesForce& one) {
    const auto species = std::ranges::find(system.species_names, one.species) - system.species_names.begin();
    return one.force != Vec3{} && std::ranges::count(system.species, species) == 1;
  });
}

}  // namespace carom
