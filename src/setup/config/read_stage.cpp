#include <limits>

#include "carom/system.hpp"
#include "setup/config/measure_keys.hpp"
#include "setup/config/sections.hpp"

namespace carom {
namespace {

StopConfig read_stop(const Value& table) {
  if (!table.is(Setting::Kind::table))
    table.fail_type("a table, such as { largest_cluster = 200, every = 1 }");
  const CrystalOptions criterion = read_criterion(table, {"largest_cluster", "solid_fraction"});
  StopConfig stop{{}, table.get("solid_fraction", &Value::fraction), criterion};
  if (const auto size = table.get("largest_cluster")) stop.largest_cluster = size->integer(1, max_particles);
  if (!stop.largest_cluster && !stop.solid_fraction) table.fail("needs largest_cluster or solid_fraction");
  return stop;
}

Compression read_compression(const Value& table) {
  table.expect_keys({"packing_fraction", "until_Z", "rate", "by", "axes"});
  Compression compress;
  compress.packing_fraction = table.get("packing_fraction", &Value::fraction);
  compress.until_z = table.get("until_Z", &Value::number);
  if (compress.until_z && *compress.until_z <= 1) table.require("until_Z").fail_type("above 1");
  if (!compress.packing_fraction && !compress.until_z)
    table.fail("needs a target: packing_fraction or until_Z");
  compress.rate = table.get("rate", &Value::positive).value_or(compress.rate);
  if (const auto by = table.get("by"))
    compress.by = static_cast<Compression::By>(by->choice(compress_by_words));
  if (const auto axes = table.get("axes")) {
    if (compress.by == Compression::By::diameters) axes->fail("cannot go with by = \"diameters\"");
    compress.axes = read_axes(*axes);
  }
  return compress;
}

Thermostat read_thermostat(const Value& table, const StageConfig& stage) {
  table.expect_keys({"temperature", "kick_rate", "ramp_time"});
  const Value temperature = table.require("temperature");
  const auto ramp_time = table.get("ramp_time");
  if (!temperature.is(Setting::Kind::array)) {
    if (ramp_time) ramp_time->fail("needs a ramp, such as temperature = [2, 0.5]");
    return {temperature.positive(), table.require("kick_rate").positive()};
  }
  const std::vector<Value> ends = temperature.list();
  if (ends.size() != 2) temperature.fail("must be one temperature, or the first and last of a ramp");
  if (!stage.time) temperature.fail("is a ramp, so the stage needs a time");
  if (stage.compress) temperature.fail("cannot be a ramp in a compression, which holds the temperature");
  const double duration = ramp_time ? ramp_time->positive() : *stage.time;
  if (ramp_time && duration < *stage.time) {
    ramp_time->fail("is shorter than the stage's time; hold the last temperature in a further stage");
  }
  return {ends[0].positive(), table.require("kick_rate").positive(), ends[1].positive(), duration};
}

}  // namespace

StageConfig read_stage(const Value& table) {
  table.expect_keys({"name",         "time",
                     "collisions",   "collisions_per_particle",
                     "compress",     "restitution",
                     "contact_time", "gravity",
                     "thermostat",   "wall_temperature",
                     "frames",       "collision_log",
                     "measure",      "tangential_restitution",
                     "friction",     "pair_restitution",
                     "shear_rate",   "wall",
                     "barostat",     "swap",
                     "stop"});
  StageConfig stage;
  stage.time = table.get("time", &Value::positive);
  if (const auto value = table.get("collisions"))
    stage.collisions = value->integer(1, std::numeric_limits<std::int64_t>::max());
  stage.collisions_per_particle = table.get("collisions_per_particle", &Value::positive);
  if (const auto value = table.get("compress")) stage.compress = read_compression(*value);
  if (const auto value = table.get("stop")) stage.stop = read_stop(*value);
  if (!stage.time && !stage.collisions && !stage.collisions_per_particle && !stage.compress && !stage.stop) {
    table.fail("needs an end: time, collisions, collisions_per_particle, compress or stop");
  }

  if (const auto value = table.get("restitution")) stage.restitution = value->between(0, 1);
  stage.contact_time = table.get("contact_time", &Value::at_least_zero);
  if (const auto list = table.get("gravity")) stage.gravity = read_vector(*list);
  read_driving(table, stage);
  if (const auto value = table.get("thermostat")) stage.thermostat = read_thermostat(*value, stage);
  if (const auto walls = table.get("wall_temperature")) {
    walls->expect_keys(wall_words);
    for (int wall = 0; wall < wall_count; ++wall) {
      stage.wall_temperature[wall] = walls->get(wall_words[wall], &Value::positive).value_or(0);
    }
  }

  if (const auto value = table.get("frames")) {
    value->expect_keys(schedule_keys);
    stage.frames = read_schedule(*value);
    if (!stage.frames) value->fail("needs a schedule: every, first with factor, or at");
  }
  if (const auto value = table.get("collision_log")) stage.collision_log = value->boolean();
  if (const auto value = table.get("measure")) stage.measure = read_measure(*value);
  return stage;
}

}  // namespace carom
