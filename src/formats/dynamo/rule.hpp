#pragma once

#include <optional>

#include "carom/interactions.hpp"
#include "formats/dynamo/config_file.hpp"

namespace carom::dynamo {

/// One <Interaction>, without the pairs that it applies to.
struct Rule {
  Node node;
  bool is_bond = false;
  /// The unit of `core` and `steps`. An interaction that does nothing has none.
  std::optional<Quantity> length;
  double core = 1;
  /// A bond has one, at its greatest length.
  std::vector<Step> steps;
  double elasticity = 1;
  double tangential_restitution = -1;
  /// Of a square well whose depth goes by letters: those that repeat along the particles, and the depths.
  std::vector<std::uint32_t> letters;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> depths;

  /// Those between two particles.
  [[nodiscard]] std::vector<Step> steps_of(std::size_t a, std::size_t b) const;
};

/// In the file's order, in which the first that matches a pair applies.
std::vector<Rule> read_rules(ConfigFile& file);

}  // namespace carom::dynamo
