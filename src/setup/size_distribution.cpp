#include "setup/size_distribution.hpp"

#include <algorithm>
#include <cmath>

#include "base/portable_exp.hpp"
#include "carom/dynamics/portable.hpp"

namespace carom {
namespace {

/// The mean of exp(t) for t from 0 to x. The series serves where the closed form cancels.
double mean_exp(double x) { return std::abs(x) < 1e-4 ? 1 + x / 2 * (1 + x / 3) : (portable_exp(x) - 1) / x; }

double whole_power(double base, int power) {
  double result = 1;
  for (int k = 0; k < power; ++k) result *= base;
  return result;
}

/// The law's mass in narrow classes of equal ratio, which follow it to about 1e-6.
std::vector<SizeClass> rosin_rammler_classes(const Sizes& law) {
  constexpr int count = 4096;
  const double span = portable_log(law.largest / law.smallest);
  // The mass coarser than d is exp(-depth(d)).
  const auto depth = [&](double d) {
    return portable_exp(std::clamp(law.exponent * portable_log(d / law.d63), -500.0, 500.0));
  };
  const double first = depth(law.smallest);
  std::vector<SizeClass> classes;
  double low = law.smallest;
  for (int k = 1; k <= count && depth(low) - first < 100; ++k) {
    const double high = k == count
                            ? law.largest
                            : std::clamp(law.smallest * portable_exp(span * k / count), low, law.largest);
    const double step = std::clamp(depth(high) - depth(low), 1e-250, 100.0);
    classes.push_back({low, high, portable_exp(first - depth(low)) * step * mean_exp(-step)});
    low = high;
  }
  return classes;
}

}  // namespace

SizeDistribution::SizeDistribution(const std::vector<SizeClass>& classes, int moment) : slope_(-moment) {
  double total = 0;
  for (const auto& [low, high, share] : classes) {
    const double span = portable_log(high / low);
    total += share * whole_power(classes[0].low / low, moment) * mean_exp(slope_ * span);
    pieces_.push_back({low, high, span, total});
  }
  for (Piece& piece : pieces_) piece.end /= total;
}

SizeDistribution::SizeDistribution(const Sizes& law, int dimensions) : slope_(law.exponent + 1) {
  if (law.kind == Sizes::Kind::rosin_rammler) {
    *this = SizeDistribution(rosin_rammler_classes(law), dimensions);
  } else {
    pieces_ = {{law.smallest, law.largest, portable_log(law.largest / law.smallest), 1}};
  }
}

double SizeDistribution::quantile(double share) const {
  const auto piece = std::ranges::upper_bound(pieces_.begin(), pieces_.end() - 1, share, {}, &Piece::end);
  if (piece->low == piece->high) return piece->low;
  const double start = piece == pieces_.begin() ? 0 : (piece - 1)->end;
  const double part = (share - start) / (piece->end - start);
  const double x = slope_ * piece->span;
  // How far along the piece, in log d, that part of its particles ends.
  const double along = std::abs(x) < 1e-5 ? part * (1 + x / 2 * (1 - part))
                                          : portable_log(1 + part * (portable_exp(x) - 1)) / x;
  return std::clamp(piece->low * portable_exp(along * piece->span), piece->low, piece->high);
}

double SizeDistribution::moment(int power) const {
  double sum = 0;
  double start = 0;
  for (const auto& [low, high, span, end] : pieces_) {
    sum += (end - start) * whole_power(low, power) *
           (mean_exp((slope_ + power) * span) / mean_exp(slope_ * span));
    start = end;
  }
  return sum;
}

}  // namespace carom
