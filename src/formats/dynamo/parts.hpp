#pragma once

#include <optional>

#include "carom/config.hpp"
#include "carom/interactions.hpp"
#include "formats/dynamo/config_file.hpp"
#include "formats/frame.hpp"

namespace carom::dynamo {

/// One <Interaction>, without the pairs that it applies to.
struct Rule {
  Node node;
  bool is_bond = false;
  bool is_wet = false;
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

/// DynamO's interactions go by ranges of ids, and Carom's by species. A kind is a largest set of particles
/// that neither DynamO's species nor any rule but a bond tells apart. Each becomes a species.
class Kinds {
 public:
  struct Kind {
    /// Its first particle.
    std::uint32_t example = 0;
    std::uint32_t count = 0;
    /// The index of DynamO's species.
    std::int32_t genus = 0;
  };

  /// `genus` holds each particle's. The rules must outlive this.
  Kinds(const ConfigFile& file, const std::vector<Rule>& rules, const std::vector<std::int32_t>& genus);

  /// By genus, then by first particle.
  [[nodiscard]] const std::vector<Kind>& all() const { return kinds_; }
  [[nodiscard]] const std::vector<std::int32_t>& of_particles() const { return kind_of_; }
  /// The first rule that is no bond and matches two particles of these kinds, if any does.
  [[nodiscard]] const Rule* between(std::size_t a, std::size_t b) const {
    return table_[a * kinds_.size() + b];
  }
  /// Likewise for a particle of this kind and itself.
  [[nodiscard]] const Rule* own(std::size_t kind) const { return own_[kind]; }

 private:
  /// Parts these particles from the rest of their kinds.
  void split(const ConfigFile& file, const Rule& rule, const Ids& ids);
  void split_by_letters(const ConfigFile& file, const Rule& rule);
  void sort();
  [[nodiscard]] std::vector<std::size_t> among(const Ids& ids) const;
  void enter(const ConfigFile& file, const Rule& rule);

  std::vector<Kind> kinds_;
  std::vector<std::int32_t> kind_of_;
  std::vector<const Rule*> table_;
  std::vector<const Rule*> own_;
};

/// The `StageSetting::what` by which a later part knows of such a wall.
inline constexpr std::string_view thermal_wall = "a thermal wall";

// The parts of a frame, in the order in which they are read.

/// Sizes, pair potentials, bonds and captures. The frame has its species.
void read_interactions(const ConfigFile& file, const std::vector<Rule>& rules, const Kinds& kinds,
                       Frame& frame);

/// The box and its walls. Moves the positions to its corner, and makes a thin box two-dimensional.
void read_box(ConfigFile& file, Frame& frame);

/// Restitution, gravity and thermostats. Refuses all other forces and events.
void read_dynamics(const ConfigFile& file, const Kinds& kinds, Frame& frame);

}  // namespace carom::dynamo
