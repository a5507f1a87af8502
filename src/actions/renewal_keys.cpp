#include "actions/renewal_keys.hpp"

#include "actions/species_drives.hpp"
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

}  // namespace carom
