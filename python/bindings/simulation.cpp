// carom::Simulation for Python. python/carom/_core.pyi gives the signatures.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <list>

#include "arrays.hpp"
#include "setup/config/every_stage.hpp"
#include "simulation/output_path.hpp"
#include "snapshots.hpp"
#include "stepping.hpp"

namespace carom::python {
namespace {

using Keys = std::optional<std::string>;

/// A stage's keys on top of the config's [every_stage], as TOML.
std::string merged_keys(Held& held, const std::string& keys) {
  const std::shared_ptr<const Setting> shared = Claim(held)->config().every_stage;
  return "keys = " +
         toml_value(with_shared_keys(parse_toml(keys, [](std::size_t) { return "run"; }), shared.get()));
}

Held start(const Config& config, const std::optional<nb::dict>& fields, RunOptions options, nb::handle tick) {
  std::optional<System> system;
  if (fields) write_fields(system.emplace(), *fields);
  // The caller may change the working folder between stages.
  if (!options.output.empty() || !config.output.file.empty())
    options.output = absolute(output_path(config, options));
  std::optional<Simulation> made;
  const Watch watch(tick);
  watch.run([&] {
    if (options.device.name != "cpu") free_released_snapshots();
    if (system) {
      made.emplace(std::move(*system), config, watch.hook(options));
    } else {
      made.emplace(config, watch.hook(options));
    }
  });
  return {std::move(*made), options.device};
}

/// For calls that may take long or use the device.
void use_watched(Held& held, nb::handle tick, const std::function<void(Simulation&)>& use) {
  const Claim claim(held);
  const Watch watch(tick);
  watch.run([&] {
    if (claim->summary().device != "cpu") free_released_snapshots();
    claim->set_options(watch.hook(claim->options()));
    use(*claim);
  });
}

void bind_watched_calls(nb::class_<Held>& type) {
  type.def("run", [](Held& held, const Keys& keys, nb::handle tick) {
    use_watched(held, tick, [&](Simulation& simulation) {
      RunOptions options = simulation.options();
      options.device = held.device;
      run_stage(held, keys, options);
    });
    return held.last_stage;
  });
  type.def("write", [](Held& held, const nb::dict& fields, nb::handle tick) {
    System system = Claim(held)->system();
    write_fields(system, fields);
    use_watched(held, tick, [&](Simulation& simulation) { simulation.set_system(std::move(system)); });
  });
  type.def("copy", [](Held& held, nb::handle tick) {
    std::optional<Simulation> copy;
    use_watched(held, tick, [&](Simulation& simulation) { copy = simulation.copy(); });
    return Held(std::move(*copy), held.device);
  });
  type.def("reseed", [](Held& held, std::uint64_t number, nb::handle tick) {
    use_watched(held, tick, [&](Simulation& simulation) { simulation.reseed(number); });
  });
  type.def("snapshot", [](Held& held, nb::handle tick) {
    DeviceArrays arrays;
    use_watched(held, tick, [&](Simulation& simulation) { arrays = device_arrays(simulation); });
    return to_dict(arrays);
  });
  type.def("flush", [](Held& held, nb::handle tick) { use_watched(held, tick, &Simulation::flush_result); });
  type.def("close", [](Held& held, nb::handle tick) {
    held.abandon_if_inherited();
    if (!held.is_busy && !held.simulation) return;
    use_watched(held, tick, [&](Simulation&) { std::exchange(held.simulation, nullptr)->flush(); });
  });
}

/// Without the stages before `first`, at no cost for them.
Summary from_stage(const Summary& whole, std::size_t first) {
  const auto stages = std::span(whole.stages).subspan(std::min(first, whole.stages.size()));
  return {whole.particles, whole.dimensions, whole.seed,     whole.engine,
          whole.device,    whole.digest,     whole.finished, {stages.begin(), stages.end()}};
}

double elapsed_time(const Summary& summary) {
  double time = 0;
  for (const StageSummary& stage : summary.stages) time += stage.time;
  return time;
}

}  // namespace

Held::Held(Simulation given, DeviceRequest request)
    : simulation(std::make_unique<Simulation>(std::move(given))), device(std::move(request)) {}

bool Held::is_inherited() const {
  return simulation && owner != getpid() &&
         (is_busy || !simulation->options().output.empty() || simulation->summary().device != "cpu");
}

void Held::abandon_if_inherited() {
  if (is_inherited()) [[maybe_unused]]
    const Simulation* const abandoned = simulation.release();
}

void bind_simulation(nb::module_& module) {
  nb::class_<EndedStage>(module, "Stage")
      .def("summary", [](const EndedStage& stage) { return stage.summary; })
      .def("tables", [](const EndedStage& stage) {
        nb::list tables;
        for (const Table& table : stage.tables) tables.append(table_parts(table));
        return tables;
      });

  nb::class_<Held> type(module, "Simulation");
  type.def("read",
           [](Held& held, const std::string& name) { return read_field(Claim(held)->system(), name); })
      .def("read_all", [](Held& held) { return read_fields(Claim(held)->system()); })
      .def("particles", [](Held& held) { return Claim(held)->summary().particles; })
      .def("dimensions", [](Held& held) { return Claim(held)->summary().dimensions; })
      .def("device", [](Held& held) { return Claim(held)->summary().device; })
      .def("time", [](Held& held) { return elapsed_time(Claim(held)->summary()); })
      .def("stages", [](Held& held) { return Claim(held)->summary().stages.size(); })
      .def("digest", [](Held& held) { return Claim(held)->digest(); })
      .def("summary",
           [](Held& held, std::size_t first) { return to_json(from_stage(Claim(held)->summary(), first)); })
      .def("config", [](Held& held) { return resolved_text(Claim(held)->config()); })
      .def("merged_keys", &merged_keys)
      .def("output",
           [](Held& held) {
             const std::filesystem::path path = Claim(held)->options().output;
             return path.empty() ? std::nullopt : std::optional(path);
           })
      .def("was_brownian",
           [](Held& held) {
             const Claim claim(held);
             const std::size_t begun = claim->summary().stages.size();
             return begun > 0 && claim->config().stages.at(begun - 1).brownian.has_value();
           })
      .def("has_next_stage", [](Held& held) { return Claim(held)->has_next_stage(); });
  bind_watched_calls(type);
  bind_snapshots(module);

  module.def("start", start);
  module.def("run_together", [](const std::vector<Held*>& all, const Keys& keys, nb::handle tick) {
    std::list<Claim> claims;
    for (Held* held : all) {
      if (held == nullptr) throw nb::type_error("None is not a simulation");
      claims.emplace_back(*held);
    }
    const Watch watch(tick, all.size());
    watch.run([&] { run_together(all, keys, watch); });
    nb::list stages;
    for (const Held* held : all) stages.append(held->last_stage);
    return stages;
  });
}

}  // namespace carom::python
