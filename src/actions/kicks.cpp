#include "actions/action.hpp"
#include "actions/renewal_keys.hpp"
#include "carom/simulation.hpp"
#include "dynamics/random.hpp"
#include "engine/demand.hpp"
#include "engine/stage_kind.hpp"
#include "measure/observable.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

void read_temperatures(const Value& table, Thermostat& thermostat) {
  const Value temperature = table.require("temperature");
  const bool is_ramp = temperature.is(Setting::Kind::array);
  if (const auto ramp_time = table.get("ramp_time"); ramp_time && !is_ramp)
    ramp_time->fail("needs a ramp, such as temperature = [2, 0.5]");
  const std::vector<Value> ends = is_ramp ? temperature.list() : std::vector{temperature};
  if (is_ramp && ends.size() != 2)
    temperature.fail("must be one temperature, or the first and last of a ramp");
  thermostat.temperature = ends[0].positive();
  if (is_ramp) thermostat.final_temperature = ends[1].positive();
}

void write_temperatures(Entries& entries, const Thermostat& thermostat) {
  const auto last = thermostat.final_temperature;
  entries.raw("temperature", last ? TomlText{}(std::vector{thermostat.temperature, *last})
                                  : toml_number(thermostat.temperature));
}

class KicksAction final : public Action {
 public:
  void plan(const StageConfig& stage, Physics& physics) const override {
    if (!stage.thermostat) return;
    const auto& [first, rate, last, ramp_time, species] = *stage.thermostat;
    physics.kicks = {rate, first,
                     last ? (*last - first) / ramp_time.value_or(stage.time.value_or(never)) : 0};
  }
  [[nodiscard]] bool is_in(const Physics& physics) const override { return physics.kicks.rate != 0; }

  void check(const Combination& with) const override {
    const auto [rate, temperature, slope] = with.physics.kicks;
    demand(is_amount(rate) && is_amount(temperature) && std::isfinite(slope),
           "a thermostat needs a finite rate and temperature, of 0 or more");
  }

  void declare(const Physics& physics, Declared& kind) const override {
    kind.declare_bath();
    kind.declare_relaxation(1 / (physics.kicks.rate * kind.bathed_share), "thermostat");
    kind.brakes = {true, true, true};
    if (physics.kicks.slope != 0) kind.has_steady_state = false;
  }

  void add_to_bath(const Physics& physics, Bath& bath) const override {
    const auto [rate, temperature, slope] = physics.kicks;
    bath.rate += rate;
    bath.temperature = std::max(bath.temperature, temperature);
    // Once the first kicks have come, the particles' own speed follows a ramp.
    bath.hottest = std::max(bath.hottest, temperature + (slope > 0 ? slope / rate : 0));
  }

  void begin(const System& mobile, State& state) const override {
    for (std::uint32_t id = 0; id < mobile.size(); ++id) {
      if (!drive_of(state, id).is_kicked) continue;
      Timers& timers = state.timers[id];
      Random random(state.seed, state.stream, id, timers.draws++);
      timers.next_kick = state.progress.clock + random.exponential() / state.physics.kicks.rate;
    }
  }

  void report(const StageRecord& record, StageResult& result) const override {
    const std::vector<double> measured = record.series("temperature");
    if (!record.stage.thermostat.value_or(Thermostat{}).final_temperature || measured.empty()) return;
    const std::vector<double> pair_energy = record.series("pair_energy");
    std::vector<double> temperature = record.series("time");
    std::vector<double> energy(measured.size());
    for (std::size_t block = 0; block < measured.size(); ++block) {
      temperature[block] = record.physics.kicks.temperature + record.physics.kicks.slope * temperature[block];
      energy[block] =
          record.start.box.dimensions * measured[block] / 2 + (pair_energy.empty() ? 0 : pair_energy[block]);
    }
    Table& table = result.tables.emplace_back(measure::empty_table(
        "ramp", "Energy of a particle along the thermostat's ramp", std::ssize(measured)));
    table.columns = {{"temperature", {}, temperature},
                     {"energy", {}, energy},
                     {"kinetic_temperature", {}, measured},
                     {"pressure", {}, record.series("pressure")}};
    if (!pair_energy.empty()) table.columns.push_back({"pair_energy", {}, pair_energy});
  }
};

constexpr KicksAction the_kicks;

}  // namespace

const Action& kicks_action = the_kicks;

const KeyTable<Thermostat> thermostat_keys{
    group<2>({"temperature"}, read_temperatures, write_temperatures),
    required(key("kick_rate", &Thermostat::kick_rate, &Value::positive)),
    key("ramp_time", &Thermostat::ramp_time, &Value::positive),
    key("species", &Thermostat::species, read_species_names)};

Thermostat read_thermostat(const Value& table, const StageConfig& stage) {
  Thermostat thermostat = thermostat_keys.read(table);
  if (!thermostat.final_temperature) return thermostat;
  const Value temperature = table.require("temperature");
  if (!stage.time) temperature.fail("is a ramp, so the stage needs a time");
  if (stage.compress) temperature.fail("cannot be a ramp in a compression, which holds the temperature");
  if (!thermostat.ramp_time) thermostat.ramp_time = stage.time;
  if (thermostat.ramp_time < stage.time)
    table.require("ramp_time")
        .fail("is shorter than the stage's time; hold the last temperature in a further stage");
  return thermostat;
}

}  // namespace carom
