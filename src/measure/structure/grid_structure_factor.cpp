// S(q) at every wave vector up to q_max, so that no Bragg peak is missed and the box may change.

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

#include "dynamics/sine.hpp"
#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/structure/wave_set.hpp"
#include "measure/work/mesh.hpp"

namespace carom::measure {
namespace {

/// Mesh points in the shortest wave. Aliasing then changes an amplitude by under 1 part in 300.
constexpr double points_per_wave = 3.6;
/// No fluid's noise reaches this S.
constexpr float least_peak = 100;
constexpr std::uint32_t most_peaks = 1000;

double grid_q_max(const StructureFactorOptions& options, double diameter) {
  return options.q_max.value_or(10 / diameter);
}

/// Empty if the length has a factor above 5.
std::vector<std::uint32_t> radices_of(std::uint32_t length) {
  std::vector<std::uint32_t> radices;
  for (const std::uint32_t radix : {4, 5, 3, 2}) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  return length == 1 ? radices : std::vector<std::uint32_t>{};
}

/// What the transform needs along one axis.
struct MeshAxis {
  Buffer<Amplitude> roots;
  Buffer<float> corrections;

  MeshAxis(Device& device, int length) {
    std::vector<Amplitude> phases;
    std::vector<float> factors;
    for (int k = 0; k < length; ++k) {
      const auto [sine, cosine] = portable_sine(static_cast<double>(k) / length);
      phases.push_back({static_cast<float>(cosine), static_cast<float>(-sine)});
      const double turns = 0.5 * std::min(k, length - k) / length;
      double factor = 1;
      for (int power = 0; k > 0 && power < 2 * SpreadOnMesh::order; ++power)
        factor *= 2 * pi * turns / portable_sine(turns).sine;
      factors.push_back(static_cast<float>(factor));
    }
    roots = {device, phases};
    corrections = {device, factors};
  }
};

/// The box whose wave numbers decide the bins under a barostat. It is that of the start, until the mean box
/// proves to be another. That is tested only as the samples double, so it follows no fluctuation.
class SettledBox {
 public:
  explicit SettledBox(const Box& start) : length_(start.length) {}

  /// Takes in the box of the sample with this number, from 0.
  Box at(Box box, std::int64_t sample) {
    if (std::has_single_bit(static_cast<std::uint64_t>(sample))) {
      const std::int64_t summed = sample - sample / 2;
      const Vec3 mean = (1 / static_cast<double>(summed)) * std::exchange(sum_, {});
      for (int axis = 0; axis < box.dimensions; ++axis) {
        if (std::fabs(mean[axis] / length_[axis] - 1) > 0.05) length_ = mean;
      }
    }
    sum_ = sum_ + box.length;
    box.tilt.xy *= length_.x / box.length.x;
    box.tilt.xz *= length_.x / box.length.x;
    box.tilt.yz *= length_.y / box.length.y;
    box.length = length_;
    return box;
  }

 private:
  Vec3 length_;
  Vec3 sum_;
};

class GridStructureFactor final : public Observable {
 public:
  GridStructureFactor(const Subject& subject, const StructureFactorOptions& options)
      : Observable(subject),
        options_(options),
        q_max_(grid_q_max(options, subject.diameter)),
        width_(options.bin_width.value_or(q_max_ / 200)),
        bins_(static_cast<int>(std::ceil(q_max_ / width_ * (1 - 1e-12)))),
        found_(*subject.device, most_peaks),
        found_count_(*subject.device, 1),
        reduce_(*subject.device, 3 * static_cast<std::size_t>(bins_)),
        average_(3 * static_cast<std::size_t>(bins_)),
        visits_(subject.kind.holds_pressure ? bins_ : 0) {}

  void sample(const Moment& moment) override {
    box_ = moment.snapshot.box;
    // Bins of the present q would sort the samples by their volume, and each would show another density.
    const Box binning_box = subject_->kind.holds_pressure ? settled_box_.at(box_, average_.samples()) : box_;
    const MeshPoints points = mesh_points(options_, binning_box, subject_->diameter);
    Device& device = *subject_->device;
    const std::array axes{MeshAxis(device, points[0]), MeshAxis(device, points[1]),
                          MeshAxis(device, points[2])};
    const Buffer<Amplitude> amplitudes = transform(moment.snapshot, points, axes);
    SumMeshWaves work{box_,
                      binning_box,
                      points,
                      amplitudes.data(),
                      {axes[0].corrections.data(), axes[1].corrections.data(), axes[2].corrections.data()},
                      static_cast<double>(subject_->size),
                      q_max_,
                      width_,
                      bins_,
                      least_peak,
                      found_.data(),
                      found_count_.data(),
                      most_peaks};
    for (;; work.threshold *= 2) {
      found_count_.zero();
      const auto sums = reduce_(amplitudes.size(), work);
      const std::uint32_t count = found_count_.download().front();
      if (count > most_peaks) continue;
      average_.add(std::vector<double>(sums.begin(), sums.end()));
      for (std::size_t bin = 0; bin < visits_.size(); ++bin) visits_[bin] += sums[3 * bin] > 0 ? 1 : 0;
      peaks_ = found_.download();
      peaks_.resize(count);
      break;
    }
    const auto rank = [](const Peak& peak) {
      return std::tuple(-peak.height, peak.wave.x, peak.wave.y, peak.wave.z);
    };
    std::sort(peaks_.begin(), peaks_.end(), [&](const Peak& a, const Peak& b) { return rank(a) < rank(b); });
  }

