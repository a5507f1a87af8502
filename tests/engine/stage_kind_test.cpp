#include "engine/stage_kind.hpp"

#include <gtest/gtest.h>

#include "carom/dynamics/bins.hpp"

namespace carom::testing {
namespace {

constexpr Box bulk{3, {10, 10, 10}};
constexpr Box slit{3, {10, 10, 10}, {false, false, true}};
constexpr Box duct{3, {10, 10, 10}, {false, true, true}};
constexpr Box tube{3, {10, 10, 10}, {false, true, true}, {}, {Shape::cylinder, 0, 10}};

Physics falling(bool has_rough_walls, double kick_rate = 0) {
  Physics physics{.gravity = {1, 0, 0}, .kicks = {kick_rate}};
  for (WallPhysics& wall : physics.walls) wall.roughness.tangential_restitution = has_rough_walls ? 0 : -1;
  return physics;
}

StageKind kind_in(const Box& box, const Physics& physics, const std::vector<Obstacle>& obstacles = {}) {
  return kind_of(StageFacts{box, physics, 100, obstacles});
}

TEST(StageKind, AFallIsAKnownDriftUntilSomethingHoldsItBack) {
  const Obstacle rod{Shape::cylinder, {}, {1, 0, 0}, 1};
  for (const StageKind& kind :
       {kind_in(bulk, falling(false)), kind_in(tube, falling(false)), kind_in(bulk, falling(false), {rod})}) {
    EXPECT_EQ(kind.flow, Flow::none);
    EXPECT_EQ(kind.fall, (Vec3{1, 0, 0}));
    EXPECT_TRUE(kind.has_steady_state);
  }
  EXPECT_EQ(kind_in(slit, falling(false, 1)).flow, Flow::uniform);
}

TEST(StageKind, AFlowVariesAlongTheCoordinatesOfWhatDragsIt) {
  const Obstacle floor{Shape::plane, {}, {0, 0, 1}};
  for (const auto& [kind, coordinate] : {std::pair{kind_in(slit, falling(true)), 2},
                                         {kind_in(slit, falling(true), {floor}), 2},
                                         {kind_in(tube, falling(true)), Bins::radial}}) {
    EXPECT_EQ(kind.flow, Flow::layered);
    EXPECT_EQ(kind.flow_coordinate, coordinate);
    EXPECT_EQ(kind.flows, (Axes{true, false, false}));
  }
  EXPECT_EQ(kind_in(duct, falling(true)).flow, Flow::general);
  EXPECT_EQ(kind_in(bulk, falling(false, 1), {{Shape::sphere, {}, {}, 1}}).flow, Flow::general);
}

TEST(StageKind, SideWallsThatTakeHeatFromADrivenBedMakeItConvect) {
  Physics physics{.gravity = {0, 0, -1}, .restitution = 0.9};
  physics.walls[2].restitution = 0.5;
  EXPECT_EQ(kind_in(duct, physics).flow, Flow::layered);
  physics.wall_temperature[4] = 1;
  EXPECT_EQ(kind_in(duct, physics).flow, Flow::general);
  EXPECT_EQ(kind_in(slit, physics).flow, Flow::layered);

  Physics warm{.gravity = {0, 0, -1}, .wall_temperature = {0, 0, 1, 1, 1, 0}};
  EXPECT_EQ(kind_in(duct, warm).flow, Flow::layered);
  warm.wall_temperature[2] = 2;
  EXPECT_EQ(kind_in(duct, warm).flow, Flow::general);
}

TEST(StageKind, ASteadyStateNeedsBothASourceAndASinkOrNeither) {
  Physics physics;
  EXPECT_TRUE(kind_in(slit, physics).has_steady_state);
  physics.walls[4].amplitude = physics.walls[4].frequency = 1;
  EXPECT_FALSE(kind_in(slit, physics).has_steady_state);
  physics.restitution = 0.9;
  EXPECT_TRUE(kind_in(slit, physics).has_steady_state);
  physics.walls = {};
  EXPECT_FALSE(kind_in(slit, physics).has_steady_state);
  EXPECT_TRUE(kind_in(slit, physics).cools_freely());
}

}  // namespace
}  // namespace carom::testing
