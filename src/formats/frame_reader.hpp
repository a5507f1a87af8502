#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>

#include "formats/csv.hpp"
#include "formats/frame.hpp"

namespace carom {

/// Reads the frames of an XYZ, .sph, LAMMPS data, LAMMPS dump, DynamO or CSV file, compressed or not, in
/// turn. Throws `InputError`, naming the file, line and cause.
class FrameReader {
 public:
  explicit FrameReader(const std::filesystem::path& path, FileKeys keys = {});
  /// `name` serves for messages and, with the first lines, to tell the format.
  FrameReader(std::unique_ptr<std::istream> stream, const std::filesystem::path& name, FileKeys keys = {});
  FrameReader(const FrameReader&) = delete;

  /// Such as "XYZ" or "LAMMPS dump".
  [[nodiscard]] std::string format() const;
  /// Nothing after the last frame.
  std::optional<Frame> next();
  /// Passes over a frame, quickly. False after the last one.
  bool skip();
  /// These two start again from the top of the file. A negative index counts from the end.
  std::int64_t count();
  Frame frame(std::int64_t index);

 private:
  enum class Format { xyz, sph, dump, data, dynamo, csv };

  static Format detect_format(LineReader& lines, const std::string& extension);
  bool read(Frame* frame);

  LineReader lines_;
  FileKeys keys_;
  Format format_;
  CsvFrames table_{lines_, keys_};
};

/// A negative index counts from the end.
Frame read_frame(const std::filesystem::path& path, std::int64_t index = -1, FileKeys keys = {});

}  // namespace carom
