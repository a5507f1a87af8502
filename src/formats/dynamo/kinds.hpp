#pragma once

#include "formats/dynamo/ranges.hpp"
#include "formats/dynamo/rule.hpp"

namespace carom::dynamo {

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

}  // namespace carom::dynamo
