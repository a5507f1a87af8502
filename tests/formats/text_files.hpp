#pragma once

#include <sstream>

#include "formats/frame_reader.hpp"

namespace carom::testing {

struct File {
  const char* name;
  std::string text;
  const char* refusal = "";
};

inline FrameReader reader_of(const File& file, FileKeys keys = {}) {
  return {std::make_unique<std::istringstream>(file.text), file.name, std::move(keys)};
}

inline Frame first_frame(const File& file, FileKeys keys = {}) {
  return reader_of(file, std::move(keys)).next().value();
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

inline const std::string xyz_head =
    "2\nLattice=\"4 0 0 0 8 0 0 0 16\" Properties=species:S:1:pos:R:3:radius:R:1\n";
inline const std::string dump_head =
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n-2 2\n-4 4\n-8 8\n";
inline const std::string data_head =
    "Two spheres\n\n2 atoms\n2 atom types\n-2 2 xlo xhi\n-4 4 ylo yhi\n-8 8 zlo zhi\n";

}  // namespace carom::testing
