#pragma once

#include <hdf5.h>

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "carom/errors.hpp"
#include "io/journaled_file.hpp"

// The little of HDF5 that results need. Every call is checked, and a failure throws `RunError`.

namespace carom::h5 {

/// The library is not thread-safe: hold this around every use of what follows.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

[[noreturn]] void fail();

template <class Status>
Status check(Status status) {
  if (status < 0) fail();
  return status;
}

/// Owns any kind of identifier.
class Id {
 public:
  Id() = default;
  explicit Id(hid_t id) : id_(check(id)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Id();

  operator hid_t() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Opens the HDF5 file that `bytes` holds, or for writing creates one if it is blank. `bytes` must outlive
/// it.
Id open_file(JournaledFile& bytes, bool writable);
/// The bytes that hold an object of such a file.
const JournaledFile& file_of(hid_t object);

using Shape = std::vector<hsize_t>;

/// A scalar, for an empty shape.
Id space_of(const Shape& shape, const hsize_t* limits = nullptr);
/// Also creates the groups above it.
Id create_dataset(hid_t parent, const std::string& path, hid_t type, hid_t space, hid_t layout = H5P_DEFAULT);
void set_attribute(hid_t object, const char* name, hid_t type, const Shape& shape, const void* values);

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
}

/// Paths may have several parts, none of which need exist.
bool exists(hid_t parent, const std::string& path);
void remove(hid_t parent, const std::string& path);
void link(hid_t object, hid_t parent, const std::string& path);
Id open(hid_t parent, const std::string& path);
/// Opens the group, or creates it and its parents.
Id group(hid_t parent, const std::string& path);
std::vector<std::string> children(hid_t parent);

bool has_attribute(hid_t object, const char* name);
void set_integer(hid_t object, const char* name, std::int64_t value);
void set_integers(hid_t object, const char* name, const std::vector<std::int64_t>& values);
void set_text(hid_t object, const char* name, const std::string& text);
/// As a string of fixed length. h5py gives those as bytes, and the others as text.
void set_fixed_text(hid_t object, const char* name, const std::string& text);
void set_texts(hid_t object, const char* name, const std::vector<std::string>& texts);
std::int64_t integer(hid_t object, const char* name);
std::string text(hid_t object, const char* name);
std::vector<std::string> texts(hid_t object, const char* name);

void write_texts(hid_t parent, const std::string& path, const std::vector<std::string>& texts);
/// Of a `GrowingText`, or of one string of variable length.
std::string read_text(hid_t parent, const std::string& path);
std::vector<std::string> read_texts(hid_t parent, const std::string& path);

/// A dataset of one text, whose end can be rewritten at a cost that does not depend on what comes before. It
/// is a string of fixed length with room to spare, and has its CRC-32 in the attribute "crc32".
class GrowingText {
 public:
  /// It starts empty, and its first change replaces whatever is at `path`. `bytes` holds `file`.
  GrowingText(JournaledFile& bytes, hid_t file, std::string path);

  [[nodiscard]] std::size_t size() const { return text_.size(); }
  /// Keeps the first `kept` characters, and puts `rest` after them.
  void replace_end(std::size_t kept, std::string_view rest);

 private:
  void move_to_larger_dataset();

  JournaledFile& bytes_;
  hid_t file_;
  std::string path_;
  Id dataset_;
  std::size_t room_ = 0;
  std::string text_;
  /// The checksum of the first `summed_` characters.
  std::uint64_t sum_ = 0;
  std::size_t summed_ = 0;
};

/// Arrays and series carry HDF5's Fletcher-32 checksums, which every reader verifies.
Id write_array(hid_t parent, const std::string& path, const Shape& shape, std::span<const double> values);
Shape shape_of(hid_t dataset);

/// A dataset that grows a row at a time.
class Series {
 public:
  Series() = default;
  /// Opens one, whose rows must have this shape.
  Series(hid_t parent, const std::string& path, const Shape& row);
  /// Opens it or creates it. A chunk holds about `chunk_values` numbers, or a part of a longer row.
  Series(hid_t parent, const std::string& path, const Shape& row, hid_t type, hsize_t chunk_values);

  [[nodiscard]] hid_t id() const { return dataset_; }
  [[nodiscard]] hsize_t rows() const { return shape_[0]; }
  void resize(hsize_t rows);

  /// `values` holds numbers of type T, or plain structs of them.
  template <class T>
  void append(const void* values, hsize_t count = 1) {
    append(type_of<T>(), values, count);
  }
  template <class T>
  void read(hsize_t first, hsize_t count, void* values) const {
    read(type_of<T>(), first, count, values);
  }

 private:
  void append(hid_t type, const void* values, hsize_t count);
  void read(hid_t type, hsize_t first, hsize_t count, void* values) const;
  /// The spaces of these rows, in memory and in the file.
  [[nodiscard]] std::pair<Id, Id> select(hsize_t first, hsize_t count) const;

  Id dataset_;
  Shape shape_;
};

}  // namespace carom::h5
