#pragma once

#include "carom/system.hpp"

namespace carom {

/// The potential that applies to each pair of species. It needs no particles.
class PairTable {
 public:
  PairTable(const std::vector<PairPotential>& pairs, std::size_t species);
  explicit PairTable(const System& system)
      : PairTable(system.interactions.pairs, system.species_names.size()) {}

  [[nodiscard]] double core(std::size_t a, std::size_t b) const { return entries_[a * species_ + b].core; }
  /// The outermost step, or else the core.
  [[nodiscard]] double range(std::size_t a, std::size_t b) const { return entries_[a * species_ + b].range; }
  [[nodiscard]] double narrowest_core() const { return narrowest_core_; }
  [[nodiscard]] double widest_core() const { return widest_core_; }
  [[nodiscard]] bool is_additive() const { return narrowest_core_ == 1 && widest_core_ == 1; }

  /// How close two particles can come, unless they are bonded.
  [[nodiscard]] double contact(const System& system, std::size_t i, std::size_t j) const {
    const double sum = system.radius[i] + system.radius[j];
    return is_additive() ? sum : sum * core(species_of(system, i), species_of(system, j));
  }
  /// A positive length for each particle, such that no two are in contact beyond the sum of theirs.
  [[nodiscard]] std::vector<double> core_radii(const System& system) const;

 private:
  struct Entry {
    double core = 1;
    double range = 1;
  };

  static std::size_t species_of(const System& system, std::size_t id) {
    return system.species.empty() ? 0 : system.species[id];
  }

  std::size_t species_;
  std::vector<Entry> entries_;
  double narrowest_core_ = never;
  double widest_core_ = 0;
};

}  // namespace carom
