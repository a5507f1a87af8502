#include "actions/stop.hpp"

#include "measure/structure/crystal.hpp"
#include "setup/build_system.hpp"
#include "setup/config/measure_keys.hpp"
#include "setup/config/tables.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "setup/refuse.hpp"

namespace carom {
namespace {

// The criterion's keys are those of a measurement, which `read_stop` and `stop_text` add.
const KeyTable<StopConfig> stop_keys{
    group<1>({}, no_step, no_step),
    key("largest_cluster", &StopConfig::largest_cluster, integer(1, max_particles)),
    key("solid_fraction", &StopConfig::solid_fraction, &Value::fraction)};

bool has_other_end(const StageConfig& stage) {
  return stage.time || stage.collisions || stage.collisions_per_particle || stage.compress;
}

/// Why no test of a stop could ever succeed; empty if one may.
std::string why_unreachable(const StopConfig& stop, const SystemOutline& outline) {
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
  if (!stop.largest_cluster && !stop.solid_fraction) table.fail("needs largest_cluster or solid_fraction");
  return stop;
}

std::string stop_text(const StopConfig& stop) {
  return stop_keys.entries(stop, Entries(criterion_entries(stop.criterion))).in_line();
}

void check_stop_keys(const Config& config, const std::string& key, const StageConfig& stage,
                     const SystemOutline& outline, const SetupHooks& hooks) {
  if (!stage.stop) return;
  const std::string where = config.where(key + ".stop");
  if (const std::string cause = why_unreachable(*stage.stop, outline); !cause.empty()) {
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

StopTest::StopTest(const StageConfig& stage, const StageKind& kind, const System& start, Device& device,
                   StopLedger& ledger, SolidRecord& record)
    : stage_(stage),
      kind_(kind),
      start_(start),
      ledger_(ledger),
      record_(record),
      search_(stage.stop ? std::make_unique<Search>(start, device, stage.stop->criterion) : nullptr) {}

StopTest::~StopTest() = default;

double StopTest::next_time() const {
  if (!stage_.stop) return never;
  return schedule_time(stage_.stop->criterion.schedule.value_or(Schedule{1, 0, 0, {}}), ledger_.tests + 1);
}

std::string StopTest::test(Engine& engine) {
  const StopConfig& stop = *stage_.stop;
  const measure::CrystalFinder::Census census = search_->finder.examine(engine.snapshot());
  ++ledger_.tests;
  const bool is_met = (stop.largest_cluster && census.largest_cluster >= *stop.largest_cluster) ||
                      census.solid_fraction >= stop.solid_fraction.value_or(never);
  ledger_.is_met = is_met ? 1 : 0;
  if (has_other_end(stage_)) return {};
  if (next_time() == never)
    return "its `stop` was not met at the last time of its schedule; give the stage a time";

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
