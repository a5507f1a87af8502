#include <algorithm>

#include "carom/dynamics/random.hpp"
#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/observable.hpp"
#include "measure/work/waves.hpp"

namespace carom::measure {
namespace {

/// Wave vectors of nearly one length: a range of the list of all.
struct Shell {
  std::size_t begin, end;
  double wave_number;
};

/// The wave vector that the box allows nearest to a random one of the given length. Of q and -q, which say
/// the same, it is always the same one.
Wave draw_wave(const Subject& subject, double wave_number, Random& random) {
  const std::array<bool, 3> axes = subject.free_axes();
  Vec3 direction;
  for (int axis = 0; axis < 3; ++axis) direction[axis] = axes[axis] ? random.normal() : 0;
  std::array<std::int32_t, 3> waves{};
  for (int axis = 0; axis < 3; ++axis) {
    const double along =
        wave_number * direction[axis] / norm(direction) * subject.box.length[axis] / (2 * pi);
    waves[axis] = static_cast<std::int32_t>(std::round(std::clamp(along, -0x1p30, 0x1p30)));
  }
  const int sign = waves < std::array<std::int32_t, 3>{} ? -1 : 1;
  return {sign * waves[0], sign * waves[1], sign * waves[2]};
}

double length_of(Wave wave, const Box& box) {
  const double z = box.dimensions == 3 ? wave.z / box.length.z : 0;
  return 2 * pi * norm({wave.x / box.length.x, wave.y / box.length.y, z});
}

/// A bounded number of wave vectors for each bin, which depend on the box and not on the run's seed.
struct WaveSet {
  std::vector<Wave> waves;
  std::vector<Shell> shells;

  WaveSet(const Subject& subject, const StructureFactorOptions& options) {
    const double largest = largest_wave_number(options, subject.diameter);
    const double width = options.bin_width.value_or(largest / 100);
    const std::size_t most = subject.size < large_system ? 24 : 12;
    for (std::uint32_t bin = 0; bin * width < largest * (1 - 1e-12); ++bin) {
      const double low = bin * width;
      const double high = std::min((bin + 1) * width, largest);
      Random random(0, 0, bin);
      const std::size_t begin = waves.size();
      double lengths = 0;
      for (std::size_t tries = 0; tries < 64 * most && waves.size() < begin + most; ++tries) {
        const Wave wave = draw_wave(subject, low + (high - low) * random.uniform(), random);
        const double length = length_of(wave, subject.box);
        const auto chosen = std::span(waves).subspan(begin);
        if (length <= low || length > high || std::ranges::find(chosen, wave) != chosen.end()) continue;
        waves.push_back(wave);
        lengths += length;
      }
      if (waves.size() > begin)
        shells.push_back({begin, waves.size(), lengths / static_cast<double>(waves.size() - begin)});
    }
  }
};

class StructureFactor final : public Observable {
 public:
  StructureFactor(const Subject& subject, const StructureFactorOptions& options)
      : subject_(&subject),
        set_(subject, options),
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
    return "structure_factor: no wave that fits the box is below q_max";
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

  const Subject* subject_;
  WaveSet set_;
  Buffer<Wave> waves_;
  Buffer<std::uint32_t> ids_;
  Buffer<Batch> batches_;
  Buffer<Angle> angles_;
  Reduction reduce_;
  BlockAverage average_;
};

}  // namespace

double largest_wave_number(const StructureFactorOptions& options, double diameter) {
  return options.q_max.value_or(20 / diameter);
}

ObservablePointer make_structure_factor(const Subject& subject, const StructureFactorOptions& options) {
  return std::make_unique<StructureFactor>(subject, options);
}

}  // namespace carom::measure
