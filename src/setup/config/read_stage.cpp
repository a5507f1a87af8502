// The keys of [[stage]].

#include <limits>

#include "actions/free_energy.hpp"
#include "actions/renewal_keys.hpp"
#include "actions/stop.hpp"
#include "actions/tether.hpp"
#include "dynamics/physics.hpp"
#include "setup/config/measure_keys.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

double above_one(const Value& value) {
  if (value.number() <= 1) value.fail_type("above 1");
  return value.number();
}

void check_compression(const Value& table, const Compression& compress) {
  if (!compress.packing_fraction && !compress.until_z)
    table.fail("needs a target: packing_fraction or until_Z");
  if (const auto axes = table.get("axes"); axes && compress.by == Compression::By::diameters)
    axes->fail("cannot go with by = \"diameters\"");
}

const KeyTable<Compression> compression_keys{
    key("packing_fraction", &Compression::packing_fraction, &Value::fraction),
    key("until_Z", &Compression::until_z, above_one),
    key("rate", &Compression::rate, &Value::positive),
    key("by", &Compression::by, one_of<Compression::By>(compress_by_words)),
    check(check_compression),
    key("axes", &Compression::axes, KeyRule(read_axes, axes_text))};

template <class Surface>
void check_roughness(const Value& table, const Surface& surface) {
  if (surface.friction > 0 && surface.tangential_restitution == -1)
    table.require("friction").fail("has no effect with tangential_restitution = -1, which is smooth");
}

/// A number, or a table with the speed at which it holds.
template <class Surface>
auto restitution_key() {
  const auto read = [](const Value& table, Surface& surface) {
    const auto given = table.get("restitution");
    if (!given) return;
    if (!given->is(Setting::Kind::table)) {
      surface.restitution = given->between(0, 1);
      return;
    }
    given->expect_keys({"value", "at_speed"});
    surface.restitution = given->require("value").between(0, 1);
    if (surface.restitution == 0) given->require("value").fail_type("above 0, to depend on the speed");
    surface.restitution_speed = given->require("at_speed").positive();
  };
  return group<2>({"restitution"}, read, [](Entries& entries, const Surface& surface) {
    if (surface.restitution_speed) {
      entries.raw(
          "restitution",
          Entries().add("value", surface.restitution).add("at_speed", surface.restitution_speed).in_line());
    } else {
      entries.add("restitution", surface.restitution);
    }
  });
}

void read_vibration(const Value& table, WallConfig& wall) {
  const auto vibration = table.get("vibration");
  if (!vibration) return;
  vibration->expect_keys({"amplitude", "frequency"});
  const double amplitude = vibration->require("amplitude").at_least_zero();
  const double frequency = vibration->require("frequency").at_least_zero();
  if (amplitude > 0 && frequency > 0)
    std::tie(wall.amplitude, wall.frequency) = std::pair{amplitude, frequency};
}

void write_vibration(Entries& entries, const WallConfig& wall) {
  if (wall.amplitude > 0)
    entries.raw("vibration",
                Entries().add("amplitude", wall.amplitude).add("frequency", wall.frequency).in_line());
}

const KeyTable<WallConfig> wall_keys{
    restitution_key<WallConfig>(),
    key("tangential_restitution", &WallConfig::tangential_restitution, between(-1, 1)),
    key("friction", &WallConfig::friction, &Value::at_least_zero),
    check(check_roughness<WallConfig>),
    key("velocity", &WallConfig::velocity, read_vector),
    group<2>({"vibration"}, read_vibration, write_vibration)};

/// A table with a key for each surface. The resolved text gives each that is set a line of its own.
template <class Items, class Rule>
auto by_surface(const char* name, Items StageConfig::*member, const Fields& surfaces, const Rule& rule) {
  const auto read = [=](const Value& table, StageConfig& stage) {
    const auto given = table.get(name);
    if (given) given->expect_keys(surfaces);
    for (std::size_t k = 0; given && k < surfaces.size(); ++k) {
      if (const auto value = given->get(surfaces[k])) (stage.*member)[k] = std::invoke(rule.read, *value);
    }
  };
  return group<1>({name}, read, [=](Entries& entries, const StageConfig& stage) {
    for (std::size_t k = 0; k < surfaces.size(); ++k) {
      if ((stage.*member)[k] != Items{}[k])
        entries.add(fmt::format("{}.{}", name, surfaces[k]), (stage.*member)[k], rule.text);
    }
  });
}

void check_end(const Value& table, const StageConfig& stage) {
  if (!stage.time && !stage.collisions && !stage.collisions_per_particle && !stage.compress &&
      !table.get("stop") && !table.get("free_energy"))
    table.fail("needs an end: time, collisions, collisions_per_particle, compress, stop or free_energy");
}

