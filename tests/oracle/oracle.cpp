#include "oracle/oracle.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "actions/renewal_plan.hpp"
#include "actions/swap_pairs.hpp"
#include "dynamics/laps.hpp"
#include "dynamics/order.hpp"
#include "dynamics/pairs/steps.hpp"
#include "dynamics/solo.hpp"
#include "engine/body_statistics.hpp"
#include "engine/lap_end.hpp"
#include "engine/mobile_ids.hpp"
#include "engine/stage_tables.hpp"
#include "engine/store/observe.hpp"

namespace carom::oracle {
namespace {

/// An exact sum of fixed-point terms.
struct ExactSum {
  __extension__ __int128 quanta = 0;

  void add(std::uint64_t term) { quanta += static_cast<std::int64_t>(term); }
  void add_together(std::uint64_t term) { add(term); }
};

/// Each term is rounded to a quantum of 2^-30 / `resolution`, and the sum is exact.
double rounded_sum(const std::vector<double>& terms, double resolution) {
  ExactSum sum;
  for (const double term : terms) sum.add(whole(term * resolution * energy_word));
  return static_cast<double>(sum.quanta) / energy_word / resolution;
}

/// The integrals of one lap, which the barostat steers by, added up one share after another.
class LapTally {
 public:
  /// Calls `share(accumulator, counters of the surfaces)`.
  template <class Share>
  void add(Share share) {
    EventSums sums{};
    share(Accumulator<tallied::count, ExactSum>{sums, remainders_.data()},
          sums_.data() + tallied::by_threads);
    for (int index = 0; index < tallied::by_threads; ++index) sums_[index].add(sums[index]);
  }

  [[nodiscard]] Integrals integrals(const Resolution& resolution) const {
    std::array<double, integral_count> values{};
    for (int index = 0; index < integral_count; ++index)
      values[index] = (static_cast<double>(sums_[index].quanta) +
                       static_cast<double>(remainders_[index].quanta) / remainder_parts) /
                      resolution.of(index);
    return std::bit_cast<Integrals>(values);
  }

 private:
  std::array<ExactSum, integral_count> sums_{}, remainders_{};
};

class Oracle final : LapParticles {
 public:
  explicit Oracle(const State& start)
      : result_{start, Outcome::paused, {}},
        state_(result_.state),
        progress_(state_.progress),
        rules_(rules_of(start)),
        tables_(start, StageTables::Grid::blind),
        statistics_(start.bodies, ShellTable(start)),
        kind_(kind_of(start)),
        resolution_(resolution_of(rules_, statistics_, progress_)),
        count_(static_cast<std::uint32_t>(start.flights.size())),
        table_(std::size_t{count_} * count_),
        depths_(table_.size(), outside) {
    for (const Capture& capture : start.interactions.captures.value_or(std::vector<Capture>{}))
      depths_[capture.first * count_ + capture.second] = capture.step;
    for (const Bond& bond : start.interactions.bonds) bonds_[std::minmax(bond.first, bond.second)] = bond;
    state_.pair_energies.resize(count_);
    tables_.attach(rules_.species, rules_.scenery,
                   [](const auto& values) { return values.empty() ? nullptr : values.data(); });
  }

  Result run(const Stop& stop) {
    for (fill_table();;) {
      const std::int64_t limit = lap_event_limit(state_.physics, progress_, count_);
      const double stop_clock = rules_.lap_length + (stop.time - progress_.lap_start_time);
      if (progress_.counts.collisions >= stop.collisions) return finished(Outcome::collisions_reached);
      if (progress_.clock >= stop_clock) return finished(Outcome::time_reached);
      if (progress_.jammed != 0) return finished(Outcome::jammed);
      if (progress_.lap_events == limit || progress_.clock >= lap_end(rules_, progress_)) {
        begin_next_lap();
        continue;
      }
      const Key next = *std::min_element(table_.begin(), table_.end());
      const double until = std::min(stop_clock, lap_end(rules_, progress_));
      if (next.time < until) {
        integrate_until(next.time);
        fire(next);
      } else {
        integrate_until(until);
        progress_.clock = until;
      }
    }
  }

 private:
  Result finished(Outcome outcome) {
    result_.outcome = outcome;
    if (state_.interactions.plain()) return result_;
    std::vector<Capture>& captures = state_.interactions.captures.emplace();
    for (std::uint32_t pair = 0; pair < depths_.size(); ++pair) {
      if (depths_[pair] != outside) captures.push_back({pair / count_, pair % count_, depths_[pair]});
    }
    return result_;
  }

