#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>

namespace carom {

/// Opens a regular file of at most `max_bytes`, or throws `InputError`.
std::unique_ptr<std::istream> open_input(const std::filesystem::path& path, std::uintmax_t max_bytes);

/// Likewise, and unpacks gzip, bzip2, xz or zstd on the way. The stream can seek only to its start or
/// its end, and a damaged file makes it throw `InputError`.
std::unique_ptr<std::istream> open_unpacked(const std::filesystem::path& path);

/// In lower case, and not counting that of a compressed file: ".xyz" for "A.XYZ.gz".
std::string extension_of(const std::filesystem::path& path);

}  // namespace carom
