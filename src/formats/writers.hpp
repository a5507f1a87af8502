// What the writers of the export formats share.
#pragma once

#include <charconv>

#include "base/interruption.hpp"
#include "carom/system.hpp"
#include "formats/frame_writer.hpp"

namespace carom {

/// Collects separated values, and writes them in blocks.
class RowWriter {
 public:
  RowWriter(std::ostream& out, char separator) : out_(out), separator_(separator) {}

  RowWriter& text(std::string_view text) {
    (block_ += text) += separator_;
    return *this;
  }
  /// Seventeen digits tell any two doubles apart.
  RowWriter& number(double value) {
    std::array<char, 32> digits{};
    return text({digits.data(),
                 std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 17).ptr});
  }
  RowWriter& vector(Vec3 value, int axes = 3) {
    for (int axis = 0; axis < axes; ++axis) number(value[axis]);
    return *this;
  }
  void end_row() {
    block_.back() = '\n';
    if (block_.size() > 1 << 16) flush();
  }
  void flush() {
    allow_interruption();
    out_ << block_;
    block_.clear();
  }

 private:
  std::ostream& out_;
  char separator_;
  std::string block_;
};

/// One frame on its way out.
struct ExportedFrame {
  const System& system;
  FrameStamp stamp;
  ExportStyle style;
  std::span<const Property> properties;

  /// Particle i's position in [0, length). Sets `image` to the box lengths that it has travelled.
  [[nodiscard]] Vec3 wrapped_position(std::size_t i, Wraps& image) const;
  /// Wrapped or not, as the style says.
  [[nodiscard]] Vec3 position(std::size_t i) const;
  /// Spins, properties and image flags end a row, if the frame has them. Each property's name goes between
  /// `before` and `after`.
  [[nodiscard]] std::string extra_headings(std::string_view spin, std::string_view before,
                                           std::string_view after, std::string_view image) const;
  void write_extras(RowWriter& rows, std::size_t i, int image_axes = 3) const;
  /// Types count from 1, as in LAMMPS.
  [[nodiscard]] int type(std::size_t i) const { return system.species[i] + 1; }
};

/// In LAMMPS's words: "pp" for each periodic axis and "ff" for each that has walls.
std::string boundary_flags(const Box& box, int axes);

/// The names as distinct single words, for formats that have no quotes.
std::vector<std::string> names_as_words(const std::vector<std::string>& names);

void write_xyz(RowWriter& rows, const ExportedFrame& frame);
void write_sph(RowWriter& rows, const ExportedFrame& frame);
void write_lammps_dump(RowWriter& rows, const ExportedFrame& frame);
void write_lammps_data(RowWriter& rows, const ExportedFrame& frame);
void write_csv_frame(RowWriter& rows, const ExportedFrame& frame);
void write_vtk(RowWriter& rows, const ExportedFrame& frame);

/// For each particle, the number of its set of bonded particles. They count from 1, in the order of their
/// first particles; a particle without bonds has 0, as in LAMMPS.
std::vector<std::uint32_t> molecule_numbers(const System& system);

}  // namespace carom
