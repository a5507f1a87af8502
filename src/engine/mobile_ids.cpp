#include "engine/mobile_ids.hpp"

#include "carom/errors.hpp"

namespace carom {

std::vector<std::int32_t> system_ids(const State& state) {
  std::vector<std::int32_t> ids;
  ids.reserve(state.flights.size() + state.fixed.size());
  auto fixed = state.fixed.begin();
  for (std::int32_t id = 0; ids.size() < state.flights.size(); ++id) {
    if (fixed != state.fixed.end() && fixed->id == id) {
      ++fixed;
    } else {
      ids.push_back(id);
    }
  }
  for (const FixedParticle& one : state.fixed) ids.push_back(one.id);
  return ids;
}

std::vector<double> ungrown_radii(const State& state) {
  const std::vector<std::int32_t> ids = system_ids(state);
  std::vector<double> radii(ids.size());
  for (std::size_t own = 0; own < state.bodies.size(); ++own)
    radii[ids[own]] = state.bodies[state.origins.empty() ? own : state.origins[own]].radius;
  for (const FixedParticle& fixed : state.fixed) radii[fixed.id] = fixed.radius;
  return radii;
}

void renumber(Interactions& interactions, const std::vector<std::int32_t>& new_ids) {
  const auto renumber_pair = [&](auto& pair) {
    for (std::uint32_t* id : {&pair.first, &pair.second}) {
      if (*id >= new_ids.size()) throw InputError("a bond or capture names a particle that does not exist");
      if (new_ids[*id] < 0)
        throw InputError("particle " + std::to_string(*id) +
                         " is fixed, and so cannot be bonded or captured");
      *id = new_ids[*id];
    }
  };
  std::ranges::for_each(interactions.bonds, renumber_pair);
  if (interactions.captures) std::ranges::for_each(*interactions.captures, renumber_pair);
}

std::size_t mobile_count(const System& system) {
  std::size_t count = system.size();
  for (std::size_t id = 0; !system.materials.empty() && id < system.size(); ++id)
    count -= system.is_fixed(id) ? 1 : 0;
  return count;
}

System mobile_part(const System& system) {
  if (!system.has_fixed_species()) return system;
  System part = system;
  const auto keep_mobile = [&](auto& values) {
    std::size_t kept = 0;
    for (std::size_t id = 0; id < values.size(); ++id) {
      if (!system.is_fixed(id)) values[kept++] = values[id];
    }
    values.resize(kept);
  };
  keep_mobile(part.position);
  keep_mobile(part.wraps);
  keep_mobile(part.velocity);
  keep_mobile(part.radius);
  keep_mobile(part.mass);
  keep_mobile(part.species);
  keep_mobile(part.spin);
  std::vector<std::int32_t> new_ids(system.size());
  for (std::int32_t id = 0, next = 0; id < std::ssize(new_ids); ++id)
    new_ids[id] = system.is_fixed(id) ? -1 : next++;
  renumber(part.interactions, new_ids);
  return part;
}

}  // namespace carom
