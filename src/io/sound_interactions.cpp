#include "io/sound_interactions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace carom {
namespace {

bool is_sound(const PairPotential& pair, std::size_t species_count) {
  const auto is_species = [&](std::int32_t index) {
    return index == PairPotential::any_species || static_cast<std::size_t>(index) < species_count;
  };
  double inner = pair.core;
  for (const Step& step : pair.steps) {
    if (!(step.distance > inner) || !std::isfinite(step.energy)) return false;
    inner = step.distance;
  }
  return is_species(pair.first) && is_species(pair.second) && pair.core >= 0 && std::isfinite(inner) &&
         pair.steps.size() <= max_steps && (!pair.is_wet || pair.steps.size() == 1);
}

bool are_sound_captures(const Interactions& interactions, std::span<const std::int32_t> species) {
  // For each two species, or `any_species`, the last entry that names them, counted from 1.
  std::map<std::pair<std::int32_t, std::int32_t>, std::size_t> entries;
  std::size_t count = 0;
  for (const PairPotential& pair : interactions.pairs)
    entries[std::minmax(pair.first, pair.second)] = ++count;
  constexpr std::int32_t any = PairPotential::any_species;
  std::pair<std::uint32_t, std::uint32_t> previous;
  for (const auto& [first, second, step] : interactions.captures.value()) {
    if (first >= second || second >= species.size() || std::pair(first, second) <= previous) return false;
    previous = {first, second};
    const auto [a, b] = std::minmax(species[first], species[second]);
    const std::size_t entry =
        std::max({entries[{a, b}], entries[{any, a}], entries[{any, b}], entries[{any, any}]});
    if (entry == 0 || step >= interactions.pairs[entry - 1].steps.size()) return false;
  }
  return true;
}

}  // namespace

bool are_sound(const Interactions& interactions, std::span<const std::int32_t> species,
               std::size_t species_count) {
  for (const PairPotential& pair : interactions.pairs) {
    if (!is_sound(pair, species_count)) return false;
  }
  std::vector<std::pair<std::uint32_t, std::uint32_t>> bonded;
  for (const Bond& bond : interactions.bonds) {
    const auto [low, high] = bonded.emplace_back(std::minmax(bond.first, bond.second));
    const bool has_limits = bond.shortest >= 0 && bond.longest > bond.shortest && std::isfinite(bond.longest);
    if (low == high || high >= species.size() || !has_limits) return false;
  }
  std::sort(bonded.begin(), bonded.end());
  return std::adjacent_find(bonded.begin(), bonded.end()) == bonded.end() &&
         (!interactions.captures || are_sound_captures(interactions, species));
}

}  // namespace carom
