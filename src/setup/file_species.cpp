#include "setup/file_keys.hpp"

#include <numeric>
#include <utility>

#include "base/interruption.hpp"
#include "dynamics/streams.hpp"
#include "formats/text.hpp"
#include "setup/cohort.hpp"
#include "setup/refuse.hpp"
#include "setup/shuffle.hpp"

namespace carom {
namespace {

/// What is left of a name after any change of case or encoding, and after an export that allows no spaces.
std::string loose_name(std::string_view name) {
  std::string loose = folded(name);
  std::ranges::replace_if(
      loose, [](char c) { return c == ' ' || c == '#' || c == '"'; }, '_');
  return loose;
}

/// For each of the frame's species, the index of the config's. They go by name, or in order if the file has
/// no names but numbers or letters.
std::vector<std::int32_t> pair_species(const Config& config, const Frame& frame) {
  const std::vector<std::string>& names = frame.species_names;
  const auto& species = config.species;
  std::vector<std::int32_t> by_name;
  bool in_order = names.size() == species.size();
  for (std::size_t k = 0; k < names.size(); ++k) {
    auto found =
        std::find_if(species.begin(), species.end(), [&](const auto& one) { return one.name == names[k]; });
    if (found == species.end()) {
      found = std::find_if(species.begin(), species.end(),
                           [&](const auto& one) { return loose_name(one.name) == loose_name(names[k]); });
    }
    by_name.push_back(static_cast<std::int32_t>(found - species.begin()));
    const bool anonymous =
        frame.species_are_numbered || names.size() == 1 || names[k].size() == 1 || parse_number(names[k]);
    in_order = in_order && (found == species.end() ? anonymous : by_name[k] == static_cast<std::int32_t>(k));
  }
  std::vector<std::int32_t> all(species.size());
  std::iota(all.begin(), all.end(), 0);
  if (std::is_permutation(by_name.begin(), by_name.end(), all.begin(), all.end())) return by_name;
  if (in_order) return all;
  std::vector<std::string> listed;
  for (std::size_t k = 0; k < std::min<std::size_t>(names.size(), 20); ++k)
    listed.push_back(in_quotes(names[k]));
  refuse(config.where("species"), "{} has {} species, named {}; give one [[species]] with the name of each",
         config.system.file, names.size(), joined(listed, ", "));
}

void check_share(const Config& config, const std::string& key, const SpeciesConfig& species,
                 std::size_t count, std::size_t total) {
  const auto size = static_cast<double>(total);
  const bool wrong_count = species.count && static_cast<std::size_t>(*species.count) != count;
  const bool wrong_fraction =
      species.number_fraction &&
      std::abs(*species.number_fraction * size - static_cast<double>(count)) > 1 + 1e-3 * size;
  if (!wrong_count && !wrong_fraction) return;
  const std::string name = key + (wrong_count ? ".count" : ".number_fraction");
  refuse(config.where(name), "{} contradicts {}, where {} of {} particles are {}", name, config.system.file,
         count, total, in_quotes(species.name));
}

void check_sizes(const Config& config, const std::string& key, const SpeciesConfig& species,
                 const Frame& frame, const std::vector<std::size_t>& members) {
  if (species.sizes.kind != Sizes::Kind::equal) {
    refuse(config.where(key + ".sizes"), "{}.sizes contradicts {}, which gives the sizes", key,
           config.system.file);
  }
  double mean = 0;
  for (const std::size_t i : members) mean += 2 * frame.radius[i] / static_cast<double>(members.size());
  if (species.diameter && std::abs(*species.diameter - mean) > 1e-4 * mean) {
    refuse(config.where(key + ".diameter"),
           "{}.diameter contradicts {}, where the mean diameter of {} is {:.6g}", key, config.system.file,
           in_quotes(species.name), mean);
  }
}

/// Turns momenta into velocities, if the config gives every mass.
void apply_momenta(const Config& config, Frame& frame) {
  if (frame.momentum.empty() || (frame.mass_density.empty() && !gives_every_mass(config))) return;
  frame.velocity = std::exchange(frame.momentum, {});
  for (std::size_t i = 0; i < frame.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) frame.velocity[i][axis] /= frame.mass[i];
  }
  frame.velocity_doubt.clear();
}

}  // namespace

bool gives_every_mass(const Config& config) {
  return !config.species.empty() && std::ranges::all_of(config.species, [](const SpeciesConfig& one) {
    return one.mass || one.mass_density;
  });
}

void apply_species(const Config& config, Frame& frame, const SetupHooks& hooks) {
  if (config.species.empty()) return;
  const std::vector<std::int32_t> paired = pair_species(config, frame);
  std::vector<std::vector<std::size_t>> members(paired.size());
  for (std::size_t i = 0; i < frame.size(); ++i)
    members[frame.species[i] = paired[frame.species[i]]].push_back(i);
  for (PairPotential& pair : frame.interactions.pairs) {
    for (std::int32_t* species : {&pair.first, &pair.second}) {
      if (*species != PairPotential::any_species) *species = paired[*species];
    }
  }

  std::vector<Material> materials(frame.materials.empty() ? 0 : paired.size());
  for (std::size_t k = 0; k < std::min(frame.materials.size(), paired.size()); ++k)
    materials[paired[k]] = frame.materials[k];
  frame.materials = std::move(materials);

  const bool had_sizes = !frame.radius.empty();
  const bool had_masses = !frame.mass.empty() || !frame.mass_density.empty();
  frame.radius.resize(frame.size());
  frame.mass.resize(frame.size());
  for (std::uint32_t k = 0; k < members.size(); ++k) {
    const SpeciesConfig& species = config.species[k];
    const std::string key = fmt::format("species.{}", k);
    frame.species_names[k] = species.name;
    check_share(config, key, species, members[k].size(), frame.size());
    if (had_sizes) {
      check_sizes(config, key, species, frame, members[k]);
    } else if (!species.diameter && species.sizes.kind < Sizes::Kind::file) {
      refuse(config.where(key), "{} needs the key diameter, since {} gives no radius or diameter", key,
             config.system.file);
    }
    const Cohort cohort(species, size_source(config, species, frame.box.dimensions, hooks), members[k].size(),
                        frame.box.dimensions, config.seed, k);
    cohort.check_sample(hooks);
    // Files often list their particles by position, which sorted sizes would turn into a gradient. The order
    // is the same for every seed, as the rest of the file's start is.
    if (cohort.is_sorted()) portable_shuffle(members[k], {0, streams::sizes, k});
    bool replaced = false;
    for (std::size_t member = 0; member < members[k].size(); ++member) {
      allow_interruption(member);
      const std::size_t i = members[k][member];
      if (!had_sizes) frame.radius[i] = cohort.diameter(member) / 2;
      if (!frame.mass_density.empty()) frame.mass[i] = sphere_mass(frame.mass_density[i], frame.radius[i]);
      if (had_masses && !species.mass && !species.mass_density) continue;
      const double mass = cohort.mass(2 * frame.radius[i]);
      replaced = replaced || (had_masses && std::abs(mass - frame.mass[i]) > 1e-6 * mass);
      frame.mass[i] = mass;
    }
    if (replaced) {
      hooks.warn(fmt::format("{}: the config's masses for {} replace those in {}", config.where(key),
                             in_quotes(species.name), config.system.file));
    }
  }
  apply_momenta(config, frame);
}

}  // namespace carom
