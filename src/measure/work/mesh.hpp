#pragma once

#include "measure/work/cells.hpp"
#include "measure/work/waves.hpp"

// The density's transform at every wave vector: particles are spread onto a mesh with B-splines, the mesh is
// transformed, and the splines' own transform is divided out. No FFT library gives the same bits on every
// device.

namespace carom::measure {

struct alignas(8) Amplitude {
  float real, imaginary;
};

/// x varies fastest. An axis of one point has no waves.
using MeshPoints = std::array<int, 3>;

struct SpreadOnMesh {
  static constexpr int order = 6;

  Box box;
  MeshPoints points;
  const Vec3* position;
  std::uint64_t* mesh;

  CAROM_HD void operator()(std::size_t id) const {
    const Vec3 fractions = box.edges().fractions(position[id]);
    std::array<std::array<double, order>, 3> weights{};
    MeshPoints first{};
    MeshPoints reach{1, 1, 1};
    for (int axis = 0; axis < 3; ++axis) {
      auto& spline = weights[axis];
      spline[0] = 1;
      if (points[axis] == 1) continue;
      const double place = (fractions[axis] - std::floor(fractions[axis])) * points[axis];
      first[axis] = static_cast<int>(place);
      reach[axis] = order;
      const double rest = place - first[axis];
      for (int degree = 1; degree < order; ++degree) {
        for (int k = degree; k >= 0; --k)
          spline[k] =
              ((k > 0 ? (rest + degree - k) * spline[k - 1] : 0) + (k + 1 - rest) * spline[k]) / degree;
      }
    }
    for (int z = 0; z < reach[2]; ++z) {
      for (int y = 0; y < reach[1]; ++y) {
        const std::size_t row =
            static_cast<std::size_t>((first[2] + z) % points[2]) * points[1] + (first[1] + y) % points[1];
        for (int x = 0; x < reach[0]; ++x) {
          atomic_add<std::uint64_t>(
              mesh + row * points[0] + (first[0] + x) % points[0],
              nearest_integer(fixed_one * weights[2][z] * weights[1][y] * weights[0][x]));
        }
      }
    }
  }
};

struct ReadMesh {
  const std::uint64_t* mesh;
  /// Taken away, so that rounding is relative to the fluctuations.
  double mean;
  Amplitude* amplitudes;

  CAROM_HD void operator()(std::size_t point) const {
    amplitudes[point] = {static_cast<float>(static_cast<double>(mesh[point]) / fixed_one - mean), 0};
  }
};

/// One pass of Stockham's transform along an axis. An item makes `radix` values.
struct FourierPass {
  static constexpr int largest_radix = 5;

  const Amplitude* from;
  Amplitude* to;
  /// exp(-2 pi i k / length).
  const Amplitude* roots;
  std::size_t stride;
  std::uint32_t length, radix;
  /// The product of the earlier passes' radices.
  std::uint32_t done;

  CAROM_HD static Amplitude times(Amplitude a, Amplitude b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }

  CAROM_HD void operator()(std::size_t item) const {
    const std::uint32_t part = length / radix;
    const auto index = static_cast<std::uint32_t>(item / stride % part);
    const std::size_t line = item / stride / part * stride * length + item % stride;
    const std::uint32_t phase = index % done;
    std::array<Amplitude, largest_radix> terms{};
    for (std::uint32_t k = 0; k < radix; ++k)
      terms[k] = times(from[line + (index + k * part) * stride],
                       roots[static_cast<std::size_t>(k * phase) * (part / done)]);
    for (std::uint32_t out = 0; out < radix; ++out) {
      Amplitude sum = terms[0];
      for (std::uint32_t k = 1; k < radix; ++k) {
        const Amplitude term = times(terms[k], roots[static_cast<std::size_t>(out * k % radix) * part]);
        sum = {sum.real + term.real, sum.imaginary + term.imaginary};
      }
      to[line + ((index - phase) * radix + phase + out * done) * stride] = sum;
    }
  }
};

struct Peak {
  Wave wave;
  float height;
};

/// Sums in slots [bin, and then the count, q and S], and lists the waves with S above `threshold`, in any
/// order.
struct SumMeshWaves {
  static constexpr double one = 0x1p24;

  Box box;
  /// A wave's bin is that of its q in this one.
  Box binning_box;
  MeshPoints points;
  const Amplitude* amplitudes;
  /// For each axis and index: 1 over the square of the splines' transform.
  std::array<const float*, 3> corrections;
  double particles, q_max, bin_width;
  int bins;
  float threshold;
  Peak* peaks;
  std::uint32_t* peak_count;
  std::uint32_t most_peaks;

  template <class Sums>
  CAROM_HD void operator()(std::size_t point, Sums& sums) const {
    const Amplitude amplitude = amplitudes[point];
    MeshPoints turns{};
    double factor = 1 / particles;
    for (int axis = 0; axis < 3; point /= points[axis++]) {
      const auto index = static_cast<int>(point % points[axis]);
      turns[axis] = 2 * index > points[axis] ? index - points[axis] : index;
      factor *= corrections[axis][index];
    }
    // Of q and -q, which say the same, one is kept.
    if ((turns[0] != 0 ? turns[0] : turns[1] != 0 ? turns[1] : turns[2]) <= 0) return;
    const Wave wave{turns[0], turns[1], turns[2]};
    const double q = 2 * pi * std::sqrt(square(wave.in(box)));
    const double binned_q = 2 * pi * std::sqrt(square(wave.in(binning_box)));
    if (binned_q > q_max) return;
    const double height = factor * square({amplitude.real, amplitude.imaginary, 0});
    const int bin = lesser(static_cast<int>(binned_q / bin_width), bins - 1);
    sums.add(3 * bin, 1);
    sums.add(3 * bin + 1, nearest_integer(one * q / bin_width));
    sums.add(3 * bin + 2, nearest_integer(one * height));
    if (height < threshold) return;
    if (const std::uint32_t place = atomic_add(peak_count, 1U); place < most_peaks)
      peaks[place] = {wave, static_cast<float>(height)};
  }
};

}  // namespace carom::measure
