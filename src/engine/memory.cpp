#include "engine/memory.hpp"

#include <fmt/format.h>

#include "actions/action.hpp"
#include "carom/errors.hpp"
#include "engine/stepper.hpp"
#include "engine/storage.hpp"

namespace carom {
namespace {

/// `neighbours` is as for `rounds_needs`.
Needs needs_of(std::size_t particles, const EngineOptions& options, std::optional<double> neighbours) {
  return options.kind == EngineKind::rounds ? rounds_needs(particles, options.tuning, neighbours)
                                            : argmin_needs(particles, neighbours);
}

std::optional<double> neighbours_in(const State& state) {
  const auto& [pairs, bonds, captures] = state.interactions;
  if (state.interactions.plain() || !captures) return std::nullopt;
  return 2.0 * static_cast<double>(bonds.size() + captures->size()) /
         static_cast<double>(state.flights.size());
}

std::size_t bytes_needed(std::size_t particles, const Physics& physics, const EngineOptions& options,
                         std::optional<double> neighbours) {
  Features features = Rules<>({}, physics, 0, 0).features;
  features.set(Feature::shells, neighbours.has_value());
  const Needs needs = needs_of(particles, options, neighbours);
  std::size_t of_actions = 0;
  for (const Action* action : actions_of(physics))
    of_actions += particles * action->device_bytes_per_particle();
  return needs.own_bytes + of_actions +
         Storage::bytes(particles, features, needs.log_capacity, options.record_events);
}

}  // namespace

std::size_t engine_bytes(std::size_t particles, const Physics& physics, const EngineOptions& options) {
  return bytes_needed(particles, physics, options, std::nullopt);
}

std::size_t interaction_bytes(std::size_t particles, double neighbours, const EngineOptions& options) {
  const std::size_t plain = engine_bytes(particles, {}, options);
  return std::max(bytes_needed(particles, {}, options, neighbours), plain) - plain;
}

void require_room(const Device& device, const State& state, const EngineOptions& options) {
  const std::size_t needed = bytes_needed(state.flights.size(), state.physics, options, neighbours_in(state));
  if (const std::size_t free = device.free_bytes(); needed > free) {
    throw InputError(fmt::format("{} particles need {:.3g} GB on {}, and {:.3g} GB are free",
                                 state.flights.size(), static_cast<double>(needed) / 1e9, device.name(),
                                 static_cast<double>(free) / 1e9));
  }
}

int log_capacity_for(const State& state, const EngineOptions& options) {
  return needs_of(state.flights.size(), options, neighbours_in(state)).log_capacity;
}

}  // namespace carom
