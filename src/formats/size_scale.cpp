#include "formats/size_parts.hpp"

#include <cmath>
#include <map>

namespace carom {

double opening_of_phi(double phi) {
  // A square root for each bit of the fraction, since those round alike on every processor.
  double opening = std::ldexp(1, static_cast<int>(std::floor(-phi)));
  double root = 2;
  for (double rest = -phi - std::floor(-phi); rest > 0; rest = std::fmod(2 * rest, 1)) {
    root = std::sqrt(root);
    if (rest >= 0.5) opening *= root;
  }
  return opening;
}

std::optional<double> opening_of_us_mesh(double number) {
  static const std::map<double, double> openings{
      {3.5, 5.6},   {4, 4.75},    {5, 4},       {6, 3.35},    {7, 2.8},     {8, 2.36},    {10, 2},
      {12, 1.7},    {14, 1.4},    {16, 1.18},   {18, 1},      {20, 0.85},   {25, 0.71},   {30, 0.6},
      {35, 0.5},    {40, 0.425},  {45, 0.355},  {50, 0.3},    {60, 0.25},   {70, 0.212},  {80, 0.18},
      {100, 0.15},  {120, 0.125}, {140, 0.106}, {170, 0.09},  {200, 0.075}, {230, 0.063}, {270, 0.053},
      {325, 0.045}, {400, 0.038}, {450, 0.032}, {500, 0.025}, {635, 0.02}};
  const auto found = openings.find(number);
  return found == openings.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace carom
