#pragma once

#include "carom/config.hpp"
#include "carom/measure/table.hpp"
#include "io/checkpoint.hpp"

namespace carom {

/// The shares that obstacles leave open: of the volume, and of the area of each flat wall and the container.
struct OpenShares {
  OpenShares(const Box& box, const std::vector<Obstacle>& obstacles);
  explicit OpenShares(const System& system) : OpenShares(system.box, system.obstacles) {}

  double volume;
  std::array<double, wall_count + 1> walls{};
};

/// Why a stage that could have a steady state has no error bars.
struct Unsettled {
  /// Such as "the pressure is still drifting (...)". If empty, the stage is too short.
  std::string drift{};
  /// How long it must be at least, where a feature tells.
  double needed_time = 0;
  const char* feature = "";
};

/// The pressure, temperature and energy of a stage, block by block.
class Thermodynamics {
 public:
  /// All of it must outlive the `Thermodynamics`. `start` is the system at the stage's start.
  struct Stage {
    const StageConfig& config;
    const Physics& physics;
    const StageKind& kind;
    const System& start;
    const OpenShares& open;
  };

  /// `now` ends a last, partial block.
  Thermodynamics(const StageLedger& ledger, const BlockMark& now, const Stage& stage);

  /// Sets the averages. If the stage has not settled, it takes away the errors of the measurements that are
  /// in the summary, too.
  void summarize(StageSummary& summary) const;
  [[nodiscard]] const std::optional<Unsettled>& unsettled() const { return unsettled_; }

  [[nodiscard]] Table table() const;
  [[nodiscard]] std::size_t whole_blocks() const { return whole_blocks_; }

 private:
  /// One value a block.
  using Series = std::vector<double>;

  void add_block(const BlockMark& from, const BlockMark& to, const BlockMark& now);
  /// The pressure on each wall and the force on each surface, up to `to`. Those that `now` shows no force on
  /// are left out. `volume` is the whole box's mean.
  void add_surfaces(const BlockMark& from, const BlockMark& to, const BlockMark& now, double volume,
                    const OpenShares& shares);
  /// The energy that each surface gives in unit time, of those that can give or take any.
  void add_wall_heat(const BlockMark& from, const BlockMark& to);
  /// The drift velocities and the swim pressure. `volume` is the open one.
  void add_travel(const BlockMark& from, const BlockMark& to, double volume);

  [[nodiscard]] bool is_settled() const { return stage_.kind.has_steady_state && !unsettled_; }
  [[nodiscard]] double total_time() const;
  [[nodiscard]] double mean(const Series& series) const;
  [[nodiscard]] std::optional<double> error(const Series& series) const;
  /// Nothing for a series that does not apply.
  [[nodiscard]] std::optional<Estimate> estimate(const Series& series) const;
  /// For a series whose sum a conservation law may tie down.
  [[nodiscard]] Estimate balance(const Series& series) const;
  /// For a current into a store, most of whose swings cancel.
  [[nodiscard]] Estimate current(const Series& series) const;
  [[nodiscard]] std::optional<Estimate> compressibility() const;
  /// The series that change slowly, by their names.
  [[nodiscard]] std::vector<std::pair<const char*, const Series*>> slow_series() const;
  [[nodiscard]] std::optional<Unsettled> why_unsettled() const;

  Stage stage_;
  std::size_t whole_blocks_;
  double particles_;
  bool has_wall_heat_;
  /// The volume of the particles, at the stage's start.
  double filled_ = 0;
  std::optional<Unsettled> unsettled_;
  Series middle_, duration_;
  /// (Z - 1) kT.
  Series excess_;
  /// Each is empty where it does not apply. Energies are for each particle.
  Series temperature_, pressure_, kinetic_energy_, pair_energy_, surface_tension_, viscosity_,
      rotational_temperature_, packing_fraction_, swim_pressure_;
  std::map<std::string, Series> tensor_, walls_, forces_, drifts_, heats_, temperatures_;
};

}  // namespace carom