  [[nodiscard]] Mover mover(std::uint32_t id) const {
    return {state_.flights[id],
            {state_.timers[id], state_.pair_energies[id], state_.spins.empty() ? Spin{} : state_.spins[id]},
            body(id)};
  }

  [[nodiscard]] Body body(std::uint32_t id) const {
    return state_.bodies[state_.origins.empty() ? id : state_.origins[id]];
  }
  void put(std::uint32_t id, const Mover& mover) {
    state_.flights[id] = mover.flight;
    state_.timers[id] = mover.sides;
    state_.pair_energies[id] = mover.sides;
    if (!state_.spins.empty()) state_.spins[id] = mover.sides;
  }

  /// Straight from the user's lists, without the engines' tables. `a` is the lower id.
  [[nodiscard]] Shell shell_of(std::uint32_t a, std::uint32_t b) const {
    if (const auto bond = bonds_.find({a, b}); bond != bonds_.end())
      return {bond->second.shortest, bond->second.longest};
    const PairPotential& potential = potential_of(state_.interactions, state_.species, a, b);
    const std::vector<Step>& steps = potential.steps;
    const std::size_t depth = std::min<std::size_t>(depths_[a * count_ + b], steps.size());
    if (potential.is_wet)
      return {potential.core, depth == 0 ? steps[0].distance : never, Shell::wet_core,
              depth == 0 ? -steps[0].energy : never};
    const auto energy = [&](std::size_t index) { return index < steps.size() ? steps[index].energy : 0; };
    return {depth > 0 ? steps[depth - 1].distance : potential.core,
            depth < steps.size() ? steps[depth].distance : never,
            depth > 0 ? energy(depth - 1) - energy(depth) : never,
            depth < steps.size() ? energy(depth + 1) - energy(depth) : never};
  }

  Impact apply(std::uint32_t first, Partner second, Mover& a, Mover& b, double time) {
    Impact impact;
    const auto apply_rule = [&]<Model M>(M /*model*/, const typename M::Pair& pair) {
      tally_.add([&](const auto& sums, ExactSum* /*surfaces*/) {
        impact = tally_pair_event(sums, std::bit_cast<Rules<M>>(rules_), resolution_, pair, a, b, time,
                                  second.parity());
      });
    };
    if (state_.interactions.plain()) {
      apply_rule(DrivenModel{}, {a.body, b.body});
      return impact;
    }
    apply_rule(DrivenSteppedModel{}, {shell_of(first, second.index()), a.body, b.body});
    const auto steps = static_cast<std::uint32_t>(
        potential_of(state_.interactions, state_.species, first, second.index()).steps.size());
    std::uint32_t& depth = depths_[first * count_ + second.index()];
    if (impact.passage == Passage::bridging) depth = 0;
    if (impact.passage == Passage::inwards) depth = std::min(depth, steps) - 1;
    if (impact.passage == Passage::outwards && ++depth == steps) depth = outside;
    return impact;
  }

  [[nodiscard]] Key first_contact(std::uint32_t a, std::uint32_t b) const {
    const Approach approach = approach_of(rules_, state_.flights[a], a, state_.flights[b], b);
    if (state_.interactions.plain()) {
      return first_contact(a, b, approach, HardSpheres(body(a), body(b)), body(a).radius + body(b).radius);
    }
    const Steps pair(shell_of(a, b), body(a), body(b));
    if (pair.outer() == never) return first_contact(a, b, approach, pair, pair.inner());
    const Vec3 image = nearest_image(rules_, approach.offset, approach.time);
    return {pair.next_event(rules_, approach, image), rank_of(a, Partner::of(b, parity_of(image)))};
  }

