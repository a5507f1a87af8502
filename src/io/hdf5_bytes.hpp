#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "carom/errors.hpp"
#include "io/journaled_file.hpp"

// HDF5 trusts the parts of a file that have no checksum, and a damaged one can crash it or keep it in a loop.
// Carom therefore looks at their bytes itself, as the HDF5 File Format Specification lays them out.

namespace carom::h5 {

/// The fields of one structure, in order. None is read past the structure's end.
class Fields {
 public:
  /// `what` names the structure in messages.
  Fields(Bytes bytes, const char* what) : rest_(bytes), what_(what) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(rest_.data()), rest_.size()};
  }

  void require(bool is_sound) const {
    if (!is_sound) throw RunError(std::string(what_) + " is malformed");
  }

  Fields take(std::uint64_t size) {
    require(size <= rest_.size());
    return {std::exchange(rest_, rest_.subspan(size)).first(size), what_};
  }
  /// Also passes over the padding to a multiple of 8 bytes.
  Fields take_padded(std::uint64_t size) {
    const Fields part = take(size);
    take(-size % 8);
    return part;
  }
  /// Little-endian, of up to 8 bytes.
  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(size).rest_.data(), size);
    return value;
  }
  void expect(std::string_view mark) { require(take(mark.size()).text() == mark); }

 private:
  Bytes rest_;
  const char* what_;
};

inline std::vector<std::byte> bytes_at(const JournaledFile& file, std::uint64_t address, std::uint64_t size) {
  if (address > file.size() || size > file.size() - address) throw RunError("a part lies past its end");
  std::vector<std::byte> bytes(size);
  file.read(address, bytes);
  return bytes;
}

/// Results of format 1 have HDF5's oldest structures, none with a checksum. Throws `RunError` unless those
/// are sound. It takes no time for a later file.
void check_old_structures(const JournaledFile& file);

}  // namespace carom::h5
