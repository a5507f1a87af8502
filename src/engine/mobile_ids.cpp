#include "engine/mobile_ids.hpp"

#include <utility>

#include "carom/errors.hpp"
#include "dynamics/laps.hpp"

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

std::vector<std::int32_t> ids_of_mobile(const System& system) {
  std::vector<std::int32_t> ids;
  for (std::size_t id = 0; id < system.size(); ++id) {
    if (!system.is_fixed(id)) ids.push_back(static_cast<std::int32_t>(id));
  }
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
        throw InputError("particle " + std::to_string(*id) + " is fixed, and so cannot be captured");
      *id = new_ids[*id];
    }
  };
  std::ranges::for_each(interactions.bonds, renumber_pair);
  if (interactions.captures) std::ranges::for_each(*interactions.captures, renumber_pair);
}

std::vector<FixedBond> take_fixed_bonds(std::vector<Bond>& bonds, const System& system) {
  const auto is_fixed = [&](std::uint32_t id) { return id < system.species.size() && system.is_fixed(id); };
  const auto has_fixed = [&](const Bond& bond) { return is_fixed(bond.first) || is_fixed(bond.second); };
  std::vector<FixedBond> taken;
  for (std::int64_t place = 0; place < std::ssize(bonds); ++place) {
    if (has_fixed(bonds[place])) taken.push_back({bonds[place], place});
  }
  std::erase_if(bonds, has_fixed);
  return taken;
}

Interactions system_interactions(const State& state) {
  Interactions all = state.interactions;
  if (state.fixed.empty()) return all;
  renumber(all, system_ids(state));
  const std::vector<Bond> mobile = std::exchange(all.bonds, {});
  auto next = mobile.begin();
  for (const auto& [bond, place] : state.fixed_bonds) {
    while (std::ssize(all.bonds) < place && next != mobile.end()) all.bonds.push_back(*next++);
    all.bonds.push_back(bond);
  }
  all.bonds.insert(all.bonds.end(), next, mobile.end());
  return all;
}

std::vector<Tether> every_tether(const State& state) {
  std::vector<Tether> tethers = state.tethers;
  // How many fixed particles come before one, and whether it is fixed itself.
  const auto find = [&](std::uint32_t id) {
    const auto next = std::ranges::lower_bound(state.fixed, std::int64_t{id}, {}, &FixedParticle::id);
    return std::pair{static_cast<std::int32_t>(next - state.fixed.begin()),
                     next != state.fixed.end() && next->id == std::int64_t{id}};
  };
  for (const auto& [bond, place] : state.fixed_bonds) {
    const auto [anchor, end] =
        find(bond.first).second ? std::pair{bond.first, bond.second} : std::pair{bond.second, bond.first};
    const auto [index, is_fixed] = find(anchor);
    if (!is_fixed) throw InputError("a bond to a fixed particle has none");
    if (const auto [earlier, is_fixed_too] = find(end); !is_fixed_too)
      tethers.push_back({state.fixed[index].position, bond.shortest, bond.longest,
                         static_cast<std::int32_t>(end - earlier), index});
  }
  const double period = shortest_period(state.box);
  for (const auto& [anchor, shortest, longest, particle, fixed] : tethers) {
    if (!(norm(anchor) < never && shortest >= 0 && shortest < longest && 2 * longest < period) ||
        static_cast<std::size_t>(particle) >= state.flights.size() || fixed < -1 ||
        fixed >= std::ssize(state.fixed))
      throw InputError(
          "a tether needs a particle, a finite point, and limits that rise to less than half a periodic "
          "side");
  }
  return tethers;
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
  keep_mobile(part.direction);
  std::vector<std::int32_t> new_ids(system.size());
  for (std::int32_t id = 0, next = 0; id < std::ssize(new_ids); ++id)
    new_ids[id] = system.is_fixed(id) ? -1 : next++;
  take_fixed_bonds(part.interactions.bonds, system);
  renumber(part.interactions, new_ids);
  return part;
}

}  // namespace carom
