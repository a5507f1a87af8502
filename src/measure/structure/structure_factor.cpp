#include <fmt/format.h>

#include <algorithm>

#include "measure/block_average.hpp"
#include "measure/descriptor.hpp"
#include "measure/launch.hpp"
#include "measure/structure/wave_set.hpp"
#include "setup/stage_physics.hpp"

namespace carom::measure {
namespace {

double largest_wave_number(const StructureFactorOptions& options, double diameter) {
  return options.q_max.value_or(20 / diameter);
}

class StructureFactor final : public Observable {
 public:
  StructureFactor(const Subject& subject, const StructureFactorOptions& options)
      : Observable(subject),
        set_(subject, largest_wave_number(options, subject.diameter), options.bin_width),
        waves_(*subject.device, set_.waves),
        angles_(*subject.device, 3 * subject.size),
        reduce_(*subject.device, 2 * set_.waves.size() * subject.counts.size()),
        average_(quantities()) {
    const std::vector<std::int32_t> species = subject.species.download();
    std::vector<std::uint32_t> ids;
    std::vector<Batch> batches;
    for (std::int32_t kind = 0; kind < subject.species_count(); ++kind) {
      auto begin = static_cast<std::uint32_t>(ids.size());
      for (std::uint32_t id = 0; id < subject.size; ++id)
        if (species.empty() || species[id] == kind) ids.push_back(id);
      const auto end = static_cast<std::uint32_t>(ids.size());
      for (; begin < end; begin += Batch::most)
        batches.push_back({begin, std::min(begin + Batch::most, end), kind});
    }
    ids_ = Buffer<std::uint32_t>(*subject.device, ids);
    batches_ = Buffer<Batch>(*subject.device, batches);
  }

  void sample(const Moment& moment) override {
    const std::size_t size = subject_->size;
    for_each(*subject_->device, size,
             FindAngles{subject_->box, size, ids_.data(), moment.snapshot.position, angles_.data()});
    const auto sums = reduce_(batches_.size() * waves_.size(),
                              SumWaves{size, angles_.data(), batches_.data(), waves_.data(), waves_.size(),
                                       subject_->species_count()});
    std::vector<double> values;
    for (const Shell& shell : set_.shells) append_shell(shell, sums, values);
    average_.add(values);
  }

  [[nodiscard]] Table table() const override {
    Table result = empty_table("structure_factor", "Static structure factor", average_.samples());
    Column wave_number{"q", {}, {}};
    for (const Shell& shell : set_.shells) wave_number.values.push_back(shell.wave_number);
    result.columns.push_back(std::move(wave_number));
    std::vector<Estimate> estimates(quantities());
    for (std::size_t k = 0; k < estimates.size(); ++k) estimates[k] = average_.mean(k);
    add_estimates(result, "S", subject_->pair_labels(), estimates);
    return result;
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (!set_.waves.empty()) return std::nullopt;
    return "structure_factor: no wave that fits the box is below q_max; raise it";
  }

  void transfer(Archive& archive) override { average_.transfer(archive); }

 private:
  [[nodiscard]] std::size_t quantities() const { return set_.shells.size() * subject_->pair_labels().size(); }

  void append_shell(const Shell& shell, std::span<const std::int64_t> sums,
                    std::vector<double>& values) const {
    const std::vector<double>& counts = subject_->counts;
    const std::size_t species = counts.size();
    const auto density = [&](std::size_t wave, std::size_t kind, std::size_t part) {
      return static_cast<double>(sums[2 * (wave * species + kind) + part]) / Batch::one;
    };
    const auto waves = static_cast<double>(shell.end - shell.begin);
    const std::size_t total = values.size();
    values.push_back(0);
    for (std::size_t a = 0; a < species; ++a) {
      for (std::size_t b = a; b < species; ++b) {
        double product = 0;
        for (std::size_t wave = shell.begin; wave < shell.end; ++wave)
          product += density(wave, a, 0) * density(wave, b, 0) + density(wave, a, 1) * density(wave, b, 1);
        values[total] += (a == b ? 1 : 2) * product / (waves * static_cast<double>(subject_->size));
        if (species > 1) values.push_back(quotient(product, waves * std::sqrt(counts[a] * counts[b])));
      }
    }
  }

  WaveSet set_;
  Buffer<Wave> waves_;
  Buffer<std::uint32_t> ids_;
  Buffer<Batch> batches_;
  Buffer<Angle> angles_;
  Reduction reduce_;
  BlockAverage average_;
};

/// Whether it takes every wave vector.
bool uses_grid(const StructureFactorOptions& options, const StageConfig& stage) {
  return options.grid.value_or(stage.shear_rate != 0 || kind_of(stage).changes_volume);
}

void check_waves(const Checker& checker, const StructureFactorOptions& options) {
  const double diameter = mean_diameter(checker.system);
  checker.fixed_sizes();
  checker.bins(largest_wave_number(options, diameter), options.bin_width);
  if (!uses_grid(options, checker.stage)) return checker.fixed_box();
  constexpr double most_points = 0x1p30;
  const auto [x, y, z] = mesh_points(options, checker.system.box, diameter);
  if (const double points = static_cast<double>(x) * y * z;
      points > most_points || std::max({x, y, z}) >= 0x1p20)
    checker.refuse(fmt::format("would need a grid of {:.3g} points, and the limit is {:.3g}; lower q_max",
                               points, most_points));
}

}  // namespace

Descriptor describe_structure_factor(const StructureFactorOptions& options) {
  const auto make = [=](const Subject& subject, const Schedule& /*schedule*/) -> ObservablePointer {
    if (uses_grid(options, subject.stage)) return make_grid_structure_factor(subject, options);
    return std::make_unique<StructureFactor>(subject, options);
  };
  // Two arrays of 8 bytes a point.
  const auto mesh_bytes = [=](const Sizing& sizing) {
    const auto [x, y, z] = mesh_points(options, sizing.box, sizing.grown_diameter);
    return uses_grid(options, sizing.stage) ? 16.0 * x * y * z : 0;
  };
  const auto sums = [=](const Sizing& sizing) {
    return sizing.pair_sums(largest_wave_number(options, sizing.diameter), options.bin_width);
  };
  return {.allows = options.grid == true ? Change::box : Change::nothing,
          .check = [=](const Checker& checker) { check_waves(checker, options); },
          .schedule = [=](const Subject& of) { return spaced(uses_grid(options, of.stage) ? 128 : 8)(of); },
          .make = make,
          .bytes_per_particle = 4 * sizeof(std::uint32_t),
          .mesh_bytes = mesh_bytes,
          .sums = sums};
}

}  // namespace carom::measure
