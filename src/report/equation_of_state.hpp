#pragma once

#include <cmath>

namespace carom::report {

/// Z of a bulk fluid of equal hard particles, at a packing fraction.
struct EquationOfState {
  const char* name;
  double (*compressibility)(double);
  /// The packing fraction at which the fluid starts to order.
  double freezing;
};

inline EquationOfState fluid_equation(int dimensions) {
  if (dimensions == 2)
    return {"Henderson", [](double p) { return (1 + p * p / 8) / std::pow(1 - p, 2); }, 0.70};
  return {"Carnahan-Starling", [](double p) { return (1 + p + p * p - p * p * p) / std::pow(1 - p, 3); },
          0.494};
}

}  // namespace carom::report
