#include "cli/run_flags.hpp"

#include "carom/errors.hpp"
#include "cli/console.hpp"

namespace carom::cli {

std::vector<Option> RunFlags::options(bool config_required) {
  return {
      {"CONFIG", "The config, a TOML file", &config, "", config_required},
      {"--set", "Override a key of the config, as in stage.0.time=5", &overrides, "KEY=VALUE"},
      {"--json", "Print the results as JSON", &json},
      {"--engine", "rounds (the default) or argmin; both give the same trajectory", &engine, "NAME"},
      {"--device", "auto (the default), cpu, cuda or cuda:N", &device, "NAME"},
      {"--threads", "CPU threads; by default as many as help", &threads, "N"},
      {"--steps-per-launch", "Events in each launch of argmin", &steps_per_launch, "K"},
  };
}

std::vector<Option> RunFlags::options_with_output(const std::string& output_help) {
  std::vector<Option> all = options();
  all.push_back({"-o,--output", output_help, &output, "PATH"});
  all.push_back({"--force", "Replace an existing output", &force});
  all.push_back({"--continue", "Start, resume or extend the output, or just report it", &resume});
  return all;
}

Config RunFlags::load_config() const {
  Config loaded = carom::load_config(config, overrides);
  for (const std::string& warning : loaded.warnings) log(LogLevel::warning, warning);
  return loaded;
}

RunOptions RunFlags::run_options() const {
  if (force && resume) throw InputError("--force and --continue exclude each other");
  if (!engine.empty() && engine != "rounds" && engine != "argmin") {
    throw InputError("--engine " + engine + ": the engines are rounds and argmin");
  }
  RunOptions chosen;
  chosen.output = output;
  chosen.if_exists = force ? IfExists::overwrite : resume ? IfExists::resume : IfExists::refuse;
  chosen.engine.kind = engine == "argmin" ? EngineKind::argmin : EngineKind::rounds;
  chosen.engine.steps_per_launch = steps_per_launch;
  chosen.device.name = device;
  chosen.device.threads = threads;
  chosen.log = log;
  return chosen;
}

}  // namespace carom::cli
