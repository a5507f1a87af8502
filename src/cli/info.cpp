#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cli/summary_text.hpp"
#include "formats/frame_reader.hpp"
#include "io/layout.hpp"
#include "io/result_reader.hpp"
#include "setup/geometry.hpp"

namespace carom::cli {
namespace {

Facts result_facts(const ResultReader& result, const Summary& summary) {
  const std::size_t frames = result.frame_count();
  Facts facts{{"format", "Carom result"}, {"version", result.version()}, {"frames", frames}};
  if (frames > 0) {
    const StoredFrame last = result.frame(frames - 1);
    facts["time"] = last.time;
    facts.update(system_facts(outline_of(last.system)));
  }
  facts["measurements"] = Facts::array();
  for (const StageSummary& stage : summary.stages) {
    std::vector<std::string> names = result.measurement_names(stage.name);
    if (result.event_count(stage.name)) names.emplace_back(layout::collision_log);
    for (const std::string& name : names) {
      facts["measurements"].push_back({{"stage", stage.name}, {"name", name}});
    }
  }
  return facts;
}

/// Of a frame that lacks its box or its sizes, and so makes no system by itself.
Facts partial_facts(const Frame& frame) {
  Facts facts{{"particles", frame.size()}};
  facts.update(box_facts(
      {frame.dimensions, frame.box_length.value_or(Vec3{}), frame.walled.value_or(std::array<bool, 3>{})}));
  if (!frame.box_length) facts["box"] = nullptr;
  facts["packing_fraction"] = nullptr;
  const bool sized = !frame.radius.empty();
  facts["smallest_diameter"] = sized ? Facts(2 * std::ranges::min(frame.radius)) : Facts();
  facts["largest_diameter"] = sized ? Facts(2 * std::ranges::max(frame.radius)) : Facts();
  std::vector<std::size_t> counts(frame.species_names.size());
  for (const std::int32_t species : frame.species) ++counts[species];
  for (std::size_t species = 0; species < counts.size(); ++species) {
    facts["species"].push_back({{"name", frame.species_names[species]}, {"count", counts[species]}});
  }
  return facts;
}

Facts start_file_facts(const std::string& file) {
  const std::int64_t frames = count_frames(file);
  Frame frame = read_frame(file, frames > 0 ? frames - 1 : -1);
  Facts facts{{"format", FrameReader(file).format()}, {"frames", frames}};
  const Facts given{{"has_velocities", !frame.velocity.empty()}, {"has_masses", !frame.mass.empty()}};
  if (!frame.size_doubt.empty()) log(LogLevel::warning, frame.size_doubt);
  const bool has_boundary = frame.walled.has_value();
  if (frame.box_length && !frame.radius.empty()) {
    const System system = to_system(std::move(frame), file);
    facts.update(system_facts(outline_of(system)));
    facts["worst_overlap"] = worst_overlap(system, 0).relative;
  } else {
    facts.update(partial_facts(frame));
  }
  if (!has_boundary) facts["boundary"] = nullptr;
  facts.update(given);
  return facts;
}

class InfoCommand final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "info"; }
  [[nodiscard]] std::string description() const override {
    return "Show what a result or a start file holds";
  }

  std::vector<Option> options() override {
    return {{"FILE", "A result, finished or not, or a start file", &file_, "", true},
            {"--json", "Print it as JSON", &json_}};
  }

  int run() override {
    if (!looks_like_result(file_)) {
      const Facts facts = start_file_facts(file_);
      fmt::print("{}", json_ ? facts_json(facts) : file_ + "\n" + facts_text(facts));
      return exit_done;
    }
    const ResultReader result(file_);
    const Summary summary = result.summary();
    Facts facts = result_facts(result, summary);
    if (json_) {
      facts.update(Facts::parse(to_json(summary)));
      facts["config"] = result.config();
      fmt::print("{}", facts_json(facts));
    } else {
      fmt::print("{}\n{}\n{}", file_, facts_text(facts), summary_text(summary));
    }
    return exit_done;
  }

 private:
  std::string file_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace carom::cli
