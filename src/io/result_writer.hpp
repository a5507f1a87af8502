#pragma once

#include <memory>
#include <span>

#include "carom/measure/table.hpp"
#include "carom/summary.hpp"
#include "carom/system.hpp"
#include "dynamics/event_record.hpp"
#include "io/journaled_file.hpp"

namespace carom {

/// What is the same in every frame of a result.
struct ResultHeader {
  std::size_t particles = 0;
  /// Only its dimensions and walls count.
  Box box;
  std::vector<std::string> species_names;
  /// Resolved.
  std::string config;
  /// "CHECKSUM NAME" of each text file that the config names.
  std::vector<std::string> input_files;
  /// The limits of the bonds, and the captures, do not count.
  Interactions interactions{};
};

/// A frame as it is stored.
struct FrameView {
  /// Since the start of the run.
  double time = 0;
  std::int64_t collisions = 0;
  std::int32_t stage = 0;
  Box box;
  /// Unwrapped.
  std::span<const Vec3> position;
  /// Empty for Brownian particles, and then stored as NaN.
  std::span<const Vec3> velocity;
  std::span<const double> radius;
  std::span<const double> mass;
  std::span<const std::int32_t> species;
  double temperature = 0;
  double packing_fraction = 0;
  double kinetic_energy = 0;
  double potential_energy = 0;
  /// The header's, with their present limits.
  std::span<const Bond> bonds{};
  /// Each of these may be empty.
  std::span<const Vec3> spin{};
  std::span<const Property> properties{};
  std::span<const Obstacle> obstacles{};
  std::span<const Material> materials{};
  std::size_t species_count = 0;
  Swings swings{};
  std::span<const Vec3> direction{};
  /// Given where there are wet pairs, whose bridges the positions do not tell.
  std::optional<std::span<const Capture>> captures{};
};

/// Writes an H5MD result. Nothing counts as stored before `commit`, and every failure is a `RunError`.
class ResultWriter {
 public:
  /// Lays out a blank file, or reopens a result of any format, which becomes the current one, and replaces
  /// its config. `file` must outlive the writer.
  ResultWriter(JournaledFile& file, const ResultHeader& header);
  ~ResultWriter();

  void append_frame(const FrameView& frame);
  void append_events(const std::string& stage, std::span<const EventRecord> events);
  /// These three replace what was there.
  void write_table(const std::string& stage, const Table& table);
  void write_summary(const Summary& summary) { write_summary_from(0, summary); }
  void write_config(const std::string& text);
  /// Keeps the summary's stages before `first`, puts those of `rest` after them, and takes all else from
  /// `rest`. This and `append_config` cost no more for a run of many stages.
  void write_summary_from(std::size_t first, const Summary& rest);
  void append_config(const std::string& text);
  /// Call it once a checkpoint is in place. Such a result is never started again for want of one.
  void note_checkpoint();

  void keep_frames(std::int64_t count);
  /// Starts the stage's collision log if it has none.
  void keep_events(const std::string& stage, std::int64_t count);
  void remove_stage(const std::string& stage);

  /// Hands all that HDF5 holds to the file, which can then be committed.
  void flush();
  /// Does both. With `durable`, waits for the disk.
  void commit(bool durable);

 private:
  struct Datasets;
  JournaledFile& file_;
  std::unique_ptr<Datasets> datasets_;
};

}  // namespace carom
