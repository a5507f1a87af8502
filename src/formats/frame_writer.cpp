#include "formats/frame_writer.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "formats/frame.hpp"
#include "formats/text.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

struct Writer {
  std::string_view extension;
  void (*write)(RowWriter&, const ExportedFrame&);
  char separator = ' ';
};

/// In the order of `ExportFormat`.
constexpr std::array<Writer, 6> writers{{{".xyz", write_xyz},
                                         {".dump", write_lammps_dump},
                                         {".sph", write_sph},
                                         {".csv", write_csv_frame, ','},
                                         {".data", write_lammps_data},
                                         {".vtk", write_vtk}}};

/// What some reader takes for a quote, the start of a comment or a space. Python splits a row at every one of
/// Unicode's spaces.
constexpr std::string_view word_breakers[] = {
    "#",      "\"",     "`",      "\u201C", "\u201D", "\uFEFF", " ",      "\u0085", "\u00A0",
    "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
    "\u2008", "\u2009", "\u200A", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"};

std::string as_word(std::string_view name) {
  std::string word;
  while (!name.empty()) {
    const auto* breaker =
        std::ranges::find_if(word_breakers, [&](auto text) { return name.starts_with(text); });
    const bool is_kept = breaker == std::end(word_breakers);
    word += is_kept ? name[0] : '_';
    name.remove_prefix(is_kept ? 1 : breaker->size());
  }
  return word;
}

}  // namespace

Vec3 ExportedFrame::wrapped_position(std::size_t i, Wraps& image) const {
  image = system.wraps.empty() ? Wraps{} : system.wraps[i];
  return wrap_inside(system.box, system.position[i], image);
}

Vec3 ExportedFrame::position(std::size_t i) const {
  Wraps image{};
  const Vec3 inside = wrapped_position(i, image);
  return style.unwrapped ? unwrap(system.box, inside, image) : inside;
}

std::string ExportedFrame::extra_headings(std::string_view spin, std::string_view before,
                                          std::string_view after, std::string_view image) const {
  std::string headings(system.spin.empty() ? "" : spin);
  for (const Property& property : properties) headings.append(before).append(property.name).append(after);
  return headings.append(style.image_flags ? image : "");
}

void ExportedFrame::write_extras(RowWriter& rows, std::size_t i, int image_axes) const {
  if (!system.spin.empty()) rows.vector(system.spin[i]);
  for (const Property& property : properties) rows.number(property.values[i]);
  Wraps image{};
  if (style.image_flags && !style.unwrapped) std::ignore = wrapped_position(i, image);
  for (int axis = 0; style.image_flags && axis < image_axes; ++axis) rows.number(image[axis]);
}

std::string boundary_flags(const Box& box, int axes) {
  std::string flags;
  for (int axis = 0; axis < axes; ++axis) flags += box.walled[axis] ? "ff " : "pp ";
  flags.pop_back();
  return flags;
}

std::vector<std::string> names_as_words(const std::vector<std::string>& names) {
  std::set<std::string> taken(names.begin(), names.end());
  std::vector<std::string> words;
  for (const std::string& name : names) {
    const std::string stem = as_word(name);
    std::string& word = words.emplace_back(stem);
    if (word == name) continue;
    for (int twin = 2; !taken.insert(word).second; ++twin) word = stem + '_' + std::to_string(twin);
  }
  return words;
}

std::optional<ExportFormat> export_format(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (std::size_t index = 0; index < writers.size(); ++index) {
    if (writers[index].extension == extension) return static_cast<ExportFormat>(index);
  }
  return std::nullopt;
}

void write_frame(std::ostream& out, ExportFormat format, const System& system, const FrameStamp& stamp,
                 const ExportStyle& style, std::span<const Property> properties) {
  const Writer& writer = writers[static_cast<std::size_t>(format)];
  RowWriter rows(out, writer.separator);
  std::vector<Property> with_directions;
  for (int axis = 0; axis < system.box.dimensions && !system.direction.empty(); ++axis) {
    Property& part = with_directions.emplace_back(Property{std::string("direction_") + "xyz" [axis], {}});
    for (const Vec3 direction : system.direction) part.values.push_back(direction[axis]);
  }
  if (!with_directions.empty()) {
    with_directions.insert(with_directions.end(), properties.begin(), properties.end());
    properties = with_directions;
  }
  writer.write(rows, {system, stamp, style, properties});
  rows.flush();
}

}  // namespace carom
