// From DynamO's rules, whose lengths are absolute, to sizes and potentials in units of them.

#include "base/interruption.hpp"
#include "formats/dynamo/parts.hpp"

namespace carom::dynamo {
namespace {

/// A kind's diameter is the length of its rule with itself. One that passes through its own kind takes the
/// size that makes its first other rule additive, or else that rule's length.
Quantity diameter_of_kind(const Kinds& kinds, std::size_t kind) {
  const auto own_length = [&](std::size_t of) {
    return kinds.own(of) == nullptr ? std::nullopt : kinds.own(of)->length;
  };
  if (const auto length = own_length(kind)) return *length;
  for (std::size_t other = 0; other < kinds.all().size(); ++other) {
    const Rule* rule = kinds.between(kind, other);
    if (rule == nullptr || !rule->length) continue;
    const Quantity length = *rule->length;
    const double additive = 2 * length.constant - own_length(other).value_or(length).constant;
    return additive > 1e-6 * length.constant ? Quantity{additive, length.each} : length;
  }
  return {1};
}

PairPotential potential_of(const ConfigFile& file, const Kinds& kinds, const std::vector<Quantity>& diameters,
                           std::int32_t a, std::int32_t b) {
  const Rule& rule = *kinds.between(a, b);
  if (!rule.length) return {a, b, 0};
  const Quantity length = *rule.length;
  if (length.each != diameters[a].each || length.each != diameters[b].each)
    file.lacks(rule.node, "a length that is no fixed multiple of its particles' diameters");
  double ratio =
      length.each != nullptr ? 1 : 2 * length.constant / (diameters[a].constant + diameters[b].constant);
  // DynamO's changes of units leave the last digits uncertain.
  if (std::abs(ratio - 1) < 1e-15) ratio = 1;
  PairPotential potential{a, b, ratio * rule.core,
                          rule.steps_of(kinds.all()[a].example, kinds.all()[b].example)};
  for (Step& step : potential.steps) step.distance *= ratio;
  potential.is_wet = rule.is_wet && !potential.steps.empty();
  return potential;
}

std::vector<PairPotential> potentials_of(const ConfigFile& file, const Kinds& kinds,
                                         const std::vector<Quantity>& diameters) {
  std::vector<PairPotential> pairs;
  for (std::int32_t a = 0; a < std::ssize(diameters); ++a) {
    allow_interruption();
    for (std::int32_t b = a; b < std::ssize(diameters); ++b) {
      if (kinds.between(a, b) != nullptr) pairs.push_back(potential_of(file, kinds, diameters, a, b));
    }
  }
  const auto is_like_first = [&](const PairPotential& pair) {
    return pair.core == pairs[0].core && pair.steps == pairs[0].steps && pair.is_wet == pairs[0].is_wet;
  };
  if (!pairs.empty() && std::all_of(pairs.begin(), pairs.end(), is_like_first))
    pairs = {{.core = pairs[0].core, .steps = pairs[0].steps, .is_wet = pairs[0].is_wet}};
  std::erase_if(pairs, [](const PairPotential& pair) { return pair.core == 1 && pair.steps.empty(); });
  return pairs;
}

bool has_lower_ids(const Bond& a, const Bond& b) {
  return std::pair(a.first, a.second) < std::pair(b.first, b.second);
}

/// In the order of their ids.
std::vector<Bond> bonds_of(const ConfigFile& file, const std::vector<Rule>& rules, const Kinds& kinds) {
  const std::vector<std::int32_t>& kind = kinds.of_particles();
  const std::size_t most_pairs = 64 * kind.size();
  std::size_t pairs = 0;
  std::vector<Bond> bonds;
  for (const Rule& rule : rules) {
    if (!rule.is_bond) continue;
    const auto add = [&](const Ids& some, const Ids& others) {
      if ((pairs += some.size() * others.size()) > most_pairs)
        file.fail(rule.node, "{} spans over the limit of 64 pairs a particle", title(rule.node));
      for (const std::uint32_t a : some) {
        for (const std::uint32_t b : others) {
          const Rule* rival = kinds.between(kind[a], kind[b]);
          if (a == b || (rival != nullptr && rival < &rule)) continue;
          const double shortest = rule.length->of(a, b);
          bonds.push_back({std::min(a, b), std::max(a, b), shortest, shortest * rule.steps[0].distance});
        }
      }
    };
    for_each_block(file, rule.node, add, [](const Ids&) {});
  }
  std::stable_sort(bonds.begin(), bonds.end(), has_lower_ids);
  const auto is_repeat = [](const Bond& a, const Bond& b) { return !has_lower_ids(a, b); };
  bonds.erase(std::unique(bonds.begin(), bonds.end(), is_repeat), bonds.end());
  return bonds;
}

/// Every pair needs a rule or a bond, as in DynamO.
void check_coverage(const ConfigFile& file, const Kinds& kinds, const Frame& frame) {
  std::map<std::pair<std::int32_t, std::int32_t>, std::size_t> bonded;
  for (const Bond& bond : frame.interactions.bonds)
    ++bonded[std::minmax({frame.species[bond.first], frame.species[bond.second]})];
  for (std::int32_t a = 0; a < std::ssize(kinds.all()); ++a) {
    for (std::int32_t b = a; b < std::ssize(kinds.all()); ++b) {
      const std::size_t count = kinds.all()[a].count;
      const std::size_t pairs = a == b ? count * (count - 1) / 2 : count * kinds.all()[b].count;
      if (kinds.between(a, b) != nullptr || bonded[{a, b}] == pairs) continue;
      file.fail(file.section("Interactions"), "no Interaction covers the pairs of {} and {}",
                in_quotes(frame.species_names[a]), in_quotes(frame.species_names[b]));
    }
  }
}

/// Nothing if a rule lacks its list, which DynamO too then makes from the distances. Wet grains start dry.
std::optional<std::vector<Capture>> captures_of(const ConfigFile& file, const std::vector<Rule>& rules,
                                                const Kinds& kinds, const std::vector<Bond>& bonds) {
  std::optional<std::vector<Capture>> captures;
  for (const Rule& rule : rules) {
    if (rule.is_bond || rule.steps.empty()) continue;
    const Node map = rule.node.child("CaptureMap");
    if (!map && !rule.is_wet) return std::nullopt;
    if (!captures) captures.emplace();
    for (const Node pair : map.children("Pair")) {
      allow_interruption(captures->size());
      const auto [a, b] = std::minmax({file.id(pair, "ID1"), file.id(pair, "ID2")});
      // DynamO counts steps from the outside.
      const std::uint32_t depth = file.whole(pair, "val", 0, rule.steps.size());
      const bool applies = a != b &&
                           kinds.between(kinds.of_particles()[a], kinds.of_particles()[b]) == &rule &&
                           !std::binary_search(bonds.begin(), bonds.end(), Bond{a, b}, has_lower_ids);
      if (applies && depth > 0 && !rule.steps_of(a, b).empty())
        captures->push_back({a, b, static_cast<std::uint32_t>(rule.steps.size()) - depth});
    }
  }
  if (!captures) return captures;
  std::sort(captures->begin(), captures->end());
  const auto is_repeat = [](Capture a, Capture b) { return a.first == b.first && a.second == b.second; };
  captures->erase(std::unique(captures->begin(), captures->end(), is_repeat), captures->end());
  return captures;
}

}  // namespace

void read_interactions(const ConfigFile& file, const std::vector<Rule>& rules, const Kinds& kinds,
                       Frame& frame) {
  std::vector<Quantity> diameters;
  for (std::size_t kind = 0; kind < kinds.all().size(); ++kind)
    diameters.push_back(diameter_of_kind(kinds, kind));
  for (std::size_t id = 0; id < frame.size(); ++id)
    frame.radius.push_back(diameters[frame.species[id]].of(id) / 2);
  Interactions& interactions = frame.interactions;
  interactions.bonds = bonds_of(file, rules, kinds);
  check_coverage(file, kinds, frame);
  interactions.pairs = potentials_of(file, kinds, diameters);
  if (!interactions.pairs.empty())
    interactions.captures = captures_of(file, rules, kinds, interactions.bonds);
}

}  // namespace carom::dynamo
