#pragma once

#include <cmath>

namespace carom {

/// Neumaier's sum. A plain one of 1e8 equal terms is off by 1e-9, which would show in a packing fraction.
class CompensatedSum {
 public:
  void operator+=(double term) {
    const double sum = sum_ + term;
    lost_ += std::abs(sum_) >= std::abs(term) ? (sum_ - sum) + term : (term - sum) + sum_;
    sum_ = sum;
  }
  [[nodiscard]] double value() const { return sum_ + lost_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

}  // namespace carom
