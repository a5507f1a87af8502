#include "cli/export_target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "carom/errors.hpp"
#include "cli/console.hpp"
#include "io/disk_file.hpp"

namespace carom::cli {
namespace {

ExportFormat format_named_by(const std::filesystem::path& out) {
  if (const auto format = export_format(out)) return *format;
  throw InputError(out.string() + ": the name must end in .xyz, .dump, .sph, .csv, .data or .vtk");
}

/// The frames of a table share one header, so each gets every column that any of them has.
struct SharedColumns {
  bool has_tilt = false;
  bool has_spin = false;
  bool has_velocity = false;
  bool has_direction = false;
  std::vector<std::string> properties;

  void add(const StoredFrame& frame) {
    has_tilt |= frame.system.box.tilt.any();
    has_spin |= !frame.system.spin.empty();
    has_velocity |= !frame.system.velocity.empty();
    has_direction |= !frame.system.direction.empty();
    for (const Property& property : frame.properties) {
      if (std::ranges::count(properties, property.name) == 0) properties.push_back(property.name);
    }
  }

  void fit(StoredFrame& frame) const {
    if (has_spin) frame.system.spin.resize(frame.system.size());
    const double unknown = std::nan("");
    if (has_velocity) frame.system.velocity.resize(frame.system.size(), {unknown, unknown, unknown});
    if (has_direction) frame.system.direction.resize(frame.system.size());
    std::vector<Property> all;
    for (const std::string& name : properties) {
      const auto own = std::ranges::find(frame.properties, name, &Property::name);
      all.push_back({name, own != frame.properties.end() ? std::move(own->values)
                                                         : std::vector(frame.system.size(), unknown)});
    }
    frame.properties = std::move(all);
  }
};

}  // namespace

ExportTarget::ExportTarget(std::filesystem::path out, std::filesystem::path source, bool force,
                           ExportStyle style)
    : out_(std::move(out)),
      source_(std::move(source)),
      force_(force),
      style_(style),
      format_(format_named_by(out_)) {
  if (!is_series()) refuse_to_overwrite(out_);
}

bool ExportTarget::is_series() const {
  return holds_one_frame(format_) && out_.filename().string().find('*') != std::string::npos;
}

std::filesystem::path ExportTarget::file_of_frame(std::int64_t index) const {
  std::string name = out_.filename();
  return out_.parent_path() / name.replace(name.find('*'), 1, std::to_string(index));
}

void ExportTarget::refuse_to_overwrite(const std::filesystem::path& file) const {
  if (exists(file) && !force_) throw InputError("will not overwrite " + file.string() + ": add --force");
  if (std::error_code missing; equivalent(source_, file, missing)) {
    throw InputError("will not overwrite " + file.string() + ", which is being read");
  }
}

void ExportTarget::write(const std::function<void(std::ostream&)>& contents) const {
  replace_file(out_, contents);
}

void ExportTarget::write_frames(const FrameSource& source, const std::vector<std::int64_t>& indices,
                                const std::function<StoredFrame(std::int64_t)>& load) const {
  if (holds_one_frame(format_) && !is_series() && indices.size() > 1) {
    throw InputError(
        fmt::format("a {0} file holds one frame, and {1} are chosen; for a file each, name OUT '{2}_*{0}'",
                    out_.extension().string(), indices.size(), (out_.parent_path() / out_.stem()).string()));
  }
  std::optional<SharedColumns> columns;
  if (format_ == ExportFormat::csv) {
    columns.emplace();
    for (const std::int64_t index : indices) columns->add(load(index));
  }
  ExportStyle style = style_;
  style.tilt_columns = columns && columns->has_tilt;
  double largest_radius = 0;
  bool has_bonds = false;
  bool has_potentials = false;
  bool has_surfaces = false;
  const auto append = [&](std::ostream& out, std::int64_t place) {
    StoredFrame frame = load(indices[place]);
    if (columns) columns->fit(frame);
    const System& system = frame.system;
    largest_radius = std::max(largest_radius, std::ranges::max(system.radius));
    has_bonds = !system.interactions.bonds.empty();
    has_surfaces = system.box.container.exists() || system.is_obstructed();
    has_potentials = !system.interactions.pairs.empty();
    // One frame has no displacements, and a dump names its unwrapped positions as such.
    if (place == 0) {
      const Box& box = system.box;
      style.may_be_wrapped = !source.tells_images();
      style.image_flags = indices.size() > 1 && !style.may_be_wrapped &&
                          (box.periodic(0) || box.periodic(1) || box.periodic(2)) &&
                          !(style.unwrapped && format_ == ExportFormat::dump);
    }
    write_frame(out, format_, system, {place, indices[place], frame.time}, style, frame.properties);
  };
  if (is_series()) {
    for (const std::int64_t index : indices) refuse_to_overwrite(file_of_frame(index));
    for (std::int64_t place = 0; place < std::ssize(indices); ++place) {
      replace_file(file_of_frame(indices[place]), [&](std::ostream& out) { append(out, place); });
    }
  } else {
    write([&](std::ostream& out) {
      for (std::int64_t place = 0; place < std::ssize(indices) && out; ++place) append(out, place);
    });
  }
  if (style.unwrapped && style.may_be_wrapped)
    log(LogLevel::warning,
        source_.string() +
            " has no image flags, so its positions are written as they are, and may be wrapped");
  if (source.result() != nullptr && indices.size() > 1 && format_ == ExportFormat::dump && !style.dump_time)
    log(LogLevel::info, out_.string() + " numbers its frames, and --time would state their times");
  if (has_bonds && !holds_bonds(format_))
    log(LogLevel::warning, out_.string() + " lacks the bonds, which only .data and .vtk hold");
  if (has_bonds && format_ == ExportFormat::vtk && !style_.unwrapped)
    log(LogLevel::info,
        out_.string() + " has no lines for bonds that cross a periodic face; --unwrapped keeps them");
  if (has_surfaces)
    log(LogLevel::info,
        out_.string() + " holds no container, obstacles or fixed species: a start from it needs their keys");
  if (has_potentials)
    log(LogLevel::info,
        out_.string() +
            " lacks the cores, steps and bridges: a start from it needs [[pair]], and has no bridge yet");
  if (format_ == ExportFormat::sph && largest_radius > 0.5) {
    log(LogLevel::warning,
        fmt::format("{} has diameters up to {}, and Smallenburg's EDMD code takes none above 1; for that "
                    "program, divide every length by the largest diameter",
                    out_.string(), 2 * largest_radius));
  }
}

}  // namespace carom::cli
