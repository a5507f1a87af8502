#include "engine/input_checks.hpp"

#include <algorithm>

#include "dynamics/side_arrays.hpp"
#include "engine/demand.hpp"
#include "engine/driving_checks.hpp"

namespace carom {
namespace {

bool is_finite(Vec3 value) {
  return std::isfinite(value.x) && std::isfinite(value.y) && std::isfinite(value.z);
}
bool is_positive(double value) { return value > 0 && value < never; }

[[noreturn]] void refuse_particle(std::size_t id, const char* fault) {
  throw InputError(fmt::format("particle {} {}", id, fault));
}

void require_of_particle(std::size_t id, bool condition, const char* otherwise) {
  if (!condition) refuse_particle(id, otherwise);
}

void require_count(std::size_t count) {
  demand(count > 0 && count <= max_particles, "a system needs from 1 to 500,000,000 particles");
}

void require_length(std::string_view name, std::size_t length, std::size_t particles) {
  demand(length == particles, "`{}` has {} entries for {} particles", name, length, particles);
}

void require_optional_length(std::string_view name, std::size_t length, std::size_t particles) {
  if (length != 0) require_length(name, length, particles);
}

void check_box(const Box& box) {
  demand(box.dimensions == 2 || box.dimensions == 3, "a box has 2 or 3 dimensions");
  demand(is_positive(box.length.x) && is_positive(box.length.y) &&
             (box.dimensions == 3 ? is_positive(box.length.z) : is_amount(box.length.z)),
         "the sides of a box must be positive and finite");
}

void check_physics(const Physics& physics) {
  demand(is_finite(physics.gravity), "gravity must be finite");
  demand(is_amount(physics.restitution), "`restitution` must be a number of 0 or more");
  demand(
      is_amount(physics.restitution_speed) && std::ranges::all_of(physics.wall_restitution_speeds, is_amount),
      "the speed of a restitution must be 0 or more");
  demand(is_amount(physics.delta), "`delta` must be a number of 0 or more");
  demand(physics.contact_time >= 0, "`contact_time` must be a number of 0 or more");
  demand(std::isfinite(physics.growth_rate), "`growth_rate` must be finite");
  demand(std::ranges::all_of(physics.wall_temperature, is_amount), "a wall's temperature must be 0 or more");
}

}  // namespace

void check_arrays(const System& system) {
  const std::size_t count = system.size();
  require_count(count);
  require_length("velocity", system.velocity.size(), count);
  require_length("radius", system.radius.size(), count);
  require_length("mass", system.mass.size(), count);
  require_optional_length("wraps", system.wraps.size(), count);
  require_optional_length("species", system.species.size(), count);
  require_optional_length("spin", system.spin.size(), count);
  require_optional_length("direction", system.direction.size(), count);
}

void check_setting(const State& state) {
  const std::size_t count = state.flights.size();
  require_count(count);
  require_length("bodies", state.bodies.size(), count);
  require_optional_length("wraps", state.wraps.size(), count);
  require_optional_length("species", state.species.size(), count);
  for_each_side_array(state, [&](const char* name, const auto& values) {
    require_optional_length(name, values.size(), count);
  });
  check_box(state.box);
  check_physics(state.physics);
  check_driving(state);
  for (std::size_t id = 0; id < count; ++id) {
    const Flight& flight = state.flights[id];
    require_of_particle(id, is_finite(flight.position), "has a position that is not finite");
    // Its square must be finite too.
    require_of_particle(id, is_finite(0x1p513 * flight.velocity), "has a speed that is not finite");
    require_of_particle(id, is_positive(state.bodies[id].radius), "needs a positive, finite radius");
    require_of_particle(id, is_positive(state.bodies[id].mass), "needs a positive, finite mass");
  }
}

void check_state(const State& state) {
  check_setting(state);
  const Progress& progress = state.progress;
  demand(is_positive(progress.lap_length) && progress.clock >= progress.lap_length &&
             progress.clock <= 2 * progress.lap_length && is_amount(progress.time) &&
             is_amount(progress.lap_start_time) && is_positive(progress.lap_start_scale) &&
             is_amount(progress.lap_start_speed),
         "the state's clock is impossible: make a state with begin_stage");
  check_driven_progress(state);
  for (std::size_t id = 0; id < state.flights.size(); ++id) {
    const Flight& flight = state.flights[id];
    require_of_particle(id, is_amount(flight.time), "has a flight with an impossible time");
    require_of_particle(id, !flight.partner.is_particle() || flight.partner.index() < state.flights.size(),
                        "has a partner that does not exist");
  }
  for_each_side_array(state, [](const char* name, const auto& values) {
    for (std::size_t id = 0; id < values.size(); ++id) {
      if (!is_possible(values[id]))
        throw InputError(fmt::format("particle {} has impossible `{}`", id, name));
    }
  });
}

void check_bins(const EngineOptions& options, const Box& box) {
  const Bins& bins = options.virial_bins;
  if (bins.count == 0) return;
  const bool has_axis =
      bins.axis == Bins::radial ? box.container.exists() : bins.axis >= 0 && bins.axis < box.dimensions;
  demand(has_axis && bins.count > 0 && is_positive(bins.width) && is_positive(bins.length) &&
             is_positive(options.virial_quantum),
         "the bins of the virial are impossible");
}

void check_stop(const Stop& stop) {
  demand(!std::isnan(stop.time) && !std::isnan(stop.compressibility), "a stop is not a number");
}

}  // namespace carom
