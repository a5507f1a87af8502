#pragma once

#include <algorithm>

#include "io/checkpoint.hpp"

namespace carom::testing {

/// Sets every kind of field.
inline Summary sample_summary() {
  StageSummary stage;
  stage.name = "a \"stage\" é";
  stage.time = 0.1 + 0.2;
  stage.collisions = 1LL << 60;
  stage.mean_free_time = 1e-300;
  stage.pressure = Estimate{8.08, 0.003};
  stage.compressibility = Estimate{9.4, std::nullopt};
  stage.pressure_tensor["xy"] = {-1e-3, 0.0};
  stage.wall_pressure["z_low"] = {8.1, 0.02};
  stage.measured["self_diffusion"] = {0.03, 1e-3};
  stage.jamming = Jamming{292, 6.02, 3};
  stage.warnings = {"one", "two"};
  return {2, 2, (1ULL << 63) - 1, "rounds", "cpu", "00000000000000ab", true, {stage, StageSummary{}}};
}

inline Checkpoint sample_checkpoint() {
  Checkpoint checkpoint;
  checkpoint.config = "seed = 7\n";
  checkpoint.summary = sample_summary();
  checkpoint.ledger = {1.5, 2.5, 3, 4, 5, 0.25, {BlockMark{}, BlockMark{0.25, 1.01, {}}}};
  checkpoint.measurements = {1, 2, 3};
  checkpoint.species_names = {"A", "big"};
  checkpoint.species = {1, 0};
  State& state = checkpoint.state;
  state.box = {2, {3, 4, 0}, {false, true, false}};
  state.physics.restitution = 0.9;
  state.seed = 7;
  state.stream = 2;
  state.progress.counts.collisions = 99;
  state.flights = {{{1, 1, 0}, 1.25, {0.5, -1, 0}, Partner::of(1), -1}, {{2, 3, 0}, 1.5, {1, 2, 0}, {}, -1}};
  state.timers.resize(2);
  state.wraps = {{-1, 0, 0}, {2, 0, 0}};
  state.bodies = {{0.5, 1}, {0.25, 2}};
  return checkpoint;
}

inline std::vector<std::byte> encoded(const Checkpoint& checkpoint) {
  std::vector<std::byte> bytes;
  encode_checkpoint(checkpoint, [&](Bytes piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  return bytes;
}

/// Replaces the last word with the checksum of the rest.
inline void reseal(std::vector<std::byte>& bytes) {
  const std::size_t covered = bytes.size() - sizeof(std::uint64_t);
  const std::uint64_t sum = checksum(Bytes(bytes).first(covered));
  std::ranges::copy(bytes_of(sum), bytes.data() + covered);
}

}  // namespace carom::testing
