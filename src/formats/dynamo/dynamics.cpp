// What DynamO keeps in a config, and Carom in a stage.

#include "formats/dynamo/parts.hpp"

namespace carom::dynamo {
namespace {

bool is_inelastic(const StageConfig& stage) {
  return stage.restitution < 1 || !stage.pair_restitutions.empty();
}
bool has_thermostat(const StageConfig& stage) { return stage.thermostat.has_value(); }
bool sets_wall_roughness(const StageConfig& stage) {
  return std::ranges::any_of(stage.walls,
                             [](const WallConfig& wall) { return wall.tangential_restitution.has_value(); });
}

void read_restitution(const ConfigFile& file, const Kinds& kinds, Frame& frame) {
  const Rule* first = nullptr;
  std::vector<std::string> others;
  for (std::size_t a = 0; a < kinds.all().size(); ++a) {
    for (std::size_t b = kinds.all()[a].count > 1 ? a : a + 1; b < kinds.all().size(); ++b) {
      const Rule* rule = kinds.between(a, b);
      if (rule == nullptr || rule->core == 0) continue;
      if (first == nullptr) first = rule;
      if (rule->tangential_restitution != first->tangential_restitution)
        file.lacks(rule->node, "a TangentialElasticity that differs from that of " + title(first->node));
      if (rule->elasticity != first->elasticity)
        others.push_back(fmt::format("[{}, {}, {}]", in_quotes(frame.species_names[a]),
                                     in_quotes(frame.species_names[b]), rule->elasticity));
    }
  }
  if (first == nullptr) return;
  if (first->elasticity != 1)
    frame.stage_settings.push_back(
        {"inelastic collisions", fmt::format("restitution = {}", first->elasticity), is_inelastic});
  if (!others.empty())
    frame.stage_settings.push_back({"pairs of another elasticity",
                                    fmt::format("pair_restitution = [{}]", joined(others, ", ")),
                                    is_inelastic});
  if (first->tangential_restitution == -1) return;
  frame.stage_settings.push_back(
      {"rough particles", fmt::format("tangential_restitution = {}", first->tangential_restitution + 0.0),
       [](const StageConfig& stage) { return stage.tangential_restitution || stage.friction; }});
  // DynamO's walls are smooth, where Carom's are as rough as the particles.
  for (int side = 0; side < wall_count; ++side) {
    if (!frame.box.walled[side / 2] || frame.open[side]) continue;
    frame.stage_settings.push_back({"a smooth wall",
                                    fmt::format("wall.{}_{}.tangential_restitution = -1", "xyz"[side / 2],
                                                side % 2 == 0 ? "low" : "high"),
                                    sets_wall_roughness});
  }
}

/// Whether gravity, kicks or a thermal wall would take disks out of their plane.
bool moves_along_z(const ConfigFile& file, const Frame& frame) {
  const auto kicks_z = [&](Node node) {
    return file.type(node) == "Andersen" && file.real_or(node, "Dimensions", 3) == 3;
  };
  const auto systems = file.section("SystemEvents").children("System");
  return std::any_of(systems.begin(), systems.end(), kicks_z) ||
         file.real_or(file.section("Dynamics").child("g"), "z", 0) != 0 ||
         std::ranges::count(frame.stage_settings, thermal_wall, &StageSetting::what) > 0;
}

void read_gravity(const ConfigFile& file, Node node, Frame& frame) {
  const Vec3 g = file.vector(file.child(node, "g"));
  if (const double time = file.real_or(node, "tc", 0); time > 0)
    frame.stage_settings.push_back({"the TC rule", fmt::format("contact_time = {}", time),
                                    [](const StageConfig& stage) { return stage.contact_time.has_value(); }});
  if (file.real_or(node, "ElasticV", 0) != 0)
    frame.account.warn("ElasticV is not used: a stage's contact_time prevents collapse");
  if (g == Vec3{}) return;
  std::size_t id = 0;
  for (const Node particle : file.particles()) {
    const bool is_fixed = frame.materials[frame.species[id++]].fixed;
    if (!particle.attribute("Static").empty() && !is_fixed)
      file.lacks(particle, "a particle that gravity spares (Static)");
  }
  frame.stage_settings.push_back({"gravity",
                                  frame.box.dimensions == 2
                                      ? fmt::format("gravity = [{}, {}]", g.x, g.y)
                                      : fmt::format("gravity = [{}, {}, {}]", g.x, g.y, g.z),
                                  [](const StageConfig& stage) { return stage.gravity != Vec3{}; }});
}

void read_thermostat(const ConfigFile& file, Node node, Frame& frame) {
  const std::string_view type = file.type(node);
  if (type == "Andersen") {
    if (ids_in(file, node).size() != frame.size()) file.lacks(node, "a thermostat for only some particles");
    if (const double axes = file.real_or(node, "Dimensions", 3); axes < frame.box.dimensions) {
      frame.account.warn(
          "the Dimensions of {} are lost: it kicks along {} axes, and Carom's thermostat along all",
          title(node), axes);
    }
    frame.stage_settings.push_back(
        {"a thermostat",
         fmt::format("thermostat = {{ temperature = {:.15g}, kick_rate = {:.6g} }}",
                     file.positive(node, "Temperature"), 1 / file.positive(node, "MFT")),
         has_thermostat});
  } else if (type == "Rescale") {
    frame.stage_settings.push_back(
        {"a thermostat that rescales, where Carom's kicks",
         fmt::format("thermostat = {{ temperature = {:.15g}, kick_rate = 1 }}", file.real_or(node, "kT", 1)),
         has_thermostat});
  } else {
    file.lacks(node, "the type " + in_quotes(type));
  }
}

}  // namespace

void read_dynamics(const ConfigFile& file, const Kinds& kinds, Frame& frame) {
  for (const Node part : file.simulation().children()) {
    if (!is_among(
            part.name(),
            "Scheduler SimulationSize Genus BC Topology Interactions Locals Globals SystemEvents Dynamics"))
      frame.account.warnings.push_back(title(part) + " is not used");
  }
  if (frame.dropped_depth && moves_along_z(file, frame)) restore_depth(frame);
  read_restitution(file, kinds, frame);
  const Node dynamics = file.child(file.simulation(), "Dynamics");
  const std::string_view type = file.type(dynamics);
  if (type == "NewtonianGravity") {
    read_gravity(file, dynamics, frame);
  } else if (type == "Compression") {
    frame.stage_settings.push_back({"compression", "compress = { packing_fraction = ... }",
                                    [](const StageConfig& stage) { return stage.compress.has_value(); }});
  } else if (type != "Newtonian") {
    file.lacks(dynamics, "the type " + in_quotes(type));
  }
  for (const Node node : file.section("SystemEvents").children("System")) read_thermostat(file, node, frame);
  for (const Node node : file.section("Globals").children("Global")) {
    // These only serve DynamO's search for events.
    const std::string_view own = file.type(node);
    if (own != "Cells" && !own.ends_with("Sentinel")) file.lacks(node, "the type " + in_quotes(own));
  }
}

}  // namespace carom::dynamo
