#pragma once

// What the keys of `psi`, `Q`, `crystal` and `stop` come to.

#include "measure/descriptor.hpp"
#include "measure/work/harmonics.hpp"

namespace carom::measure {

struct OrderRule {
  Harmonics order;
  int neighbours = 0;
  int species = NearestSearch::all_species;
  /// These two are as in `CrystalOptions`.
  int connections = 0;
  double threshold = 0;
};

/// Refuses a degree, a number of neighbours or a species that cannot be taken.
void check_order_keys(const Checker& checker, std::optional<std::int64_t> degree,
                      std::optional<std::int64_t> neighbours, const std::optional<std::string>& species);

/// The rule of psi_n, or of Q_l, with the defaults of what is absent.
OrderRule order_rule(bool is_planar, std::optional<std::int64_t> degree,
                     std::optional<std::int64_t> neighbours, const std::optional<std::string>& species,
                     const Subject& subject);

/// The rule for a solid particle.
OrderRule solid_rule(const CrystalOptions& options, const Subject& subject);

}  // namespace carom::measure
