#include "actions/stop.hpp"

#include "actions/action.hpp"
#include "measure/scales.hpp"
#include "measure/structure/crystal.hpp"
#include "setup/build_system.hpp"
#include "setup/config/measure_keys.hpp"
#include "setup/config/tables.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "setup/refuse.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

// The criterion's keys are those of a measurement, which `read_stop` and `stop_text` add.
const KeyTable<StopConfig> stop_keys{
    group<1>({}, no_step, no_step),
    key("largest_cluster", &StopConfig::largest_cluster, integer(1, max_particles)),
    key("solid_fraction", &StopConfig::solid_fraction, &Value::fraction),
    written_if([](const StopConfig& stop) { return stop.at_rest; },
               key("at_rest", &StopConfig::at_rest, &Value::boolean))};

bool has_other_end(const StageConfig& stage) {
  return stage.time || stage.collisions || stage.collisions_per_particle || stage.compress;
}

std::string why_restless(const StageConfig& stage, const SystemOutline& outline) {
  System empty;
  empty.box = outline.box;
  empty.obstacles = outline.obstacles;
  const Physics physics = stage_physics(stage);
  const StageKind kind = kind_of(stage, physics, empty, {});
  if (!kind.is_pressed && !outline.is_obstructed())
    return "gravity presses the grains on no surface; system.boundary sets walls";
  if (!kind.dissipates) return "the collisions are elastic; give the stage a restitution below 1";
  if (kind.is_stirred || kind.is_forced || kind.changes_density || bath_of(physics).hottest > 0)
    return "the stage keeps giving the grains energy";
  return {};
}

/// Why no test of a stop could ever succeed; empty if one may.
std::string why_unreachable(const StageConfig& stage, const SystemOutline& outline) {
  const StopConfig& stop = *stage.stop;
  if (stop.at_rest) return why_restless(stage, outline);
  if (stop.criterion.threshold >= 1)
    return "no particle is solid under a threshold of 1 or more, since the product that it tests is at most "
           "1";
  const auto mobile = static_cast<std::int64_t>(outline.mobile_particles());
  if (stop.solid_fraction) return {};
  const CrystalOptions& rule = stop.criterion;
  for (const SystemOutline::Species& species : outline.species) {
    const bool is_counted = rule.species
                                ? rule.species == species.name
                                : &species == outline.species.data() && measure::keeps_to_first_species(rule);
    if (is_counted && stop.largest_cluster > static_cast<std::int64_t>(species.count))
      return fmt::format("its clusters count only the {} particles of species {}", species.count,
                         in_quotes(species.name));
  }
  if (stop.largest_cluster <= mobile) return {};
  return fmt::format("it waits for a cluster of {} particles, and there are {} that move",
                     stop.largest_cluster.value_or(0), mobile);
}

/// Whether the particles are a fluid in equilibrium, too thin to freeze even at a wall.
bool is_stable_fluid(const System& system, const StageKind& kind) {
  if (!system.interactions.plain() || kind.dissipates || kind.is_pressed || kind.changes_density)
    return false;
  const double freezing = system.box.dimensions == 3 ? 0.49 : 0.69;
  return packing_fraction(system) <
         freezing * (kind.has_surfaces ? 0.5 : 0.92) * OpenSpace(system.box, system.obstacles).share();
}

}  // namespace

StopConfig read_stop(const Value& table) {
  if (!table.is(Setting::Kind::table))
    table.fail_type("a table, such as { largest_cluster = 200, every = 1 }");
  StopConfig stop = stop_keys.read_among_others(table, {{}, {}, read_criterion(table, stop_keys.names())});
  if (!stop.largest_cluster && !stop.solid_fraction && !stop.at_rest)
    table.fail("needs largest_cluster, solid_fraction or at_rest = true");
  for (const std::string_view key : stop.at_rest ? table.keys() : Fields{}) {
    if (key != "at_rest" && std::ranges::count(schedule_keys, key) == 0)
      table.require(key).fail("is for a crystal, and cannot go with at_rest");
  }
  return stop;
}

std::string stop_text(const StopConfig& stop) {
  const std::optional<Schedule>& tests = stop.criterion.schedule;
  const Entries first = !stop.at_rest ? Entries(criterion_entries(stop.criterion))
                        : tests       ? schedule_entries(*tests)
                                      : Entries();
  return stop_keys.entries(stop, first).in_line();
}

void check_stop_keys(const Config& config, const std::string& key, const StageConfig& stage,
                     const SystemOutline& outline, const SetupHooks& hooks) {
  if (!stage.stop) return;
  const std::string where = config.where(key + ".stop");
  if (stage.stop->at_rest && stage.gravity == Vec3{}) refuse(where, "{}.stop.at_rest needs gravity", key);
  if (stage.stop->at_rest && stage.brownian)
    refuse(where, "{}.stop.at_rest cannot go with brownian, whose particles never rest; langevin can", key);
  if (stage.stop->at_rest && !stage.forces.empty())
    refuse(where, "{}.stop.at_rest cannot go with force, whose impulses keep the grains moving", key);
  if (const std::string cause = why_unreachable(stage, outline); !cause.empty()) {
    if (!has_other_end(stage)) refuse(where, "{}.stop cannot be met: {}", key, cause);
    if (hooks.warn) hooks.warn(fmt::format("{}: {}.stop cannot be met: {}", where, key, cause));
  }
  const std::optional<Schedule>& tests = stage.stop->criterion.schedule;
  if (!has_other_end(stage) && tests && tests->every == 0 && tests->first == 0 && tests->repeat == 0)
    refuse(where,
           "{}.stop is tested only at the times of `at`, and nothing would end the stage after them; give it "
           "a time",
           key);
}