  [[nodiscard]] Table table() const override {
    Table result = empty_table("structure_factor", "Static structure factor", average_.samples());
    result.columns.push_back({"q", {}, {}});
    std::vector<Estimate> estimates;
    for (const std::vector<std::size_t>& bins : rows()) {
      result.columns[0].values.push_back(mean_of(bins, 1).mean * width_);
      estimates.push_back(mean_of(bins, 2));
    }
    add_estimates(result, "S", {"all"}, estimates);
    return result;
  }

  [[nodiscard]] std::vector<Table> tables() const override {
    Table list = empty_table("bragg_peaks", "Bragg peaks of the last sample", 1);
    for (const char* name : {"q", "S", "q_x", "q_y", "q_z"}) list.columns.push_back({name, {}, {}});
    for (const Peak& peak : peaks_) {
      const Vec3 q = 2 * pi * peak.wave.in(box_);
      const std::array<double, 5> row{norm(q), peak.height, q.x, q.y, q.z};
      for (std::size_t k = 0; k < row.size(); ++k) list.columns[k].values.push_back(row[k]);
    }
    return {table(), list};
  }

  void transfer(Archive& archive) override {
    average_.transfer(archive);
    archive.value(box_.length);
    archive.value(box_.tilt);
    archive.growing(peaks_);
    if (!subject_->kind.holds_pressure) return;
    archive.value(settled_box_);
    archive.values(std::span(visits_));
  }

 private:
  /// The bins of each row. Under a barostat those go together whose mean q turns out to be alike.
  [[nodiscard]] std::vector<std::vector<std::size_t>> rows() const {
    std::map<std::size_t, std::vector<std::size_t>> by_q;
    for (std::size_t bin = 0; bin < static_cast<std::size_t>(bins_); ++bin) {
      if (average_.sum(3 * bin) == 0) continue;
      if (visits_.empty()) {
        by_q[bin] = {bin};
      } else if (4 * visits_[bin] >= average_.samples()) {
        // The others held waves only before the box had settled.
        by_q[static_cast<std::size_t>(mean_of({bin}, 1).mean)].push_back(bin);
      }
    }
    std::vector<std::vector<std::size_t>> rows;
    rows.reserve(by_q.size());
    for (auto& [place, bins] : by_q) rows.push_back(std::move(bins));
    return rows;
  }

  /// Of a slot of `SumMeshWaves`, over the waves of these bins.
  [[nodiscard]] Estimate mean_of(const std::vector<std::size_t>& bins, std::size_t slot) const {
    std::vector<std::size_t> sums;
    std::vector<std::size_t> waves;
    for (const std::size_t bin : bins) {
      sums.push_back(3 * bin + slot);
      waves.push_back(3 * bin);
    }
    return divided(average_.pooled_ratio(sums, waves), SumMeshWaves::one);
  }

  /// The mesh lives only as long as a sample, as it is far larger than the particles.
  [[nodiscard]] Buffer<Amplitude> transform(const Snapshot& snapshot, MeshPoints points,
                                            const std::array<MeshAxis, 3>& axes) const {
    Device& device = *subject_->device;
    const std::size_t size = static_cast<std::size_t>(points[0]) * points[1] * points[2];
    Buffer<Amplitude> from(device, size);
    {
      Buffer<std::uint64_t> mesh(device, size);
      for_each(device, snapshot.size, SpreadOnMesh{snapshot.box, points, snapshot.position, mesh.data()});
      for_each(
          device, size,
          ReadMesh{mesh.data(), static_cast<double>(snapshot.size) / static_cast<double>(size), from.data()});
    }
    Buffer<Amplitude> to(device, size);
    std::size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= points[axis++]) {
      const auto length = static_cast<std::uint32_t>(points[axis]);
      std::uint32_t done = 1;
      for (const std::uint32_t radix : radices_of(length)) {
        for_each(device, size / radix,
                 FourierPass{from.data(), to.data(), axes[axis].roots.data(), stride, length, radix, done});
        std::swap(from, to);
        done *= radix;
      }
    }
    return from;
  }

  StructureFactorOptions options_;
  double q_max_;
  double width_;
  int bins_;
  Buffer<Peak> found_;
  Buffer<std::uint32_t> found_count_;
  Reduction reduce_;
  BlockAverage average_;
  SettledBox settled_box_{subject_->box};
  /// How many samples had a wave in each bin. Empty without a barostat.
  std::vector<std::int64_t> visits_;
  /// Of the last sample.
  Box box_ = subject_->box;
  std::vector<Peak> peaks_;
};

}  // namespace

std::array<int, 3> mesh_points(const StructureFactorOptions& options, const Box& box, double diameter) {
  const bool is_closed = !box.periodic(0) && !box.periodic(1) && !box.periodic(2);
  std::array<int, 3> points{1, 1, 1};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!is_closed && !box.periodic(axis)) continue;
    Vec3 one;
    one[axis] = 1;
    const double waves = grid_q_max(options, diameter) * norm(box.edges().times(one)) / (2 * pi);
    points[axis] = static_cast<int>(std::clamp(std::ceil(points_per_wave * waves), 2.0, 0x1p20));
    while (radices_of(points[axis]).empty()) ++points[axis];
  }
  return points;
}

ObservablePointer make_grid_structure_factor(const Subject& subject, const StructureFactorOptions& options) {
  return std::make_unique<GridStructureFactor>(subject, options);
}

}  // namespace carom::measure
