#include <fmt/format.h>

#include "bench/tables.hpp"
#include "cli/run_flags.hpp"

namespace carom::cli {
namespace {

class BenchCommand final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "bench"; }
  [[nodiscard]] std::string description() const override {
    return "Time the phases of a config's last stage, or with no config a ladder of sizes";
  }

  std::vector<Option> options() override {
    std::vector<Option> all = flags_.options(false);
    all.push_back({"--repeat", "How often to run the stage; by default 3", &repeats_, "N"});
    return all;
  }

  int run() override {
    const RunOptions run_options = flags_.run_options();
    if (flags_.config.empty()) {
      print(bench::ladder(flags_.overrides, run_options, flags_.engine.empty(), repeats_));
    } else {
      print(bench::measure({flags_.load_config(), run_options}, run_options, repeats_));
    }
    return exit_done;
  }

 private:
  template <class Results>
  void print(const Results& results) const {
    fmt::print("{}", flags_.json ? bench::to_json(results) : bench::to_text(results));
  }

  RunFlags flags_;
  int repeats_ = 3;
};

}  // namespace

std::unique_ptr<Command> bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace carom::cli
