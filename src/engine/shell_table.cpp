#include "engine/shell_table.hpp"

#include <algorithm>
#include <map>

#include "engine/demand.hpp"

namespace carom {
namespace {

/// An event's surface is told by its distance, so two must be well apart.
constexpr double thinnest_shell = 1e-6;
constexpr int most_kinds = 1024;

void check_potential(const PairPotential& potential) {
  demand(is_amount(potential.core), "a pair's core must be a number of 0 or more, not {}", potential.core);
  demand(potential.steps.size() <= max_steps, "a pair has {} steps, and may have {}", potential.steps.size(),
         max_steps);
  demand(!potential.is_wet ||
             (potential.core > 0 && potential.steps.size() == 1 && potential.steps[0].energy <= 0),
         "a wet bridge needs a core above 0, an energy of 0 or more, and no steps beside it");
  double inner = potential.core;
  for (const Step& step : potential.steps) {
    demand(step.distance < never && std::fabs(step.energy) < 0x1p1000,
           "a step's distance and energy must be finite");
    demand(step.distance > inner * (1 + thinnest_shell),
           "steps go from the core outwards, each at least {} beyond the last, but {} follows {}",
           thinnest_shell, step.distance, inner);
    inner = step.distance;
  }
}

void check_bond(const Bond& bond, std::size_t particles) {
  const auto refuse = [&](const char* fault) {
    throw InputError(fmt::format("the bond of particles {} and {} {}", bond.first, bond.second, fault));
  };
  if (bond.first >= particles || bond.second >= particles) refuse("names a particle that does not exist");
  if (bond.first == bond.second) refuse("needs two particles");
  if (!(bond.shortest >= 0 && bond.longest < never && bond.longest > bond.shortest * (1 + thinnest_shell)))
    refuse(
        "needs a least length of 0 or more, and a greatest one that is finite and at least a millionth more");
}

std::vector<double> radii_of(const State& state) {
  std::vector<double> radii(state.bodies.size());
  std::ranges::transform(state.bodies, radii.begin(), &Body::radius);
  return radii;
}

}  // namespace

ShellTable::ShellTable(const System& system)
    : ShellTable(system.interactions, system.species, system.radius) {}

ShellTable::ShellTable(const State& state) {
  if (!state.interactions.plain()) *this = ShellTable(state.interactions, state.species, radii_of(state));
}

ShellTable::ShellTable(const Interactions& interactions, const std::vector<std::int32_t>& species,
                       std::vector<double> radii)
    : reaches_(std::move(radii)) {
  if (interactions.plain()) return;
  potentials_.insert(potentials_.end(), interactions.pairs.begin(), interactions.pairs.end());
  add_potentials(species);
  stretch_reaches();
  add_bonds(interactions.bonds);
}

void ShellTable::add_potentials(const std::vector<std::int32_t>& species) {
  std::map<std::int32_t, int> named;
  for (const PairPotential& potential : potentials_) {
    check_potential(potential);
    named.insert({{potential.first, -1}, {potential.second, -1}});
  }
  // Only the kinds that have particles are numbered, so one species needs no look-up.
  kinds_.resize(reaches_.size());
  for (std::size_t id = 0; id < kinds_.size(); ++id) {
    const auto found = named.find(id < species.size() ? species[id] : 0);
    int& kind = found != named.end() ? found->second : named[PairPotential::any_species];
    if (kind < 0) kind = kind_count_++;
    kinds_[id] = static_cast<std::uint16_t>(kind);
  }
  demand(kind_count_ <= most_kinds, "pairs may name at most {} species", most_kinds);

  const auto count = static_cast<std::size_t>(kind_count_);
  const auto kinds_named = [&](std::int32_t name) {
    return name == PairPotential::any_species ? std::pair(0, kind_count_)
                                              : std::pair(std::max(named[name], 0), named[name] + 1);
  };
  potential_indices_.assign(count * count, 0);
  for (std::size_t index = 1; index < potentials_.size(); ++index) {
    const auto [first_a, end_a] = kinds_named(potentials_[index].first);
    const auto [first_b, end_b] = kinds_named(potentials_[index].second);
    for (int a = first_a; a < end_a; ++a) {
      for (int b = first_b; b < end_b; ++b)
        potential_indices_[a * count + b] = potential_indices_[b * count + a] = index;
    }
  }
  std::vector<int> outermost_of(potentials_.size(), -1);
  outermost_.clear();
  for (const std::size_t index : potential_indices_) {
    if (outermost_of[index] < 0) outermost_of[index] = add_shells(potentials_[index]);
    outermost_.push_back(static_cast<ShellIndex>(outermost_of[index]));
  }
}

/// Returns the outermost.
ShellIndex ShellTable::add_shells(const PairPotential& potential) {
  Shell shell{.inner = potential.core};
  if (potential.is_wet) {
    add({potential.core, potential.steps[0].distance, Shell::wet_core, -potential.steps[0].energy});
    return add({potential.core, never, Shell::wet_core});
  }
  for (std::size_t index = 0; index < potential.steps.size(); ++index) {
    const double beyond = index + 1 < potential.steps.size() ? potential.steps[index + 1].energy : 0;
    shell.outer = potential.steps[index].distance;
    shell.outward_step = beyond - potential.steps[index].energy;
    highest_step_ = std::max(highest_step_, std::fabs(shell.outward_step));
    add(shell);
    shell = {.inner = shell.outer, .inward_step = -shell.outward_step};
  }
  return add(shell);
}

ShellIndex ShellTable::add(const Shell& shell) {
  constexpr std::size_t most = std::numeric_limits<ShellIndex>::max();
  demand(shells_.size() < most, "a system may have {} steps and different kinds of bond in all", most);
  shells_.push_back(shell);
  return static_cast<ShellIndex>(shells_.size() - 1);
}

/// From radii, by the longest range that each kind has.
void ShellTable::stretch_reaches() {
  std::vector<double> ranges(kind_count_, 1);
  double narrowest = 1;
  for (std::size_t pair = 0; pair < outermost_.size(); ++pair) {
    double& range = ranges[pair / kind_count_];
    const PairPotential& potential = potentials_[potential_indices_[pair]];
    range = std::max(range, potential.steps.empty() ? potential.core : potential.steps.back().distance);
  }
  for (const Shell& shell : shells_) narrowest = std::min(narrowest, shell.inner > 0 ? shell.inner : never);
  for (std::size_t id = 0; id < reaches_.size(); ++id) {
    narrowest_surface_ = std::min(narrowest_surface_, 2 * narrowest * reaches_[id]);
    reaches_[id] *= ranges[kinds_[id]];
  }
}

void ShellTable::add_bonds(const std::vector<Bond>& bonds) {
  std::map<std::pair<double, double>, ShellIndex> tethers;
  for (const Bond& bond : bonds) {
    check_bond(bond, reaches_.size());
    const auto [tether, is_new] = tethers.try_emplace({bond.shortest, bond.longest});
    if (is_new) tether->second = add({bond.shortest, bond.longest});
    bond_shells_.push_back(tether->second);
    bonded_.emplace_back(std::minmax(bond.first, bond.second));
    narrowest_surface_ = std::min(narrowest_surface_, bond.shortest > 0 ? bond.shortest : bond.longest);
    // A large particle's own reach may cover most of its tether to a small one.
    const double missing = bond.longest - reaches_[bond.first] - reaches_[bond.second];
    if (missing <= 0) continue;
    const bool first_is_longer = reaches_[bond.first] > reaches_[bond.second];
    double& longer = reaches_[first_is_longer ? bond.first : bond.second];
    longer = std::max(longer, bond.longest / 2);
    reaches_[first_is_longer ? bond.second : bond.first] = bond.longest - longer;
  }
  std::ranges::sort(bonded_);
  if (const auto twice = std::ranges::adjacent_find(bonded_); twice != bonded_.end())
    throw InputError(fmt::format("particles {} and {} are bonded twice", twice->first, twice->second));
}

const PairPotential& ShellTable::potential(std::size_t a, std::size_t b) const {
  return potentials_[potential_indices_[pair_of(a, b)]];
}

bool ShellTable::is_bonded(std::size_t a, std::size_t b) const {
  return std::ranges::binary_search(bonded_, std::pair(static_cast<std::uint32_t>(std::min(a, b)),
                                                       static_cast<std::uint32_t>(std::max(a, b))));
}

ShellIndex ShellTable::shell_of(const Capture& capture) const {
  const std::size_t steps = potential(capture.first, capture.second).steps.size();
  return static_cast<ShellIndex>(outermost_shell(capture.first, capture.second) - steps + capture.step);
}

}  // namespace carom
