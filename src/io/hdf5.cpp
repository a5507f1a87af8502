#include "io/hdf5.hpp"

#include <pthread.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

namespace carom::h5 {
namespace {

/// In numbers. To get one number a reader must verify its whole chunk, so chunks are kept short.
constexpr hsize_t longest_chunk = 1 << 15;

hsize_t values_in_row(const Shape& shape) {
  return std::accumulate(shape.begin() + 1, shape.end(), hsize_t{1}, std::multiplies());
}

hid_t with_parents() {
  static const hid_t settings = [] {
    const hid_t made = check(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(made, 1));
    return made;
  }();
  return settings;
}

/// Chunks of `rows` rows, or of a part of one long row, each with a checksum.
Id checked_chunks(Shape chunk, hsize_t rows) {
  const hsize_t row_values = values_in_row(chunk);
  const hsize_t parts = (row_values + longest_chunk - 1) / longest_chunk;
  chunk[0] = std::max<hsize_t>(1, std::min(rows, longest_chunk / row_values));
  if (parts > 1) chunk[1] = (chunk[1] + parts - 1) / parts;
  Id layout(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data()));
  check(H5Pset_fletcher32(layout));
  check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
  return layout;
}

std::recursive_mutex library_mutex;

void prepare_library() {
  // A damaged file can fail to close, and HDF5 would crash when it tried again at the process's exit.
  H5dont_atexit();
  // A fork waits for the thread that is in the library, or the child would wait for it for ever.
  pthread_atfork([] { library_mutex.lock(); }, [] { library_mutex.unlock(); },
                 [] { std::construct_at(&library_mutex); });
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() {
  static std::once_flag prepared;
  std::call_once(prepared, prepare_library);
  std::unique_lock held(library_mutex);
  // Failures become exceptions. A thread-safe build of the library keeps this setting for each thread.
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  return held;
}

void fail() {
  std::string cause;
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* found) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(found) = error->desc;
    return 0;
  };
  if (H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause) < 0 || cause.empty()) cause = "unknown error";
  throw RunError("HDF5: " + cause);
}

Id::~Id() {
  if (id_ < 0) return;
  // Closing cannot lose anything: only what was flushed and committed before counts as stored.
  const auto held = lock();
  H5Idec_ref(id_);
}

Id space_of(const Shape& shape, const hsize_t* limits) {
  if (shape.empty()) return Id(H5Screate(H5S_SCALAR));
  return Id(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), limits));
}

Id create_dataset(hid_t parent, const std::string& path, hid_t type, hid_t space, hid_t layout) {
  return Id(H5Dcreate2(parent, path.c_str(), type, space, with_parents(), layout, H5P_DEFAULT));
}

void set_attribute(hid_t object, const char* name, hid_t type, const Shape& shape, const void* values) {
  const Id attribute(has_attribute(object, name)
                         ? H5Aopen(object, name, H5P_DEFAULT)
                         : H5Acreate2(object, name, type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, values));
}

bool exists(hid_t parent, const std::string& path) {
  for (std::size_t end = path.find('/', 1);; end = path.find('/', end + 1)) {
    if (check(H5Lexists(parent, path.substr(0, end).c_str(), H5P_DEFAULT)) == 0) return false;
    if (end == std::string::npos) return true;
  }
}

void remove(hid_t parent, const std::string& path) {
  if (exists(parent, path)) check(H5Ldelete(parent, path.c_str(), H5P_DEFAULT));
}

void link(hid_t object, hid_t parent, const std::string& path) {
  check(H5Olink(object, parent, path.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

Id open(hid_t parent, const std::string& path) { return Id(H5Oopen(parent, path.c_str(), H5P_DEFAULT)); }

Id group(hid_t parent, const std::string& path) {
  if (exists(parent, path)) return open(parent, path);
  return Id(H5Gcreate2(parent, path.c_str(), with_parents(), H5P_DEFAULT, H5P_DEFAULT));
}

std::vector<std::string> children(hid_t parent) {
  H5G_info_t info{};
  check(H5Gget_info(parent, &info));
  std::vector<std::string> names;
  for (hsize_t index = 0; index < info.nlinks; ++index) {
    const auto name_into = [&](char* name, std::size_t size) {
      return check(
          H5Lget_name_by_idx(parent, ".", H5_INDEX_NAME, H5_ITER_INC, index, name, size, H5P_DEFAULT));
    };
    std::string& name = names.emplace_back(name_into(nullptr, 0), '\0');
    name_into(name.data(), name.size() + 1);
  }
  return names;
}

bool has_attribute(hid_t object, const char* name) { return check(H5Aexists(object, name)) > 0; }

void set_integer(hid_t object, const char* name, std::int64_t value) {
  set_attribute(object, name, H5T_NATIVE_INT64, {}, &value);
}

void set_integers(hid_t object, const char* name, const std::vector<std::int64_t>& values) {
  set_attribute(object, name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

std::int64_t integer(hid_t object, const char* name) {
  const Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (check(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute)))) != 1) {
    throw RunError(std::string(name) + " is not one number");
  }
  std::int64_t value = 0;
  check(H5Aread(attribute, H5T_NATIVE_INT64, &value));
  return value;
}

Id write_array(hid_t parent, const std::string& path, const Shape& shape, std::span<const double> values) {
  if (values.empty()) return create_dataset(parent, path, H5T_NATIVE_DOUBLE, space_of(shape));
  Id dataset =
      create_dataset(parent, path, H5T_NATIVE_DOUBLE, space_of(shape), checked_chunks(shape, shape[0]));
  check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return dataset;
}

Shape shape_of(hid_t dataset) {
  const Id space(H5Dget_space(dataset));
  Shape shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

Series::Series(hid_t parent, const std::string& path, const Shape& row)
    : dataset_(open(parent, path)), shape_(shape_of(dataset_)) {
  if (shape_.empty() || !std::ranges::equal(std::span(shape_).subspan(1), row)) {
    throw RunError(path + " has the wrong shape");
  }
}

Series::Series(hid_t parent, const std::string& path, const Shape& row, hid_t type, hsize_t chunk_values) {
  if (exists(parent, path)) {
    *this = Series(parent, path, row);
    return;
  }
  shape_ = {0};
  shape_.insert(shape_.end(), row.begin(), row.end());
  Shape limits = shape_;
  limits[0] = H5S_UNLIMITED;
  dataset_ = create_dataset(parent, path, type, space_of(shape_, limits.data()),
                            checked_chunks(shape_, chunk_values / values_in_row(shape_)));
}

void Series::resize(hsize_t rows) {
  shape_[0] = rows;
  check(H5Dset_extent(dataset_, shape_.data()));
}

std::pair<Id, Id> Series::select(hsize_t first, hsize_t count) const {
  Shape start(shape_.size());
  Shape extent = shape_;
  start[0] = first;
  extent[0] = count;
  Id stored(H5Dget_space(dataset_));
  check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr));
  return {space_of(extent), std::move(stored)};
}

void Series::append(hid_t type, const void* values, hsize_t count) {
  resize(rows() + count);
  const auto [memory, stored] = select(rows() - count, count);
  check(H5Dwrite(dataset_, type, memory, stored, H5P_DEFAULT, values));
}

void Series::read(hid_t type, hsize_t first, hsize_t count, void* values) const {
  if (count == 0) return;
  const auto [memory, stored] = select(first, count);
  check(H5Dread(dataset_, type, memory, stored, H5P_DEFAULT, values));
}

}  // namespace carom::h5
