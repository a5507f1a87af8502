#pragma once

#include <filesystem>
#include <optional>
#include <ostream>

#include <span>

#include "carom/measure/table.hpp"
#include "carom/system.hpp"

namespace carom {

enum class ExportFormat { xyz, dump, sph, csv, data, vtk };

/// By the extension, in any letter case; nothing for any other.
std::optional<ExportFormat> export_format(const std::filesystem::path& path);

/// Whether a file of this format has room for one frame only.
constexpr bool holds_one_frame(ExportFormat format) {
  return format == ExportFormat::data || format == ExportFormat::vtk;
}

constexpr bool holds_bonds(ExportFormat format) {
  return format == ExportFormat::data || format == ExportFormat::vtk;
}

struct FrameStamp {
  /// The frame's place in this export: a CSV file's header goes before frame 0.
  std::int64_t index = 0;
  /// LAMMPS's TIMESTEP.
  std::int64_t step = 0;
  double time = 0;
};

struct ExportStyle {
  /// Positions count the box lengths that a particle has travelled.
  bool unwrapped = false;
  /// A dump states its time. As in LAMMPS this is a choice, since many scripts count on nine header lines.
  bool dump_time = false;
  /// A table gives the tilts. Its frames share one header, so this cannot follow each frame's box.
  bool tilt_columns = false;
  /// Rows end with the box lengths that their positions leave out, so that displacements can be measured.
  bool image_flags = false;
  /// The source's positions may have been wrapped, so a dump does not call them unwrapped.
  bool may_be_wrapped = false;
};

/// Appends one frame, with all the digits of its numbers. `velocity` and `wraps` may be empty. The caller
/// checks the stream.
void write_frame(std::ostream& out, ExportFormat format, const System& system, const FrameStamp& stamp = {},
                 const ExportStyle& style = {}, std::span<const Property> properties = {});

}  // namespace carom