std::vector<PairRestitutionConfig> read_pair_restitutions(const Value& list) {
  std::vector<PairRestitutionConfig> pairs;
  for (const Value& entry : list.list()) {
    if (!entry.is(Setting::Kind::array) || entry.list().size() != 3)
      entry.fail_type(R"(two species and their restitution, as in pair_restitution = [["A", "B", 0.8]])");
    const std::vector<Value> parts = entry.list();
    pairs.push_back(
        {std::string(trim(parts[0].text())), std::string(trim(parts[1].text())), parts[2].between(0, 1)});
  }
  return pairs;
}

double read_shear_rate(const Value& value, const StageConfig& stage) {
  if (value.number() != 0 && stage.compress)
    value.fail("cannot go with compress; compress in a stage before");
  return value.number();
}

bool has_shear_rate(const StageConfig& stage) { return stage.shear_rate != 0; }

std::optional<Schedule> read_frames(const Value& table) {
  table.expect_keys(schedule_keys);
  std::optional<Schedule> schedule = read_schedule(table);
  if (!schedule) table.fail("needs a schedule: every, first with factor, or at");
  return schedule;
}

std::string schedule_text(const Schedule& schedule) { return schedule_entries(schedule).in_line(); }

}  // namespace

std::array<bool, 3> read_axes(const Value& list) {
  std::array<bool, 3> axes{};
  for (const Value& axis : list.is(Setting::Kind::text) ? std::vector{list} : list.list())
    axes[axis.choice(axis_words)] = true;
  if (axes == std::array<bool, 3>{}) list.fail("lists no axes");
  return axes;
}

std::string axes_text(std::array<bool, 3> axes) {
  Fields words;
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis]) words.push_back(axis_words[axis]);
  }
  return words.empty() ? "" : TomlText{}(words);
}

const KeyTable<StageConfig> stage_table{
    offered_as({"name", "time", "collisions", "collisions_per_particle", "compress", "restitution",
                "contact_time", "gravity", "thermostat", "wall_temperature", "frames", "collision_log",
                "measure"}),
    key("name", &StageConfig::name, read_name),
    key("time", &StageConfig::time, &Value::positive),
    key("collisions", &StageConfig::collisions, integer(1, std::numeric_limits<std::int64_t>::max())),
    key("collisions_per_particle", &StageConfig::collisions_per_particle, &Value::positive),
    key("compress", &StageConfig::compress, nested(compression_keys)),
    check(check_end),
    restitution_key<StageConfig>(),
    key("delta", &StageConfig::delta, &Value::at_least_zero),
    key("contact_time", &StageConfig::contact_time, &Value::at_least_zero),
    key("gravity", &StageConfig::gravity, read_vector),
    key("tangential_restitution", &StageConfig::tangential_restitution, between(-1, 1)),
    key("friction", &StageConfig::friction, &Value::at_least_zero),
    check(check_roughness<StageConfig>),
    key("pair_restitution", &StageConfig::pair_restitutions, read_pair_restitutions),
    written_if(has_shear_rate, key("shear_rate", &StageConfig::shear_rate, read_shear_rate)),
    by_surface("wall", &StageConfig::walls, surface_words, nested(wall_keys)),
    key("barostat", &StageConfig::barostat, nested(barostat_keys)),
    at_most_one({"barostat", "compress"}),
    key("swap", &StageConfig::swap, nested(swap_keys)),
    key("stop", &StageConfig::stop, KeyRule(read_stop, stop_text)),
    key("tether", &StageConfig::tether, nested(tether_keys)),
    key("free_energy", &StageConfig::free_energy, nested(free_energy_keys)),
    key("thermostat", &StageConfig::thermostat, KeyRule(read_thermostat, nested(thermostat_keys).text)),
    key("brownian", &StageConfig::brownian, nested(brownian_keys)),
    key("langevin", &StageConfig::langevin, nested(langevin_keys)),
    key("white_noise", &StageConfig::white_noise, nested(white_noise_keys)),
    key("active", &StageConfig::active, nested(active_keys)),
    key("force", &StageConfig::forces, KeyRule(read_forces, forces_text)),
    check(check_baths),
    by_surface("wall_temperature", &StageConfig::wall_temperature, wall_words,
               KeyRule(&Value::positive, toml_number)),
    key("frames", &StageConfig::frames, KeyRule(read_frames, schedule_text)),
    key("collision_log", &StageConfig::collision_log, &Value::boolean),
    group<1>({"measure"}, reader("measure", &StageConfig::measure, read_measure), write_measure)};

}  // namespace carom
