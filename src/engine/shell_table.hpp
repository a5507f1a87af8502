#pragma once

#include <vector>

#include "dynamics/pairs/steps.hpp"
#include "dynamics/state.hpp"

namespace carom {

/// A system's interactions, laid out for looking up by id. Lengths are as at the start of the stage.
class ShellTable {
 public:
  /// A periodic side must be this many times the range of any pair.
  static constexpr double least_period = 2.02;
  /// Growth ends a stage at this one.
  static constexpr double least_grown_period = 2.01;

  /// Of plain hard spheres, for which the engines keep no shells.
  ShellTable() = default;
  /// These throw `InputError` for interactions that make no sense, or are past the limits.
  explicit ShellTable(const System& system);
  explicit ShellTable(const State& state);

  /// Whether it was made for plain hard spheres, and so has nothing else to give.
  [[nodiscard]] bool empty() const { return shells_.empty(); }

  /// By their species, whether or not they are bonded.
  [[nodiscard]] const PairPotential& potential(std::size_t a, std::size_t b) const;
  [[nodiscard]] bool is_bonded(std::size_t a, std::size_t b) const;
  /// One length a particle: no pair has an event further apart than the sum of its two.
  [[nodiscard]] const std::vector<double>& reaches() const { return reaches_; }
  /// The least distance, 0 aside, at which a pair may have an event.
  [[nodiscard]] double narrowest_surface() const { return narrowest_surface_; }
  [[nodiscard]] double highest_step() const { return highest_step_; }

  [[nodiscard]] ShellIndex outermost_shell(std::size_t a, std::size_t b) const {
    return outermost_[pair_of(a, b)];
  }
  [[nodiscard]] ShellIndex shell_of(const Capture& capture) const;
  /// Of each of `Interactions::bonds`.
  [[nodiscard]] const std::vector<ShellIndex>& bond_shells() const { return bond_shells_; }

  // What `Potentials` views.
  [[nodiscard]] const std::vector<Shell>& shells() const { return shells_; }
  [[nodiscard]] const std::vector<ShellIndex>& outermost_shells() const { return outermost_; }
  [[nodiscard]] const std::vector<std::uint16_t>& kinds() const { return kinds_; }
  [[nodiscard]] int kind_count() const { return kind_count_; }

 private:
  ShellTable(const Interactions& interactions, const std::vector<std::int32_t>& species,
             std::vector<double> radii);

  [[nodiscard]] std::size_t pair_of(std::size_t a, std::size_t b) const {
    return empty() ? 0 : std::size_t{kinds_[a]} * kind_count_ + kinds_[b];
  }
  void add_potentials(const std::vector<std::int32_t>& species);
  ShellIndex add_shells(const PairPotential& potential);
  ShellIndex add(const Shell& shell);
  void stretch_reaches();
  void add_bonds(const std::vector<Bond>& bonds);

  /// Hard spheres, and then the user's.
  std::vector<PairPotential> potentials_{PairPotential{}};
  /// Species that no potential names are all of one kind.
  std::vector<std::uint16_t> kinds_;
  int kind_count_ = 0;
  /// For each two kinds.
  std::vector<std::size_t> potential_indices_{0};
  std::vector<ShellIndex> outermost_{0};
  std::vector<Shell> shells_;
  /// Sorted, with the lower id first.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> bonded_;
  std::vector<ShellIndex> bond_shells_;
  std::vector<double> reaches_;
  double narrowest_surface_ = never;
  double highest_step_ = 0;
};

}  // namespace carom
