// The promises of single phases, in cases too rare for a whole run to meet.

#include <gtest/gtest.h>

#include "engine/rounds/epoch.hpp"
#include "engine/rounds/layout.hpp"
#include "engine/rounds/shares.hpp"

namespace carom::rounds {
namespace {

/// Two spheres of diameter 1, at the start of a lap that runs from 1 to 2.
class TwoSpheres : public ::testing::Test {
 protected:
  TwoSpheres() {
    const std::vector<Body> bodies(2, {0.5, 1});
    const BodyStatistics statistics(bodies);
    world.rules = Rules<>({.length = {200, 200, 200}}, {}, 0, 0);
    lay_out(world, size_ranges(bodies, statistics), statistics, world.rules.box.length, 1, 20, 1);
    epoch = open_epoch(world, 1, 2, 0);
  }

  /// Whether a search from `from` on would look at the ended flights of a neighbour with this path.
  bool suspects(const Flight& own, double from, std::span<const Flight> path) {
    UpperBound top_speed{};
    for (const Flight& ended : path.first(path.size() - 1))
      top_speed = top_speed_after(world, epoch, ended, top_speed);
    std::array sketches{sketch_of(world, epoch, own, {0.5, 1}, {}),
                        sketch_of(world, epoch, path.back(), {0.5, 1}, top_speed)};
    world.sketches = sketches.data();
    ListShare list{nullptr, 1, {1}};
    return filter<1>(world, self_of(world, epoch, sketches[0], elapsed(world, epoch, from), 0, 0), list, 0, 1)
               .near != 0;
  }

