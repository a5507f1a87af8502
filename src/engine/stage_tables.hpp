#pragma once

#include "dynamics/rules.hpp"
#include "dynamics/state.hpp"

namespace carom {

/// The tables behind a stage's `SpeciesTable` and `Scenery`.
class StageTables {
 public:
  /// A `blind` grid of the fixed particles rules none of them out.
  enum class Grid { fine, blind };

  explicit StageTables(const State& state, Grid kind = Grid::fine);

  /// `place(vector)` returns where the rules will find its values, or null if it is empty.
  template <class Place>
  void attach(SpeciesTable& species, Scenery& scenery, Place place) const {
    species = {static_cast<int>(inertias_.size()), place(inertias_), place(restitutions_)};
    scenery = grid_;
    scenery.obstacle_count = static_cast<int>(obstacles_.size());
    scenery.obstacles = place(obstacles_);
    scenery.fixed = place(fixed_);
    scenery.cell_starts = place(cell_starts_);
    scenery.entries = place(entries_);
    scenery.empty_layers = place(empty_layers_);
    scenery.tethers = place(tethers_);
    scenery.tether_starts = place(tether_starts_);
  }

 private:
  void list_species(const State& state);
  void list_tethers(const State& state);
  void lay_out_grid(const State& state, Grid kind);
  [[nodiscard]] double longest_offset(const Box& box) const;
  void fill_grid(const Box& box);
  void count_empty_layers();

  std::vector<double> inertias_;
  std::vector<double> restitutions_;
  std::vector<Obstacle> obstacles_;
  std::vector<FixedParticle> fixed_;
  Scenery grid_;
  std::vector<int> cell_starts_;
  std::vector<FixedEntry> entries_;
  std::vector<std::uint8_t> empty_layers_;
  std::vector<Tether> tethers_;
  std::vector<int> tether_starts_;
};

}  // namespace carom