  /// Follows the pair a period at a time to the end of the lap, and tries every image that it passes.
  template <class Pair>
  [[nodiscard]] Key first_contact(std::uint32_t a, std::uint32_t b, const Approach& approach,
                                  const Pair& pair, double contact) const {
    const double remaining = 2 * rules_.lap_length - approach.time;
    if (rules_.uses(Feature::deformation)) return first_contact_in_flow(a, b, approach, pair, contact);
    const double stretch = std::min(remaining, shortest_period(rules_.box) / norm(approach.velocity));
    Key first;
    for (double from = 0; from < remaining && approach.time + from <= first.time; from += stretch) {
      const double reach =
          1.01 * contact *
          std::max(rules_.scale(approach.time), rules_.scale(approach.time + from + stretch));
      std::array<int, 3> low{};
      std::array<int, 3> high{};
      for (int axis = 0; axis < 3; ++axis) {
        const double start = approach.offset[axis] + approach.velocity[axis] * from;
        const double end = start + approach.velocity[axis] * stretch;
        low[axis] =
            static_cast<int>(std::ceil((-reach - std::max(start, end)) * rules_.inverse_period[axis]));
        high[axis] =
            static_cast<int>(std::floor((reach - std::min(start, end)) * rules_.inverse_period[axis]));
      }
      first = std::min(first, first_in_images(a, b, approach, pair, low, high));
    }
    return first;
  }