  World<> world;
  Epoch epoch;
};

TEST_F(TwoSpheres, SketchesNeverHideAContactWithAnEndedFlight) {
  Random random(1, 0, 0);
  const auto any_velocity = [&] {
    return thermal_velocity(random, 3, std::pow(300, random.uniform()) / 100);
  };
  const auto any_wait = [&] { return 0.2 * std::pow(random.uniform(), 3); };
  int cleared = 0;
  constexpr int trials = 20'000;
  for (int trial = 0; trial < trials; ++trial) {
    const Flight own{{100, 100, 100}, 1, any_velocity(), {}, -1};
    const double from = 1 + any_wait();
    const double contact = from + any_wait();
    const Vec3 direction = thermal_velocity(random, 3, 1);
    const Vec3 touching = scaled_add(1 / std::sqrt(dot(direction, direction)), direction,
                                     position_at(world.rules, own, contact));
    std::vector<Flight> path{{touching, contact, any_velocity(), {}, -1}};
    for (int turns = trial % 4; turns >= 0; --turns) {
      path.push_back(advanced(world.rules, path.back(), path.back().time + any_wait()));
      path.back().velocity = any_velocity();
    }
    ASSERT_TRUE(suspects(own, from, path)) << "trial " << trial;

    for (Flight& flight : path) flight.position.x += 3;
    cleared += suspects(own, from, path) ? 0 : 1;
  }
  // They do rule out nearly all of the same paths three diameters away.
  EXPECT_GT(cleared, 0.9 * trials);
}

TEST_F(TwoSpheres, ALaterUndoNoticeKeepsTheOrphanThatWaitsForTheHorizon) {
  const Partner partner = Partner::of(1);
  std::array<LogEntry, 2> voided{};
  std::array<Flight, 4> ended{};
  ended[2] = {{}, 1.3, {}, partner, 0};
  Flight latest{{}, 1.6, {}, partner, 2};
  Agenda agenda{{{1.3, partner, Plan::undo}}, 0, 0, {}};
  std::uint32_t state = undo_notice(world, epoch, latest.time);
  world.log = {2, voided.data(), ended.data(), {}};
  world.particles.flights = &latest;
  world.agendas = &agenda;
  world.dues = &state;

  EXPECT_EQ(triage<true>(world, epoch, 0, state, Plan{agenda.plan}), Next::rest);
  EXPECT_TRUE(agenda.plan.undoes());
  EXPECT_EQ(agenda.plan.time, 1.3);
}

TEST_F(TwoSpheres, ASearchWaitsOnlyIfThePartnerTurnedAwayInTime) {
  // The draft is of round 1, for a contact at 1.2 or later, and nothing else can happen before 1.5.
  const auto next = [&](double horizon, float turned, bool restored) {
    const Plan draft{1.2, Partner::of(1), Plan::mark_of(0.5F, 1)};
    std::array<Agenda, 2> agendas{Agenda{{draft}, 0, 0, {}}, Agenda{{}, 0, 0, {2, restored, 0, {}}}};
    std::array<Sketch, 2> sketches{Sketch{}, Sketch{.time = turned}};
    std::uint32_t state = due_word(world, epoch, draft.time);
    world.agendas = agendas.data();
    world.sketches = sketches.data();
    world.dues = &state;
    epoch.horizon = horizon;
    const Next result = triage<true>(world, epoch, 0, state, draft);
    EXPECT_NEAR(agendas[0].plan.time, result == Next::rest ? 1.5 : 1.2, 1e-4);
    return result;
  };
  EXPECT_EQ(next(1.3, 0.1F, false), Next::rest);
  EXPECT_EQ(next(1.6, 0.1F, false), Next::search);
  // In these two the contact may still stand, and this plan is its only record.
  EXPECT_EQ(next(1.3, 0.25F, false), Next::search);
  EXPECT_EQ(next(1.3, 0.1F, true), Next::search);
}

TEST_F(TwoSpheres, AnAnchorLiesAheadButWithinTheHalfSkin) {
  world.frame.lead = 0.25F;
  for (const auto& [speed, ahead] : {std::pair{0.0, 0.0}, {8, 2}, {1e6, 0.9 * world.frame.half_skin}}) {
    const Sketch sketch = sketch_of(world, epoch, {{100, 1, 100}, 1, {0, -speed, 0}, {}, -1}, {0.5, 1}, {});
    const Anchor anchor = anchor_of(world.frame, sketch, 0);
    EXPECT_NEAR(separation(world.frame, anchor.position, sketch.position)[1], -ahead, 1e-4);
    EXPECT_GT(value_of(anchor.excursion), ahead);
  }
}

/// The sizes of the shares, which must follow each other without a gap.
std::vector<int> share_sizes(int small, int large, int long_list, int parts) {
  World<> world;
  world.particles.count = small + large;
  world.class_count = large > 0 ? 2 : 1;
  world.size_classes[0].list_capacity = 16;
  world.size_classes[1].list_capacity = long_list;
  world.size_classes[0].end_slot = world.size_classes[1].first_slot = small;
  world.size_classes[1].end_slot = small + large;
  std::vector<int> sizes;
  int next = 0;
  for (int part = 0; part < parts; ++part) {
    const Share share = share_of_work(world, part, parts);
    EXPECT_EQ(share.first, next);
    sizes.push_back(share.last - share.first);
    next = share.last;
  }
  EXPECT_EQ(next, small + large);
  return sizes;
}

TEST(Shares, AreEvenForEqualParticles) {
  EXPECT_EQ(share_sizes(10, 0, 0, 4), (std::vector{2, 3, 2, 3}));
  EXPECT_EQ(share_sizes(2, 0, 0, 4), (std::vector{0, 1, 0, 1}));
}

TEST(Shares, SpreadLargeParticlesOut) {
  EXPECT_EQ(share_sizes(1000, 10, 160, 4), (std::vector{500, 500, 5, 5}));
}

TEST(Shares, LeaveNoPartIdleForOneGiant) {
  EXPECT_EQ(share_sizes(999, 1, 100'000, 4), (std::vector{312, 312, 312, 64}));
}

}  // namespace
}  // namespace carom::rounds
