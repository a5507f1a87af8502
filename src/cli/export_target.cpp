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

void ExportTarget::write_frames(const std::vector<std::int64_t>& indices,
                                const std::function<TimedSystem(std::int64_t)>& load) const {
  if (holds_one_frame(format_) && !is_series() && indices.size() > 1) {
    throw InputError(
        fmt::format("a {0} file holds one frame, and {1} are chosen; for a file each, name OUT '{2}_*{0}'",
                    out_.extension().string(), indices.size(), (out_.parent_path() / out_.stem()).string()));
  }
  double largest_radius = 0;
  bool has_bonds = false;
  bool has_potentials = false;
  const auto append = [&](std::ostream& out, std::int64_t place) {
    const auto [system, time] = load(indices[place]);
    largest_radius = std::max(largest_radius, std::ranges::max(system.radius));
    has_bonds = !system.interactions.bonds.empty();
    has_potentials = !system.interactions.pairs.empty();
    write_frame(out, format_, system, {place, indices[place], time}, style_);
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
  if (has_bonds && !holds_bonds(format_))
    log(LogLevel::warning, out_.string() + " lacks the bonds, which only .data and .vtk hold");
  if (has_bonds && format_ == ExportFormat::vtk && !style_.unwrapped)
    log(LogLevel::info,
        out_.string() + " has no lines for bonds that cross a periodic face; --unwrapped keeps them");
  if (has_potentials)
    log(LogLevel::info, out_.string() + " lacks the cores and steps: a start from it needs [[pair]]");
  if (format_ == ExportFormat::sph && largest_radius > 0.5) {
    log(LogLevel::warning,
        fmt::format("{} has diameters up to {}, and Smallenburg's EDMD code takes none above 1; for that "
                    "program, divide every length by the largest diameter",
                    out_.string(), 2 * largest_radius));
  }
}

}  // namespace carom::cli
