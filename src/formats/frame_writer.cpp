#include "formats/frame_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "formats/frame.hpp"
#include "formats/text.hpp"

namespace carom {
namespace {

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
    out_ << block_;
    block_.clear();
  }

 private:
  std::ostream& out_;
  char separator_;
  std::string block_;
};

Vec3 wrapped_position(const System& system, std::size_t i) {
  Wraps unused{};
  return wrap_inside(system.box, system.position[i], unused);
}

std::string boundary_flags(const Box& box, int axes) {
  std::string flags;
  for (int axis = 0; axis < axes; ++axis) flags += box.walled[axis] ? "ff " : "pp ";
  flags.pop_back();
  return flags;
}

void write_xyz(RowWriter& rows, const System& system, const FrameStamp& stamp) {
  const Box& box = system.box;
  const auto pbc = [&](int axis) { return box.periodic(axis) ? 'T' : 'F'; };
  // The first column is for chemical elements: ASE refuses any other name there.
  rows.text(fmt::format("{}\nLattice=\"{:.17g} 0 0 0 {:.17g} 0 0 0 {:.17g}\" "
                        "Properties=species:S:1:pos:R:3:radius:R:1:masses:R:1{}:type:I:1:name:S:1 "
                        "pbc=\"{} {} {}\" Time={:.17g}",
                        system.size(), box.length.x, box.length.y, box.length.z,
                        system.velocity.empty() ? "" : ":velo:R:3", pbc(0), pbc(1), pbc(2), stamp.time))
      .end_row();
  std::vector<std::string> names = system.species_names;
  for (std::string& name : names) {
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == ' ' || c == '#' || c == '"'; }, '_');
  }
  for (std::size_t i = 0; i < system.size(); ++i) {
    rows.text("X").vector(wrapped_position(system, i)).number(system.radius[i]).number(system.mass[i]);
    if (!system.velocity.empty()) rows.vector(system.velocity[i]);
    rows.number(system.species[i] + 1).text(names[system.species[i]]).end_row();
  }
}

void write_dump(RowWriter& rows, const System& system, const FrameStamp& stamp) {
  const Box& box = system.box;
  rows.text(fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS {}", stamp.step,
                        system.size(), boundary_flags(box, 3)))
      .end_row();
  for (int axis = 0; axis < 3; ++axis) {
    (axis < box.dimensions ? rows.number(0).number(box.length[axis]) : rows.text("-0.5 0.5")).end_row();
  }
  rows.text("ITEM: ATOMS id type x y z radius mass");
  if (!system.velocity.empty()) rows.text("vx vy vz");
  rows.end_row();
  for (std::size_t i = 0; i < system.size(); ++i) {
    rows.number(static_cast<double>(i + 1)).number(system.species[i] + 1).vector(wrapped_position(system, i));
    rows.number(system.radius[i]).number(system.mass[i]);
    if (!system.velocity.empty()) rows.vector(system.velocity[i]);
    rows.end_row();
  }
}

void write_sph(RowWriter& rows, const System& system) {
  rows.text(std::to_string(system.size())).end_row();
  rows.vector(system.box.length).end_row();
  // Past z the letters run out, and numbers keep the species apart.
  const bool lettered = system.species_names.size() <= 26;
  for (std::size_t i = 0; i < system.size(); ++i) {
    const auto letter = static_cast<char>('a' + system.species[i]);
    lettered ? rows.text({&letter, 1}) : rows.number(system.species[i] + 1);
    rows.vector(wrapped_position(system, i)).number(system.radius[i]).end_row();
  }
}

/// A name that a spreadsheet shows as text, never as a formula.
std::string csv_cell(std::string name) {
  if (name.find_first_of("=+-@'") == 0) name = fmt::format("'{}", name);
  if (name.find_first_of(",;\"") == std::string::npos) return name;
  std::string cell = "\"";
  for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

void write_csv(RowWriter& rows, const System& system, const FrameStamp& stamp) {
  const int axes = system.box.dimensions;
  if (stamp.index == 0) {
    rows.text("frame,time,id,type,species").text(axes == 3 ? "x,y,z" : "x,y").text("radius,mass");
    if (!system.velocity.empty()) rows.text(axes == 3 ? "vx,vy,vz" : "vx,vy");
    rows.text(axes == 3 ? "box_x,box_y,box_z" : "box_x,box_y").text("boundary").end_row();
  }
  const std::string head = fmt::format("{},{:.17g}", stamp.index, stamp.time);
  std::string tail;
  for (int axis = 0; axis < axes; ++axis) tail += fmt::format("{:.17g},", system.box.length[axis]);
  tail += boundary_flags(system.box, axes);
  std::vector<std::string> names = system.species_names;
  std::transform(names.begin(), names.end(), names.begin(), csv_cell);
  for (std::size_t i = 0; i < system.size(); ++i) {
    rows.text(head)
        .number(static_cast<double>(i))
        .number(system.species[i] + 1)
        .text(names[system.species[i]]);
    rows.vector(wrapped_position(system, i), axes).number(system.radius[i]).number(system.mass[i]);
    if (!system.velocity.empty()) rows.vector(system.velocity[i], axes);
    rows.text(tail).end_row();
  }
}

}  // namespace

std::optional<ExportFormat> export_format(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".xyz") return ExportFormat::xyz;
  if (extension == ".dump") return ExportFormat::dump;
  if (extension == ".sph") return ExportFormat::sph;
  if (extension == ".csv") return ExportFormat::csv;
  return std::nullopt;
}

void write_frame(std::ostream& out, ExportFormat format, const System& system, const FrameStamp& stamp) {
  RowWriter rows(out, format == ExportFormat::csv ? ',' : ' ');
  switch (format) {
    case ExportFormat::xyz:
      write_xyz(rows, system, stamp);
      break;
    case ExportFormat::dump:
      write_dump(rows, system, stamp);
      break;
    case ExportFormat::sph:
      write_sph(rows, system);
      break;
    case ExportFormat::csv:
      write_csv(rows, system, stamp);
      break;
  }
  rows.flush();
}

}  // namespace carom
