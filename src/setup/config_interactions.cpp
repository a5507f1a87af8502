#include "setup/config_interactions.hpp"

#include "actions/species_drives.hpp"
#include "base/interruption.hpp"
#include "formats/input_file.hpp"
#include "setup/bond_list.hpp"
#include "setup/config/value.hpp"
#include "setup/input_account.hpp"

namespace carom {
namespace {

std::vector<std::int32_t> sequence_of(const Config& config, std::size_t index,
                                      const std::vector<std::string>& names) {
  const std::string key = fmt::format("chain.{}.sequence", index);
  std::vector<std::int32_t> sequence;
  for (const std::string& name : config.chains[index].sequence)
    sequence.push_back(species_index(config, key, name, names));
  return sequence;
}

std::vector<std::array<std::uint32_t, 2>> listed_pairs(const Config& config, std::size_t index,
                                                       std::size_t particles, const SetupHooks& hooks) {
  const BondConfig& entry = config.bonds[index];
  if (!entry.file.empty()) {
    const std::filesystem::path path = config.path_of(entry.file);
    LineReader lines(open_unpacked(path), path.string());
    auto pairs = read_bond_list(lines, particles);
    Account account;
    lines.report_unused(account);
    tell(hooks, path.string(), account);
    return pairs;
  }
  for (const auto& [first, second] : entry.pairs) {
    if (std::max(first, second) < particles) continue;
    const std::string key = fmt::format("bond.{}.pairs", index);
    refuse(config.where(key), "{} names particle {}, but ids run from 0 to {}", key, std::max(first, second),
           particles - 1);
  }
  return entry.pairs;
}

void keep_last_of_each_pair(std::vector<Bond>& bonds) {
  const auto ends = [](const Bond& bond) { return std::minmax(bond.first, bond.second); };
  std::ranges::reverse(bonds);
  std::stable_sort(bonds.begin(), bonds.end(),
                   [&](const Bond& a, const Bond& b) { return ends(a) < ends(b); });
  const auto same = [&](const Bond& a, const Bond& b) { return ends(a) == ends(b); };
  bonds.erase(std::unique(bonds.begin(), bonds.end(), same), bonds.end());
}

/// Chains bond the particles of a file in the order of their ids, so its species must follow the sequences.
void check_sequences(const Config& config, const System& system) {
  std::vector<std::vector<std::int32_t>> sequences;
  for (std::size_t index = 0; index < config.chains.size(); ++index)
    sequences.push_back(sequence_of(config, index, system.species_names));
  for_each_bead(config, [&](std::size_t index, std::uint32_t id, std::int64_t place) {
    const std::vector<std::int32_t>& sequence = sequences[index];
    if (sequence.empty() || system.species[id] == sequence[place % sequence.size()]) return;
    const std::string key = fmt::format("chain.{}.sequence", index);
    refuse(config.where(key), "{} needs particle {} to be {}, but it is {}; chains take the lowest ids", key,
           id, in_quotes(system.species_names[sequence[place % sequence.size()]]),
           in_quotes(system.species_names[system.species[id]]));
  });
}

}  // namespace

std::int32_t species_index(const Config& config, const std::string& key, const std::string& name,
                           const std::vector<std::string>& names) {
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    found = std::ranges::find_if(names, [&](const auto& one) { return composed(one) == composed(name); });
  if (found == names.end()) {
    refuse(config.where(key), "{} names the unknown species {}; the species are {}", key, in_quotes(name),
           printable(joined(names, ", ")));
  }
  return static_cast<std::int32_t>(found - names.begin());
}

std::vector<PairPotential> pair_potentials(const Config& config,
                                           const std::vector<std::string>& species_names) {
  std::vector<PairPotential> pairs;
  for (const PairConfig& entry : config.pairs) {
    const std::string key = fmt::format("pair.{}.species", pairs.size());
    PairPotential& pair = pairs.emplace_back(PairPotential{.core = entry.core, .steps = entry.steps});
    if (entry.bridge) pair.steps = {{entry.bridge->distance, -entry.bridge->energy}};
    pair.is_wet = entry.bridge.has_value();
    if (entry.species.empty()) continue;
    pair.first = species_index(config, key, entry.species.at(0), species_names);
    pair.second = species_index(config, key, entry.species.at(1), species_names);
  }
  return pairs;
}

std::vector<PairRestitution> pair_restitutions(const Config& config, std::size_t stage,
                                               const std::vector<std::string>& species_names) {
  const std::string key = fmt::format("stage.{}.pair_restitution", stage);
  std::vector<PairRestitution> pairs;
  for (const auto& [first, second, restitution] : config.stages.at(stage).pair_restitutions)
    pairs.push_back({species_index(config, key, first, species_names),
                     species_index(config, key, second, species_names), restitution});
  return pairs;
}

std::vector<Drive> species_drives(const Config& config, std::size_t stage,
                                  const std::vector<std::string>& species_names,
                                  const std::vector<Material>& materials) {
  const StageConfig& keys = config.stages.at(stage);
  if (!drives_by_species(keys)) return {};
  std::vector<Drive> drives(species_names.size());
  const auto drive_named = [&](const char* key, const std::string& name) -> Drive& {
    const std::string whole_key = fmt::format("stage.{}.{}", stage, key);
    const std::int32_t species = species_index(config, whole_key, name, species_names);
    if (species < std::ssize(materials) && materials[species].fixed)
      refuse(config.where(whole_key), "{} names {}, which is fixed", whole_key, in_quotes(name));
    return drives[species];
  };
  const auto select = [&](const char* key, const auto& bath, bool Drive::*reaches) {
    if (!bath || bath->species.empty()) return;
    for (Drive& drive : drives) drive.*reaches = false;
    for (const std::string& name : bath->species) drive_named(key, name).*reaches = true;
  };
  select("langevin.species", keys.langevin, &Drive::is_damped);
  select("white_noise.species", keys.white_noise, &Drive::is_heated);
  select("active.species", keys.active, &Drive::swims);
  select("thermostat.species", keys.thermostat, &Drive::is_kicked);
  for (const auto& [name, force] : keys.forces) drive_named("force", name).force = force;
  return drives;
}

std::size_t bead_count(const Config& config) {
  std::size_t beads = 0;
  for (const ChainConfig& chain : config.chains) {
    beads += chain.count * chain.length;
    if (beads > max_particles)
      refuse(config.where("chain"), "the chains have {} beads or more, and the limit is {}", beads,
             max_particles);
  }
  return beads;
}

std::vector<std::vector<std::int32_t>> chain_sequences(const Config& config,
                                                       const std::vector<std::string>& species_names) {
  std::vector<std::vector<std::int32_t>> sequences;
  for (std::size_t index = 0; index < config.chains.size(); ++index) {
    if (!sequences.emplace_back(sequence_of(config, index, species_names)).empty()) continue;
    if (species_names.size() > 1) {
      refuse(config.where(fmt::format("chain.{}", index)),
             "chain.{} needs a sequence, as there are {} species; sequence = [\"{}\"] repeats one for its "
             "length",
             index, species_names.size(), species_names[0]);
    }
    sequences.back().push_back(0);
  }
  return sequences;
}

void add_bonds(const Config& config, std::size_t particles, std::vector<Bond>& bonds,
               const SetupHooks& hooks) {
  if (const std::size_t beads = bead_count(config); beads > particles)
    refuse(config.where("chain"), "the chains have {} beads, but there are {} particles", beads, particles);
  bool may_repeat = !bonds.empty() && !config.chains.empty();
  for_each_bead(config, [&](std::size_t index, std::uint32_t id, std::int64_t place) {
    allow_interruption(id);
    const ChainConfig& chain = config.chains[index];
    const auto [shortest, longest] = chain.bond;
    if (place > 0) bonds.push_back({id - 1, id, shortest, longest});
    if (chain.ring && place == chain.length - 1)
      bonds.push_back({id - static_cast<std::uint32_t>(place), id, shortest, longest});
  });
  for (std::size_t index = 0; index < config.bonds.size(); ++index) {
    const auto [shortest, longest] = config.bonds[index].length;
    for (const auto& [first, second] : listed_pairs(config, index, particles, hooks)) {
      bonds.push_back({std::min(first, second), std::max(first, second), shortest, longest});
      may_repeat = true;
    }
  }
  if (may_repeat) keep_last_of_each_pair(bonds);
}

void add_interactions(const Config& config, System& system, const SetupHooks& hooks) {
  Interactions& interactions = system.interactions;
  std::vector<PairPotential> pairs = interactions.pairs;
  for (const PairPotential& pair : pair_potentials(config, system.species_names)) {
    // What is wholly overridden is dropped, so that a run that starts from its own result gathers nothing.
    std::erase_if(pairs, [&](const PairPotential& earlier) {
      return pair.first == PairPotential::any_species ||
             std::minmax(pair.first, pair.second) == std::minmax(earlier.first, earlier.second);
    });
    pairs.push_back(pair);
  }
  std::vector<Bond> bonds = interactions.bonds;
  add_bonds(config, system.radius.size(), bonds, hooks);
  check_sequences(config, system);
  // Captures name steps, and leave out bonded pairs.
  const bool has_changed = pairs != interactions.pairs || bonds.size() != interactions.bonds.size();
  interactions.pairs = std::move(pairs);
  interactions.bonds = std::move(bonds);
  if (has_changed) interactions.forget_captures();
}

}  // namespace carom
