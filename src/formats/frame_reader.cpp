#include "formats/frame_reader.hpp"

#include <algorithm>

#include "formats/input_file.hpp"
#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom {

/// LAMMPS's files go by many names but are plain to see. For the others the extension decides, if it can.
FrameReader::Format FrameReader::detect_format(LineReader& lines, const std::string& extension) {
  refuse_other_formats(lines, extension);
  const std::string_view head = lines.head();
  if (head.starts_with("<?xml") || head.find("<DynamOconfig") != std::string_view::npos ||
      (extension == ".xml" && !head.empty())) {
    return Format::dynamo;
  }
  std::optional<Format> counted;
  bool follows_count = false;
  bool is_empty = true;
  for (int seen = 0; seen < max_title_lines && lines.next_content(); ++seen) {
    is_empty = false;
    const Fields& words = lines.words();
    if (lower_case(words[0]).starts_with("item:")) return Format::dump;
    if (words.size() == 4 && (lower_case(words[2]) == "xlo" || lower_case(words[3]) == "avec"))
      return Format::data;
    if (follows_count && !counted) {
      const bool is_box =
          std::all_of(words.begin(), words.end(), [](auto word) { return parse_number(word); });
      counted = is_box ? Format::sph : Format::xyz;
    }
    follows_count = is_count(words);
  }
  if (is_empty) lines.fail_at(0, "the file is empty");
  if (extension == ".xyz" || extension == ".extxyz") return Format::xyz;
  if (extension == ".sph") return Format::sph;
  if (extension == ".csv" || extension == ".tsv") return Format::csv;
  if (extension == ".data" || extension == ".lmp") return Format::data;
  return counted.value_or(Format::csv);
}

FrameReader::FrameReader(const std::filesystem::path& path, FileKeys keys)
    : FrameReader(open_unpacked(path), path, std::move(keys)) {}

FrameReader::FrameReader(std::unique_ptr<std::istream> stream, const std::filesystem::path& name,
                         FileKeys keys)
    : lines_(std::move(stream), name.string()),
      keys_(std::move(keys)),
      format_(detect_format(lines_, extension_of(name))) {
  lines_.rewind();
  if (!keys_.atom_style.empty() && format_ != Format::data)
    lines_.fail_at(0, "atom_style is only for a LAMMPS data file");
  if (!keys_.columns.empty() && format_ == Format::dynamo)
    lines_.fail_at(0, "a DynamO config has no columns to choose");
}

bool FrameReader::read(Frame* frame) {
  constexpr std::array readers{read_xyz, read_sph, read_lammps_dump, read_lammps_data, read_dynamo};
  return format_ == Format::csv ? table_.read(frame)
                                : readers[static_cast<int>(format_)](lines_, keys_, frame);
}

std::string FrameReader::format() const {
  return std::array{"XYZ", "sph", "LAMMPS dump", "LAMMPS data", "DynamO", "CSV"}[static_cast<int>(format_)];
}

std::optional<Frame> FrameReader::next() {
  Frame frame;
  if (!read(&frame)) return std::nullopt;
  lines_.report_unused(frame.account);
  return frame;
}

bool FrameReader::skip() { return read(nullptr); }

std::int64_t FrameReader::count() {
  lines_.rewind();
  std::int64_t count = 0;
  while (skip()) ++count;
  lines_.rewind();
  return count;
}

Frame FrameReader::frame(std::int64_t index) {
  const std::int64_t wanted = index < 0 ? count() + index : index;
  lines_.rewind();
  std::int64_t passed = 0;
  while (passed < wanted && skip()) ++passed;
  std::optional<Frame> found = passed == wanted ? next() : std::nullopt;
  if (index >= 0) lines_.verify_rest();
  if (found) return std::move(*found);
  const std::int64_t frames = index < 0 ? wanted - index : passed;
  if (frames == 0) lines_.fail_at(0, "there are no particles");
  lines_.fail_at(0, "there is no frame {}; the frames are 0 to {}", index, frames - 1);
}

Frame read_frame(const std::filesystem::path& path, std::int64_t index, FileKeys keys) {
  return FrameReader(path, std::move(keys)).frame(index);
}

}  // namespace carom
