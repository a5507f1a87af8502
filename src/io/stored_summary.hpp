#pragma once

#include "carom/summary.hpp"
#include "io/hdf5.hpp"

namespace carom {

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
