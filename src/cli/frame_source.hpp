#pragma once

#include "cli/file_flags.hpp"
#include "formats/frame_reader.hpp"
#include "io/result_reader.hpp"

namespace carom::cli {

/// The frames of a result or of a start file, for the commands that take either.
class FrameSource {
 public:
  /// With a `stage`, only that one's frames count. Throws `InputError`.
  FrameSource(std::string file, const std::string& stage, const FileFlags& flags);

  /// Null for a start file.
  [[nodiscard]] const ResultReader* result() const { return result_ ? &*result_ : nullptr; }
  /// The indices that the value of --frames stands for.
  [[nodiscard]] std::vector<std::int64_t> choose(const std::string& which) const;
  /// A start file is read fastest in rising order. If it has no times, its frames have the time 0.
  StoredFrame load(std::int64_t index);
  /// Whether the frames that were loaded tell how far their particles have gone through periodic boundaries.
  [[nodiscard]] bool tells_images() const { return tells_images_; }
  /// The TIMESTEP of the last frame that was loaded from a dump, or else 0.
  [[nodiscard]] double step() const { return step_; }

 private:
  /// Says what was not read, or was read by a rule that the user may not expect.
  void explain(const Frame& frame) const;

  std::string file_;
  FileKeys keys_;
  std::optional<ResultReader> result_;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  std::optional<FrameReader> reader_;
  std::int64_t next_ = 0;
  bool has_explained_ = false;
  bool tells_images_ = true;
  double step_ = 0;
};

/// The indices of the stages to look in: the one of that name, or all if it is empty.
std::vector<std::size_t> chosen_stages(const Config& config, const std::string& stage,
                                       const std::string& file);

}  // namespace carom::cli