  template <class Pair>
  [[nodiscard]] Key first_in_images(std::uint32_t a, std::uint32_t b, const Approach& approach,
                                    const Pair& pair, std::array<int, 3> low, std::array<int, 3> high) const {
    Key first;
    for (int x = low[0]; x <= high[0]; ++x) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int z = low[2]; z <= high[2]; ++z) {
          const auto parity = static_cast<std::uint32_t>((x & 1) | (y & 1) << 1 | (z & 1) << 2);
          const double time = pair.next_event(rules_, approach, {1.0 * x, 1.0 * y, 1.0 * z});
          first = std::min(first, {time, rank_of(a, Partner::of(b, parity))});
        }
      }
    }
    return first;
  }

  /// The same in shares of the edges, which do not change evenly: hence the short stretches, and a spare
  /// half.
  template <class Pair>
  [[nodiscard]] Key first_contact_in_flow(std::uint32_t a, std::uint32_t b, const Approach& approach,
                                          const Pair& pair, double contact) const {
    const double remaining = 2 * rules_.lap_length - approach.time;
    const double period = narrowest_period(rules_, 2 * rules_.lap_length);
    const double stretch = std::min(remaining, period / norm(approach.velocity));
    const double reach = 0.5 + contact * rules_.scale(2 * rules_.lap_length) / period;
    const auto shares_after = [&](double wait) {
      return rules_.edges_at(approach.time + wait)
          .fractions(scaled_add(wait, approach.velocity, approach.offset));
    };
    Key first;
    for (double from = 0; from < remaining && approach.time + from <= first.time; from += stretch) {
      const Vec3 start = shares_after(from);
      const Vec3 end = shares_after(std::min(from + stretch, remaining));
      std::array<int, 3> low{};
      std::array<int, 3> high{};
      for (int axis = 0; axis < 3; ++axis) {
        if (!rules_.box.periodic(axis)) continue;
        low[axis] = static_cast<int>(std::ceil(-reach - std::max(start[axis], end[axis])));
        high[axis] = static_cast<int>(std::floor(reach - std::min(start[axis], end[axis])));
      }
      first = std::min(first, first_in_images(a, b, approach, pair, low, high));
    }
    return first;
  }

  void predict(std::uint32_t id) {
    const Encounter solo = next_solo_event(rules_, state_.flights[id], body(id).radius,
                                           tethers_of(rules_, id), state_.timers[id].next_kick);
    for (std::uint32_t other = 0; other < count_; ++other) {
      const auto [low, high] = std::minmax(id, other);
      table_[low * count_ + high] =
          other == id ? Key{solo.time, rank_of(id, solo.partner)} : first_contact(low, high);
    }
  }

  void fill_table() {
    for (std::uint32_t id = 0; id < count_; ++id) predict(id);
  }

  void integrate_until(double time) {
    for (const PairEnergy& energy : state_.pair_energies)
      result_.pair_energy_integral += energy.value * (time - progress_.clock);
  }

  void fire(Key event) {
    result_.ties += event.time == progress_.clock ? 1 : 0;
    progress_.clock = event.time;
    ++progress_.lap_events;
    const std::uint32_t first = first_of(event.rank);
    const Partner second = second_of(event.rank);
    Mover a = mover(first);
    const Vec3 before = velocity_at(rules_, a.flight, event.time);
    EventRecord record{progress_.lap_start_time + (event.time - rules_.lap_length),
                       static_cast<std::int32_t>(first),
                       0,
                       {},
                       {}};
    if (second.is_particle()) {
      Mover b = mover(second.index());
      const Impact impact = apply(first, second, a, b, event.time);
      a.flight.partner = second;
      b.flight.partner = Partner::of(first, second.parity());
      put(second.index(), b);
      const double virial = a.body.mass * dot(impact.offset, a.flight.velocity - before);
      result_.virial += virial;
      result_.absolute_virial += std::fabs(virial);
      ++(is_collision(impact.passage) ? progress_.counts.collisions : progress_.counts.step_events);
      record.passage = impact.passage;
      record.second = static_cast<std::int32_t>(second.index());
      record.second_velocity = b.flight.velocity;
    } else {
      Touch touch;
      a = after_solo_event(rules_, a, first, {event.time, second}, &touch);
      tally_.add([&](const auto& sums, ExactSum* surfaces) {
        tally_solo_event(sums, surfaces, rules_, resolution_, mover(first), a, touch);
      });
      const auto wall = static_cast<int>(second.index() - Partner::first_wall);
      if (second.index() != Partner::kick) {
        const Vec3 change = a.flight.velocity - before;
        const double lever =
            second.index() == Partner::tether
                ? touch.tether_limit
                : a.body.radius +
                      (second.index() == Partner::fixed_particle ? state_.fixed[touch.index].radius : 0);
        const double virial =
            a.body.mass * lever * rules_.scale(event.time) *
            (wall < wall_count ? inward_sign(wall) * change[wall / 2] : dot(change, touch.normal));
        result_.virial += virial;
        result_.absolute_virial += std::fabs(virial);
      }
      if (wall < wall_count)
        result_.wall_impulse += a.body.mass * std::fabs((a.flight.velocity - before)[wall / 2]);
      const bool is_fixed = second.index() == Partner::fixed_particle;
      EventCounts& counts = progress_.counts;
      if (second.index() == Partner::tether) {
        ++counts.step_events;
        record.passage = Passage::rebound;
        record.second = touch.index >= 0 ? static_cast<std::int32_t>(count_) + touch.index : -8;
      } else {
        ++(is_fixed ? counts.collisions : second.index() == Partner::kick ? counts.kicks : counts.wall_hits);
        record.second = is_fixed ? static_cast<std::int32_t>(count_) + touch.index : -1 - wall - touch.index;
      }
    }
    put(first, a);
    record.first_velocity = a.flight.velocity;
    record.first = ids_[record.first];
    if (record.second >= 0) record.second = ids_[record.second];
    result_.events.push_back(record);
    predict(first);
    if (second.is_particle()) predict(second.index());
  }

  /// What the end of a lap needs of them.
  [[nodiscard]] Totals totals() const {
    std::vector<double> kinetic, potential, rotational;
    std::array<std::vector<double>, 3> momentum;
    for (std::uint32_t id = 0; id < count_; ++id) {
      const Flight& flight = state_.flights[id];
      const Vec3 velocity = peculiar_velocity_at(rules_, flight, progress_.clock);
      const double mass = body(id).mass;
      kinetic.push_back(0.5 * mass * dot(velocity, velocity));
      potential.push_back(
          -mass * dot(rules_.physics.gravity,
                      unwrap(rules_.box, position_at(rules_, flight, progress_.clock), state_.wraps[id])));
      rotational.push_back(rotational_energy(rules_, mover(id)));
      for (int axis = 0; axis < 3; ++axis) momentum[axis].push_back(mass * velocity[axis]);
    }
    const auto largest = [](const std::vector<double>& terms) {
      return ordered(std::max(std::ranges::max(terms), std::fabs(std::ranges::min(terms))));
    };
    const auto energy = [&](const std::vector<double>& terms) {
      return rounded_sum(terms, energy_resolution(largest(terms)));
    };
    Totals totals{{}, energy(kinetic), energy(potential)};
    totals.rotational_energy = energy(rotational);
    for (int axis = 0; axis < 3; ++axis)
      totals.momentum[axis] =
          rounded_sum(momentum[axis], momentum_resolution(largest(kinetic), statistics_.total_mass));
    return totals;
  }

  void begin_next_lap() {
    for (std::uint32_t id = 0; id < count_; ++id) {
      tally_.add([&](const auto& sums, ExactSum* /*surfaces*/) {
        add_carried<DrivenModel>(sums, resolution_, carried(rules_, mover(id), progress_.clock));
      });
    }
    end_lap(rules_, kind_, statistics_, {totals(), std::exchange(tally_, {}).integrals(resolution_)}, *this,
            progress_);
    resolution_ = resolution_of(rules_, statistics_, progress_);
    fill_table();
  }

  OnHost on_host() override {
    OnHost now{standing_box(rules_, progress_.clock).box, {}, {}, {}};
    for (std::uint32_t id = 0; id < count_; ++id) {
      now.position.push_back(position_at(rules_, state_.flights[id], progress_.clock));
      now.velocity.push_back(peculiar_velocity_at(rules_, state_.flights[id], progress_.clock));
      now.bodies.push_back(body(id));
    }
    return now;
  }

  void restart_clocks(const LapChange& change) override {
    for (std::uint32_t id = 0; id < count_; ++id) {
      Mover moved = mover(id);
      restart_clock(rules_, change, moved.flight, state_.wraps[id], {});
      restart_clock(change, moved.sides);
      put(id, moved);
    }
  }

  /// What an engine does on its device is done here in the plainest way.
  void act(const Action& action) override {
    if (&action == &swaps_action) swap();
    if (&action == &renewal_action) renew();
  }

  void renew() {
    const RenewalPlan plan(state_);
    const auto sum_noise = [&](const renewal::Step& step) {
      Sums<3> momentum{};
      for (std::uint32_t id = 0; id < count_; ++id) step.add_noise(rules_, id, body(id).mass, momentum);
      return std::bit_cast<std::array<std::int64_t, 3>>(momentum);
    };
    const auto renew_all = [&](const renewal::Step& step) {
      std::uint64_t energy = 0;
      for (std::uint32_t id = 0; id < count_; ++id)
        energy += step.renew(rules_, id, body(id).mass, state_.wraps[id], state_.flights[id]);
      return static_cast<std::int64_t>(energy);
    };
    plan.take({plan.rules_by_species.data(), state_.drives.empty() ? nullptr : state_.species.data(),
               plan.fall_times.empty() ? nullptr : plan.fall_times.data(), state_.swimmers.data()},
              progress_, sum_noise, renew_all);
  }

  /// One attempt after another, each with a look at every particle and surface.
  void swap() {
    const std::vector<int> ranked = ranked_bodies(state_.bodies);
    const auto holder = [&](int rank) {
      return std::ranges::find(state_.origins, ranked[rank]) - state_.origins.begin();
    };
    System system;
    system.box = rules_.box;
    for (std::uint32_t id = 0; id < count_; ++id) {
      system.position.push_back(state_.flights[id].position);
      system.radius.push_back(body(id).radius * rules_.lap_start_scale);
    }
    const std::int64_t passes = rules_.physics.swaps.passes;
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      const SwapPairs pairs(rules_.seed, rules_.stream, progress_.swaps.windows * passes + pass,
                            static_cast<int>(count_), has_discrete_sizes(state_.bodies, ranked));
      for (int rank = 0; rank < static_cast<int>(count_); ++rank) {
        const auto a = holder(rank);
        const auto b = holder(pairs.mate(rank));
        if (pairs.mate(rank) <= rank || system.radius[a] == system.radius[b]) continue;
        ++progress_.swaps.attempts;
        std::swap(system.radius[a], system.radius[b]);
        if (oracle::worst_overlap(system) > 0) {
          std::swap(system.radius[a], system.radius[b]);
          continue;
        }
        ++progress_.swaps.accepted;
        std::swap(state_.origins[a], state_.origins[b]);
        exchange_velocities(rules_, state_.flights[a], state_.flights[b]);
        if (!state_.spins.empty()) std::swap(state_.spins[a], state_.spins[b]);
      }
    }
    ++progress_.swaps.windows;
  }

  Result result_;
  State& state_;
  Progress& progress_;
  Rules<> rules_;
  /// With a blind grid, so every fixed particle is tried.
  StageTables tables_;
  BodyStatistics statistics_;
  StageKind kind_;
  Resolution resolution_;
  LapTally tally_;
  std::uint32_t count_;
  std::vector<std::int32_t> ids_ = system_ids(state_);
  /// The upper triangle holds pairs, and the diagonal wall hits and kicks.
  std::vector<Key> table_;
  /// Likewise: the step that each pair is inside.
  static constexpr std::uint32_t outside = ~0U;
  std::vector<std::uint32_t> depths_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Bond> bonds_;
};

}  // namespace

Result run(const State& start, const Stop& stop) { return Oracle(start).run(stop); }

}  // namespace carom::oracle