struct StopTest::Search {
  Search(const System& start, Device& device, const CrystalOptions& criterion)
      : subject(mobile_part(start), device), finder(subject, criterion) {}

  measure::Subject subject;
  measure::CrystalFinder finder;
};

StopTest::StopTest(const StageConfig& stage, const StageKind& kind, const System& start, double contact_time,
                   Device& device, StopLedger& ledger, SolidRecord& record)
    : stage_(stage), kind_(kind), start_(start), ledger_(ledger), record_(record) {
  if (!stage.stop) return;
  if (stage.stop->at_rest) {
    rest_.emplace(start, stage.gravity, stage.langevin ? stage.langevin->damping_rate : 0, contact_time);
  } else {
    search_ = std::make_unique<Search>(start, device, stage.stop->criterion);
  }
}

StopTest::~StopTest() = default;

double StopTest::next_time() const {
  if (!stage_.stop) return never;
  const Schedule usual{rest_ ? rest_->interval() : 1, 0, 0, {}};
  return schedule_time(stage_.stop->criterion.schedule.value_or(usual), ledger_.tests + 1);
}

std::optional<std::string> StopTest::last_warning() const {
  if (!rest_ || ledger_.is_met != 0) return std::nullopt;
  return "stop.at_rest: another end came first, so the grains still move and there is no bed to measure; "
         "give the stage more time";
}

std::optional<std::string> StopTest::first_warning() const {
  if (!rest_ || stage_.contact_time || !rest_->starts_hot()) return std::nullopt;
  const Scales scales(start_, {});
  return fmt::format(
      "stage {} will be slow to come to rest: its grains start at kT = {:.3g}, and m g d is only {:.3g}; set "
      "system.temperature near that",
      stage_.name, scales.temperature, scales.mass * norm(stage_.gravity) * scales.diameter);
}

std::string StopTest::test(Engine& engine) {
  ++ledger_.tests;
  std::string cause = rest_ ? test_rest(engine) : test_crystal(engine);
  if (has_other_end(stage_)) return {};
  if (next_time() == never)
    return "its `stop` was not met at the last time of its schedule; give the stage a time";
  return cause;
}

std::string StopTest::test_rest(Engine& engine) {
  const RestTest::Verdict verdict = rest_->test(engine.snapshot(), engine.progress().time, ledger_.rest);
  ledger_.is_met = verdict == RestTest::Verdict::at_rest ? 1 : 0;
  if (verdict != RestTest::Verdict::never_at_rest) return {};
  return "its `stop` cannot be met: the grains have stopped slowing down, and still move along gravity; give "
         "the stage a time";
}

std::string StopTest::test_crystal(Engine& engine) {
  const StopConfig& stop = *stage_.stop;
  const measure::CrystalFinder::Census census = search_->finder.examine(engine.snapshot());
  const bool is_met = (stop.largest_cluster && census.largest_cluster >= *stop.largest_cluster) ||
                      census.solid_fraction >= stop.solid_fraction.value_or(never);
  ledger_.is_met = is_met ? 1 : 0;
  if (has_other_end(stage_)) return {};

  const auto particles = static_cast<double>(mobile_count(start_));
  if (const std::int64_t solid = std::llround(census.solid_fraction * particles); solid > record_.most)
    record_ = {solid, ledger_.tests};
  return why_out_of_reach(static_cast<double>(engine.progress().counts.collisions) / particles);
}

std::string StopTest::why_out_of_reach(double collisions_each) const {
  const StopConfig& stop = *stage_.stop;
  const std::int64_t tests = ledger_.tests;
  const double wanted =
      std::min(stop.largest_cluster ? static_cast<double>(*stop.largest_cluster) : never,
               stop.solid_fraction.value_or(never) * static_cast<double>(mobile_count(start_)));
  const auto most = static_cast<double>(record_.most);
  const bool is_far_off = (tests >= 256 && 4 * most + 8 < wanted) || (tests >= 10'000 && most == 0);
  const bool stays_fluid =
      is_far_off && collisions_each > 250 && tests % 256 == 0 && is_stable_fluid(start_, kind_);
  const bool stays_at_rest = kind_.comes_to_rest() && tests - record_.tests >= 16 &&
                             collisions_each > 1000 * static_cast<double>(tests);
  if (!stays_fluid && !stays_at_rest) return {};
  return fmt::format(
      "its `stop` cannot be met: {}, and {} tests have found at most {} solid particles; give the stage a "
      "time",
      stays_fluid ? "the fluid is too thin to freeze" : "the grains have come to rest", tests, record_.most);
}

}  // namespace carom
