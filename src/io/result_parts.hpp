#pragma once

// The parts of a result that its reader and writer leave to other files.

#include "carom/summary.hpp"
#include "carom/system.hpp"
#include "io/hdf5.hpp"
#include "io/result_reader.hpp"
#include "io/result_writer.hpp"

namespace carom {

/// `count` rows from `first` on, as values of type `Value`, which are made of numbers of type `T`.
template <class T, class Value = T>
std::vector<Value> read_rows(hid_t parent, const std::string& path, const h5::Shape& row, hsize_t first,
                             hsize_t count = 1) {
  const h5::Series series(parent, path, row);
  if (first + count > series.rows()) throw RunError(path + " is too short");
  std::size_t numbers = count;
  for (const hsize_t extent : row) numbers *= extent;
  std::vector<Value> values(numbers * sizeof(T) / sizeof(Value));
  try {
    series.read<T>(first, count, values.data());
  } catch (const RunError& error) {
    throw RunError(path + (count == 1 ? ", row " + std::to_string(first) : "") + ": " + error.what());
  }
  return values;
}

inline hsize_t row_count(hid_t parent, const std::string& path) {
  return h5::Series(parent, path, {}).rows();
}

// What only some frames have: spins, per-particle properties, the container, obstacles and materials. Each is
// an H5MD element with steps and times of its own.

void append_extras(hid_t file, std::int64_t step, const FrameView& frame);

/// Removes those of the frames from `count` on.
void keep_extras(hid_t file, std::int64_t count);

/// Adds them to a frame that has its particles.
void read_extras(hid_t file, std::int64_t step, StoredFrame& frame);

// A result's pair potentials and bonds. Only the bonds' limits and the captures change from frame to frame.

/// All but the limits. For plain spheres it writes nothing.
void write_interactions(hid_t file, const Interactions& interactions);
void append_bond_limits(h5::Series& limits, std::span<const Bond> bonds);
/// A result with wet pairs has the captures of every frame. The second removes those from `count` on.
void append_captures(hid_t file, std::span<const Capture> captures);
void keep_captures(hid_t file, hsize_t count);

/// Those of a frame, whose particles have been read. Throws `RunError` if they are impossible.
Interactions read_interactions(hid_t file, std::size_t frame, const System& particles);

/// A result's summary. Its JSON has the stages first, one to a line, so that adding a stage changes only its
/// end.
class StoredSummary {
 public:
  /// `bytes` holds `file`.
  StoredSummary(JournaledFile& bytes, hid_t file);

  /// See `ResultWriter::write_summary_from`. It takes HDF5's lock itself.
  void write_from(std::size_t first, const Summary& rest);

 private:
  /// Of the stages before `first`, this object must have written all.
  void replace_stages(std::size_t first, const Summary& rest);

  hid_t file_;
  h5::GrowingText text_;
  /// Where in the text each stage ends.
  std::vector<std::size_t> stage_ends_;
};

}  // namespace carom
