#pragma once

#include <filesystem>
#include <optional>
#include <ostream>

#include "carom/system.hpp"

namespace carom {

enum class ExportFormat { xyz, dump, sph, csv };

/// By the extension, in any letter case; nothing for any other.
std::optional<ExportFormat> export_format(const std::filesystem::path& path);

struct FrameStamp {
  /// The frame's place in this export: a CSV file's header goes before frame 0.
  std::int64_t index = 0;
  /// LAMMPS's TIMESTEP.
  std::int64_t step = 0;
  double time = 0;
};

/// Appends one frame, wrapped, so that it reads back exactly. `velocity` and `wraps` may be empty. The caller
/// checks the stream.
void write_frame(std::ostream& out, ExportFormat format, const System& system, const FrameStamp& stamp = {});

}  // namespace carom
