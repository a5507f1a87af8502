#include "engine/captures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/interruption.hpp"
#include "base/pair_search.hpp"
#include "carom/errors.hpp"
#include "dynamics/laps.hpp"
#include "engine/body_statistics.hpp"
#include "engine/stage_rules.hpp"

namespace carom {
namespace {

/// Positions in a large box are rounded more coarsely.
double tolerance_at(double distance, const Box& box) {
  return surface_tolerance * distance + 0x1p-46 * longest_side(box);
}

/// By counting, which takes a time linear in their number.
void sort_captures(std::vector<Capture>& captures, std::size_t particles) {
  std::vector<std::size_t> ends(particles + 1);
  for (const Capture& capture : captures) ++ends[capture.first + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Capture> sorted(captures.size());
  for (const Capture& capture : captures) sorted[ends[capture.first]++] = capture;
  for (std::size_t id = 0; id < particles; ++id) {
    allow_interruption(id);
    std::sort(sorted.data() + (id > 0 ? ends[id - 1] : 0), sorted.data() + ends[id]);
  }
  captures = std::move(sorted);
}

Vec3 offset_between(const System& system, std::uint32_t a, std::uint32_t b, const Rules<>& rules) {
  const Vec3 unwrapped = system.position[a] - system.position[b];
  return in_image(rules, unwrapped, nearest_image(rules, unwrapped, 1), 1);
}

/// For a pair that is on the step of `pair`.
bool is_inside(const System& system, const ShellTable& table, const Capture& pair, double growth_rate) {
  const auto [a, b, step] = pair;
  if (const auto& known = system.interactions.captures) {
    const auto found = std::ranges::lower_bound(*known, Capture{a, b, 0});
    return found != known->end() && found->first == a && found->second == b && found->step <= step;
  }
  const Vec3 offset = offset_between(system, a, b, Rules<>(system.box, {}, 0, 0));
  const double radius = table.potential(a, b).steps[step].distance * (system.radius[a] + system.radius[b]);
  const double parting = dot(offset, system.velocity[a] - system.velocity[b]) - radius * radius * growth_rate;
  // A pair that moves along the surface is leaving it.
  return parting < 0;
}

}  // namespace

std::vector<Capture> bridges_of(const System& system, const ShellTable& table) {
  std::vector<Capture> bridges;
  if (!system.interactions.is_wet() || !system.interactions.captures) return bridges;
  const Rules<> rules(system.box, {}, 0, 0);
  for (const auto& [a, b, step] : *system.interactions.captures) {
    if (b >= system.size() || a >= b || !table.potential(a, b).is_wet || table.is_bonded(a, b)) continue;
    const double longest = table.potential(a, b).steps[0].distance * (system.radius[a] + system.radius[b]);
    if (norm(offset_between(system, a, b, rules)) <= longest + tolerance_at(longest, system.box))
      bridges.push_back({a, b, 0});
  }
  return bridges;
}

std::vector<Capture> find_captures(const System& system, const ShellTable& table, double growth_rate) {
  std::vector<Capture> captures = bridges_of(system, table);
  const auto has_no_steps = [](const PairPotential& pair) { return pair.steps.empty() || pair.is_wet; };
  if (table.empty() || std::ranges::all_of(system.interactions.pairs, has_no_steps)) return captures;
  const double shortest = std::ranges::min(table.reaches());
  const PairSearch search(system, table.reaches(), 1 + tolerance_at(shortest, system.box) / shortest);
  search.for_each_pair([&](std::uint32_t a, std::uint32_t b, double square) {
    if (table.potential(a, b).is_wet) return;
    const std::vector<Step>& steps = table.potential(a, b).steps;
    const double distance = std::sqrt(square);
    const double tolerance = tolerance_at(distance, system.box);
    const double measure = system.radius[a] + system.radius[b];
    const auto step = std::ranges::partition_point(
        steps, [&](const Step& inner) { return inner.distance * measure < distance - tolerance; });
    if (step == steps.end() || a == b || table.is_bonded(a, b)) return;
    Capture pair{std::min(a, b), std::max(a, b), static_cast<std::uint32_t>(step - steps.begin())};
    const bool is_on_step = step->distance * measure <= distance + tolerance;
    if (is_on_step && !is_inside(system, table, pair, growth_rate)) ++pair.step;
    if (pair.step < steps.size()) captures.push_back(pair);
  });
  sort_captures(captures, system.size());
  return captures;
}

std::vector<PairEnergy> pair_energies_of(const std::vector<Capture>& captures, const ShellTable& table) {
  std::vector<PairEnergy> energies(table.reaches().size());
  for (const auto& [a, b, step] : captures) {
    if (table.potential(a, b).is_wet) continue;
    const double half = 0.5 * table.potential(a, b).steps[step].energy;
    energies[a].value += half;
    energies[b].value += half;
  }
  return energies;
}

void check_period(const State& state, const ShellTable& table) {
  const double range = BodyStatistics(state.bodies, table).widest_contact * state.progress.lap_start_scale;
  const double least =
      state.progress.laps == 0 ? ShellTable::least_period : 0.9999 * ShellTable::least_grown_period;
  if (const double period = shortest_period(rules_of(state).box); period < least * range) {
    throw InputError(
        fmt::format("the box is too small for the range of the cores, steps and bonds: a periodic side is "
                    "{:.6g} long, the range is {:.6g}, and the side must be over {} times that",
                    period, range, ShellTable::least_period));
  }
}

void check_interactions(const State& state, const ShellTable& table) {
  if (table.empty()) return;
  check_period(state, table);
  const Rules<> rules = rules_of(state);
  const double now = state.progress.clock;
  // Returns the pair's distance if that is outside the shell.
  const auto stray_distance = [&](std::uint32_t a, std::uint32_t b,
                                  ShellIndex shell) -> std::optional<double> {
    const Vec3 offset = position_at(rules, state.flights[a], now) - position_at(rules, state.flights[b], now);
    const double distance =
        norm(in_image(rules, offset, nearest_image(rules, offset, now), now)) / rules.scale(now);
    const Steps pair(table.shells()[shell], state.bodies[a], state.bodies[b]);
    // Cores may overlap, and a running stage may have added to the rounding that it began with.
    const double least = table.shells()[shell].is_tether() ? pair.inner() : 0;
    const double tolerance = 2 * tolerance_at(distance, state.box);
    return distance < least - tolerance || distance > pair.outer() + tolerance ? std::optional(distance)
                                                                               : std::nullopt;
  };
  for (std::size_t index = 0; index < state.interactions.bonds.size(); ++index) {
    const Bond& bond = state.interactions.bonds[index];
    if (const auto length = stray_distance(bond.first, bond.second, table.bond_shells()[index])) {
      throw InputError(
          fmt::format("the bond of particles {} and {} is {:.10g} long, outside its limits of {} and {}",
                      bond.first, bond.second, *length, bond.shortest, bond.longest));
    }
  }
  if (!state.interactions.captures || state.pair_energies.empty())
    throw InputError("a state with steps or bonds needs its captures: make it with begin_stage");
  std::pair<std::uint32_t, std::uint32_t> last{};
  for (const Capture& capture : *state.interactions.captures) {
    const auto [a, b, step] = capture;
    if (a >= b || b >= state.flights.size() || std::exchange(last, {a, b}) >= std::pair(a, b) ||
        step >= table.potential(a, b).steps.size() || table.is_bonded(a, b) ||
        stray_distance(a, b, table.shell_of(capture)))
      throw InputError(fmt::format("the capture of particles {} and {} is impossible", a, b));
  }
}

}  // namespace carom
