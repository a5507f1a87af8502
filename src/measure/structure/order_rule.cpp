#include "measure/structure/order_rule.hpp"

#include <fmt/format.h>

#include "measure/structure/crystal.hpp"
#include "setup/config/sections.hpp"
#include "setup/config_interactions.hpp"

namespace carom::measure {
namespace {

/// The rule that tells a lattice from its fluid.
struct LatticeRule {
  std::string_view name;
  int dimensions, degree, neighbours, connections;
  double threshold;
  /// Whether it looks at the first species alone.
  bool is_binary;
};

// In a plane order has so few components that a fluid's bonds often agree by chance, so all of them must.
constexpr std::array<LatticeRule, 10> lattice_rules{{{"fcc", 3, 6, 12, 7, 0.7, false},
                                                     {"hex", 2, 6, 6, 6, 0.7, false},
                                                     {"hcp", 3, 6, 12, 7, 0.7, false},
                                                     {"bcc", 3, 6, 14, 8, 0.7, false},
                                                     {"square", 2, 4, 4, 4, 0.9, false},
                                                     {"nacl", 3, 6, 12, 7, 0.7, true},
                                                     {"cscl", 3, 4, 6, 5, 0.8, true},
                                                     {"alb2", 3, 6, 8, 6, 0.7, true},
                                                     {"mgzn2", 3, 12, 16, 9, 0.5, true},
                                                     {"nazn13", 3, 4, 6, 5, 0.8, true}}};

/// Null if there is none of that name and dimension.
const LatticeRule* rule_of_lattice(const CrystalOptions& options, int dimensions) {
  const auto* found = std::ranges::find_if(lattice_rules, [&](const LatticeRule& rule) {
    return rule.dimensions == dimensions && options.lattice.value_or(std::string(rule.name)) == rule.name;
  });
  return found == lattice_rules.end() ? nullptr : found;
}

int only_species(std::size_t species, const Subject& subject) {
  if (subject.names.empty()) return NearestSearch::all_species;
  if (subject.counts.at(species) == 0)
    throw InputError(fmt::format("species {} has no mobile particles whose order could be measured",
                                 in_quotes(subject.names[species])));
  return static_cast<int>(species);
}

}  // namespace

void check_order_keys(const Checker& checker, std::optional<std::int64_t> degree,
                      std::optional<std::int64_t> neighbours, const std::optional<std::string>& species) {
  if (degree > Harmonics::highest_degree || neighbours > most_neighbours)
    checker.refuse(fmt::format("may have up to {} neighbours, and an n or l up to {}", most_neighbours,
                               Harmonics::highest_degree));
  if (!species) return;
  const std::vector<std::string>& names = checker.system.species_names;
  species_index(checker.config, fmt::format("stage.{}.{}", checker.index, checker.key), *species, names);
  if (names.size() > most_species)
    checker.refuse(fmt::format("can tell up to {} species apart", most_species));
}

bool keeps_to_first_species(const CrystalOptions& rule) {
  const LatticeRule* usual = rule_of_lattice(rule, 3);
  return usual != nullptr && usual->is_binary;
}

void check_criterion(const Checker& checker, const CrystalOptions& given) {
  const int dimensions = checker.system.box.dimensions;
  if (dimensions == 2 ? given.l : given.n) checker.refuse("takes n in two dimensions, and l in three");
  const LatticeRule* rule = rule_of_lattice(given, dimensions);
  if (rule == nullptr) {
    Fields names;
    for (const LatticeRule& one : lattice_rules) {
      if (one.dimensions == dimensions) names.push_back(one.name);
    }
    checker.refuse(fmt::format("has no rule for the lattice {} in {} dimensions{}",
                               in_quotes(given.lattice.value_or("")), dimensions,
                               suggestion(given.lattice.value_or(""), names)));
  }
  if (given.neighbours > most_neighbours || given.connections > given.neighbours.value_or(rule->neighbours))
    checker.refuse(fmt::format("may have up to {} neighbours, and no more connections than neighbours",
                               most_neighbours));
  const std::vector<std::string>& names = checker.system.species_names;
  check_order_keys(checker, dimensions == 2 ? given.n : given.l, given.neighbours,
                   rule->is_binary ? given.species.value_or(names.at(0)) : given.species);
}

OrderRule order_rule(bool is_planar, std::optional<std::int64_t> degree,
                     std::optional<std::int64_t> neighbours, const std::optional<std::string>& species,
                     const Subject& subject) {
  const Harmonics order{is_planar, static_cast<int>(degree.value_or(6))};
  const int usual = !is_planar ? 12 : order.degree >= 3 ? std::min(order.degree, 6) : 6;
  OrderRule rule{order, static_cast<int>(neighbours.value_or(usual))};
  if (species && !subject.names.empty())
    rule.species = only_species(species_index({}, "a measurement", *species, subject.names), subject);
  return rule;
}

OrderRule solid_rule(const CrystalOptions& options, const Subject& subject) {
  const bool is_planar = subject.box.dimensions == 2;
  const LatticeRule& usual = *rule_of_lattice(options, subject.box.dimensions);
  OrderRule rule = order_rule(is_planar, (is_planar ? options.n : options.l).value_or(usual.degree),
                              options.neighbours.value_or(usual.neighbours), options.species, subject);
  if (usual.is_binary && !options.species) rule.species = only_species(0, subject);
  rule.connections =
      static_cast<int>(options.connections.value_or(rule.neighbours == usual.neighbours ? usual.connections
                                                    : is_planar                         ? rule.neighbours
                                                                : rule.neighbours / 2 + 1));
  rule.threshold = options.threshold.value_or(usual.threshold);
  return rule;
}

}  // namespace carom::measure
