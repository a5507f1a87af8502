#include "simulation/result_file.hpp"

#include <utility>

#include "setup/config/sections.hpp"
#include "simulation/continuation.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

/// Set-up checks the stages against the system. It needs the input files, which a run that has moved to
/// another machine may have left behind.
void check_added_stages(const Config& config) {
  for (const std::string& file : config.input_files()) {
    if (!fs::exists(config.path_of(file))) return;
  }
  const SystemPlan checked(config, setup_hooks({}));
}

/// The summary with only the stages from `first` up to `last`, at no cost for the others.
Summary part_of(const Summary& summary, std::size_t first, std::size_t last) {
  const auto stages = std::span(summary.stages).subspan(first, last - first);
  return {summary.particles, summary.dimensions, summary.seed,     summary.engine,
          summary.device,    summary.digest,     summary.finished, {stages.begin(), stages.end()}};
}

}  // namespace

ResultFile::ResultFile(const Config& config, const Summary& summary, const fs::path& path)
    : config_(config), summary_(summary), path_(path), checkpoints_(path) {}

ResultFile::~ResultFile() {
  try {
    if (held_) flush();
  } catch (const std::exception&) {
    // Whoever needs to know has called `flush`.
  }
}

std::optional<Checkpoint> ResultFile::find_checkpoint(const RunOptions& options) {
  Continuation continuation = open_output(config_, options, path_, file_);
  if (continuation.checkpoint && continuation.adds_stages) check_added_stages(config_);
  latest_is_unusable_ = continuation.latest_is_unusable;
  return std::move(continuation.checkpoint);
}

void ResultFile::open_queue(const System& system, const RunOptions& options) {
  const ResultHeader header{
      system.size(),      system.box, system.species_names, resolved_text(config_), input_checksums(config_),
      system.interactions};
  queue_.emplace(*file_, header, !options.device.shared);
  stored_stages_ = config_.stages.size();
  since_checkpoint_.restart();
}

void ResultFile::create(const System& system, const RunOptions& options) {
  if (!file_) file_.emplace(path_, JournaledFile::Access::create);
  checkpoints_.remove();
  file_->clear();
  open_queue(system, options);
  post([summary = summary_](ResultWriter& writer) { writer.write_summary(summary); });
}

void ResultFile::reopen(const System& system, const RunOptions& options, const StageLedger& ledger,
                        std::vector<Table> tables) {
  // Or the next checkpoint would put it in the place of the good one.
  if (latest_is_unusable_) fs::remove(checkpoints_.latest);
  open_queue(system, options);
  stored_frames_ = ledger.stored_frames;
  // One job, so that no commit can fall between its parts.
  post([stages = config_.stages, index = summary_.stages.size() - 1, frames = ledger.stored_frames,
        events = ledger.stored_events, store = results_job(std::move(tables))](ResultWriter& writer) {
    writer.keep_frames(frames);
    if (stages[index].collision_log) writer.keep_events(stages[index].name, events);
    for (std::size_t later = index + 1; later < stages.size(); ++later)
      writer.remove_stage(stages[later].name);
    store(writer);
    writer.note_checkpoint();
  });
}

void ResultFile::post_frame(OutputQueue::Job job, std::size_t bytes) {
  post(std::move(job), bytes);
  ++stored_frames_;
}

void ResultFile::store_config(std::size_t unchanged) {
  const bool appends = unchanged == stored_stages_ && unchanged + 1 == config_.stages.size();
  stored_stages_ = config_.stages.size();
  const std::size_t begun = summary_.stages.size();
  post([appends, begun, head = part_of(summary_, begun, begun),
        text = appends ? "\n[[stage]]\n" + stage_keys(config_.stages.back())
                       : resolved_text(config_)](ResultWriter& writer) {
    appends ? writer.append_config(text) : writer.write_config(text);
    writer.write_summary_from(begun, head);
  });
}

OutputQueue::Job ResultFile::results_job(std::vector<Table> tables) const {
  const std::size_t index = summary_.stages.size() - 1;
  return
      [index, last = part_of(summary_, index, index + 1), tables = std::move(tables)](ResultWriter& writer) {
        for (const Table& table : tables) writer.write_table(last.stages[0].name, table);
        writer.write_summary_from(index, last);
      };
}

void ResultFile::store_results(std::vector<Table> tables) { post(results_job(std::move(tables))); }

bool ResultFile::checkpoint_is_due() const {
  return since_checkpoint_.seconds() >= 60 * config_.output.checkpoint_minutes;
}

bool ResultFile::checkpoint_is_cheap() const {
  return summary_.stages.size() < 32 || since_checkpoint_.seconds() > 10 * checkpoint_seconds_;
}

void ResultFile::hold_checkpoint(Checkpoint checkpoint, std::size_t stage) {
  held_.emplace(std::move(checkpoint), stage);
}

void ResultFile::flush() {
  // The result must hold all that the checkpoint counts on, so it goes first.
  if (queue_) queue_->commit();
  if (!held_) return;
  const Stopwatch writing;
  auto [checkpoint, stage] = *std::exchange(held_, std::nullopt);
  checkpoint.config = resolved_text(config_);
  checkpoint.summary = part_of(summary_, 0, stage);
  checkpoint.summary.finished = false;
  checkpoint.summary.digest.clear();
  checkpoints_.write(checkpoint, queue_->durable());
  post([](ResultWriter& writer) { writer.note_checkpoint(); });
  checkpoint_seconds_ = writing.seconds();
  since_checkpoint_.restart();
}

}  // namespace carom
