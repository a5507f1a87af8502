#pragma once

#include "sweep/averaging.hpp"

namespace carom::sweep {

/// The values of one stage's summary, over the finished replicas of one point.
struct Pooled {
  /// A {mean, error} pair by name. A value is left out if some replicas lack it and no pooling makes up for
  /// them: those that have it are no fair sample.
  Json results = Json::object();
  /// For each value that some replicas lack, or all, how many have it.
  Json counts = Json::object();
};

/// Each replica is an object of numbers and {mean, error} pairs, without the values that it lacks.
Pooled pool(const std::vector<Json>& replicas, const StageConfig& stage, const SystemOutline& outline);

}  // namespace carom::sweep
