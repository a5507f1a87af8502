#include "cli/frame_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/bond_graph.hpp"
#include "carom/errors.hpp"
#include "cli/console.hpp"
#include "formats/text.hpp"
#include "io/frame_choice.hpp"

namespace carom::cli {

std::vector<std::size_t> chosen_stages(const Config& config, const std::string& stage,
                                       const std::string& file) {
  std::vector<std::size_t> chosen;
  std::vector<std::string> names;
  for (const StageConfig& each : config.stages) {
    if (stage.empty() || stage == each.name) chosen.push_back(names.size());
    names.push_back(each.name);
  }
  if (chosen.empty())
    throw InputError(fmt::format("{} has no stage {}; it has {}", file, stage, joined(names, ", ")));
  return chosen;
}

FrameSource::FrameSource(std::string file, const std::string& stage, const FileFlags& flags)
    : file_(std::move(file)), keys_(flags.keys(particle_quantities)) {
  if (!looks_like_result(file_)) {
    if (!stage.empty()) throw InputError(file_ + " is not a result, so it has no stages or measurements");
    count_ = reader_.emplace(file_, keys_).count();
    return;
  }
  flags.refuse_for_result(file_);
  const ResultReader& result = result_.emplace(file_);
  count_ = static_cast<std::int64_t>(result.frame_count());
  if (stage.empty()) return;
  const auto index =
      static_cast<double>(chosen_stages(parse_config({result.config(), file_, {}}), stage, file_)[0]);
  const Table observables = result.observables();
  const auto& stages = std::ranges::find(observables.columns, "stage", &Column::name)->values;
  first_ = std::ranges::lower_bound(stages, index) - stages.begin();
  count_ = std::ranges::count(stages, index);
}

std::vector<std::int64_t> FrameSource::choose(const std::string& which) const {
  std::vector<std::int64_t> chosen = choose_frames(which, count_);
  for (std::int64_t& index : chosen) index += first_;
  return chosen;
}

void FrameSource::explain(const Frame& frame) const {
  for (const std::string& note : frame.account.notes) log(LogLevel::info, file_ + ": " + note);
  for (const std::string& warning : frame.account.warnings) log(LogLevel::warning, file_ + ": " + warning);
  if (std::ranges::adjacent_find(frame.bond_types, std::not_equal_to{}) != frame.bond_types.end())
    log(LogLevel::warning, file_ + ": its bond types have no limits, so they cannot be told apart");
  if (frame.dropped_depth) log(LogLevel::info, file_ + ": " + thin_box_note);
  if (!frame.velocity_doubt.empty()) {
    log(LogLevel::warning, file_ + ": " + frame.velocity_doubt + ", so its velocities are left out");
  }
}

StoredFrame FrameSource::load(std::int64_t index) {
  if (result_) return result_->frame(index);
  if (!reader_ || next_ > index) {
    reader_.emplace(file_, keys_);
    next_ = 0;
  }
  for (; next_ < index; ++next_) reader_->skip();
  ++next_;
  Frame frame = reader_->next().value();
  if (!std::exchange(has_explained_, true)) explain(frame);
  step_ = frame.step.value_or(0);
  const std::array<bool, 3> told = frame.tells_image;
  StoredFrame stored{frame.time.value_or(0), 0, 0, to_system(std::move(frame), file_)};
  for (int axis = 0; axis < 3; ++axis)
    tells_images_ = tells_images_ && (told[axis] || !stored.system.box.periodic(axis));
  make_molecules_whole(stored.system);
  return stored;
}

}  // namespace carom::cli
