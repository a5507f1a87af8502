// The keys of surfaces, and of what drives a stage.

#include <algorithm>

#include "setup/config/sections.hpp"

namespace carom {
namespace {

Shape read_shape(const Value& value, const Fields& words) {
  return static_cast<Shape>(1 + value.choice(words));
}

/// An axis by its letter, or any vector.
Vec3 read_direction(const Value& value) {
  Vec3 direction;
  if (value.is(Setting::Kind::text)) {
    direction[value.choice(axis_words)] = 1;
  } else if (direction = read_vector(value); direction == Vec3{}) {
    value.fail("has no direction");
  }
  return direction;
}

template <class Keys>
void read_roughness(const Value& table, Keys& keys) {
  if (const auto value = table.get("tangential_restitution"))
    keys.tangential_restitution = value->between(-1, 1);
  keys.friction = table.get("friction", &Value::at_least_zero);
  if (keys.friction > 0 && keys.tangential_restitution == -1)
    table.require("friction").fail("has no effect with tangential_restitution = -1, which is smooth");
}

WallConfig read_wall(const Value& table) {
  table.expect_keys({"restitution", "tangential_restitution", "friction", "velocity", "vibration"});
  WallConfig wall;
  if (const auto value = table.get("restitution")) wall.restitution = value->between(0, 1);
  read_roughness(table, wall);
  if (const auto value = table.get("velocity")) wall.velocity = read_vector(*value);
  if (const auto vibration = table.get("vibration")) {
    vibration->expect_keys({"amplitude", "frequency"});
    const double amplitude = vibration->require("amplitude").at_least_zero();
    const double frequency = vibration->require("frequency").at_least_zero();
    if (amplitude > 0 && frequency > 0)
      std::tie(wall.amplitude, wall.frequency) = std::pair{amplitude, frequency};
  }
  return wall;
}

PairRestitutionConfig read_pair_restitution(const Value& entry) {
  if (!entry.is(Setting::Kind::array) || entry.list().size() != 3)
    entry.fail_type(R"(two species and their restitution, as in pair_restitution = [["A", "B", 0.8]])");
  const std::vector<Value> parts = entry.list();
  return {std::string(trim(parts[0].text())), std::string(trim(parts[1].text())), parts[2].between(0, 1)};
}

}  // namespace

Vec3 read_vector(const Value& list) {
  Vec3 vector;
  int axis = 0;
  for (const Value& component : list.per_axis()) vector[axis++] = component.number();
  return vector;
}

std::array<bool, 3> read_axes(const Value& list) {
  std::array<bool, 3> axes{};
  for (const Value& axis : list.is(Setting::Kind::text) ? std::vector{list} : list.list())
    axes[axis.choice(axis_words)] = true;
  if (axes == std::array<bool, 3>{}) list.fail("lists no axes");
  return axes;
}

ContainerConfig read_container(const Value& table) {
  table.expect_keys({"shape", "axis", "diameter"});
  const Value shape = table.require("shape");
  const int word = shape.choice({"sphere", "cylinder", "circle"});
  ContainerConfig container{word == 1 ? Shape::cylinder : Shape::sphere, 2,
                            table.get("diameter", &Value::positive)};
  if (const auto axis = table.get("axis")) {
    if (container.shape != Shape::cylinder) axis->fail("applies only to a cylinder");
    container.axis = axis->choice(axis_words);
  }
  return container;
}

ObstacleConfig read_obstacle(const Value& table) {
  table.expect_keys({"shape", "centre", "diameter", "axis", "normal"});
  ObstacleConfig obstacle;
  obstacle.shape = read_shape(table.require("shape"), {"sphere", "cylinder", "plane"});
  if (const auto centre = table.get("centre")) obstacle.centre = read_vector(*centre);
  if (obstacle.shape == Shape::plane) {
    table.expect_keys({"shape", "centre", "normal"});
    obstacle.direction = read_direction(table.require("normal"));
    return obstacle;
  }
  table.expect_keys(obstacle.shape == Shape::sphere ? Fields{"shape", "centre", "diameter"}
                                                    : Fields{"shape", "centre", "diameter", "axis"});
  obstacle.diameter = table.require("diameter").positive();
  if (obstacle.shape == Shape::cylinder)
    obstacle.direction = table.get("axis") ? read_direction(table.require("axis")) : Vec3{0, 0, 1};
  return obstacle;
}

void read_driving(const Value& table, StageConfig& stage) {
  read_roughness(table, stage);
  if (const auto list = table.get("pair_restitution")) {
    for (const Value& entry : list->list()) stage.pair_restitutions.push_back(read_pair_restitution(entry));
  }
  stage.shear_rate = table.get("shear_rate", &Value::number).value_or(0);
  if (const auto walls = table.get("wall")) {
    walls->expect_keys(surface_words);
    for (std::size_t wall = 0; wall < stage.walls.size(); ++wall) {
      if (const auto value = walls->get(surface_words[wall])) stage.walls[wall] = read_wall(*value);
    }
  }
  if (const auto barostat = table.get("barostat")) {
    barostat->expect_keys({"pressure", "axes", "response_time"});
    table.at_most_one_of({"barostat", "compress"});
    stage.barostat = {
        barostat->require("pressure").positive(), {}, barostat->get("response_time", &Value::positive)};
    if (const auto axes = barostat->get("axes")) stage.barostat->axes = read_axes(*axes);
  }
  if (const auto swap = table.get("swap")) {
    swap->expect_keys({"every", "attempts_per_particle"});
    stage.swap = {swap->get("every", &Value::positive)};
    if (const auto attempts = swap->get("attempts_per_particle"))
      stage.swap->attempts_per_particle = attempts->between(0.5, 1000);
  }
  if (stage.shear_rate != 0 && stage.compress)
    table.require("shear_rate").fail("cannot go with compress; compress in a stage before");
}

}  // namespace carom
