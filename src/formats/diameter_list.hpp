#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <vector>

namespace carom {

/// Reads one diameter a line, or a table's column named diameter or radius. Throws `InputError`.
std::vector<double> read_diameters(const std::filesystem::path& path);
std::vector<double> read_diameters(std::unique_ptr<std::istream> stream, const std::filesystem::path& name);

}  // namespace carom
