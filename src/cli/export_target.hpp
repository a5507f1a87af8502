#pragma once

#include <functional>

#include "cli/frame_source.hpp"
#include "formats/frame_writer.hpp"

namespace carom::cli {

/// The OUT of `carom export`: one file or, for a format that holds one frame, a file a frame, with the
/// frame's index in place of a `*`. Each appears whole or not at all.
class ExportTarget {
 public:
  /// `source` is the file that is being read.
  ExportTarget(std::filesystem::path out, std::filesystem::path source, bool force, ExportStyle style);

  [[nodiscard]] ExportFormat format() const { return format_; }

  void write(const std::function<void(std::ostream&)>& contents) const;
  /// Loads one frame at a time, in the order of `indices`.
  void write_frames(const FrameSource& source, const std::vector<std::int64_t>& indices,
                    const std::function<StoredFrame(std::int64_t)>& load) const;

 private:
  [[nodiscard]] bool is_series() const;
  [[nodiscard]] std::filesystem::path file_of_frame(std::int64_t index) const;
  void refuse_to_overwrite(const std::filesystem::path& file) const;

  std::filesystem::path out_;
  std::filesystem::path source_;
  bool force_;
  ExportStyle style_;
  ExportFormat format_;
};

}  // namespace carom::cli
