
#include <algorithm>

#include "io/layout.hpp"
#include "io/result_parts.hpp"

namespace carom {
namespace {

constexpr const char* container_path = "carom/container";
constexpr const char* obstacles_path = "carom/obstacles";
constexpr const char* materials_path = "carom/materials";
constexpr const char* swings_path = "carom/vibration";
constexpr const char* spin_name = "angular_velocity";
constexpr const char* direction_name = "direction";
constexpr std::array property_names{"q6_average", "q4_average", "q6",      "q4",         "psi6", "solid",
                                    "cluster",    "contacts",   "rattler", "ql_average", "ql",   "psi"};

/// The shape's number, the centre, the direction and the radius. Rows that are not in use have the shape 0.
using ObstacleRow = std::array<double, 8>;

std::vector<std::string> extra_paths() {
  std::vector<std::string> paths{container_path,
                                 obstacles_path,
                                 materials_path,
                                 swings_path,
                                 layout::element(spin_name),
                                 layout::element(direction_name)};
  for (const char* name : property_names) paths.push_back(layout::element(name));
  return paths;
}

/// The first row whose step is not below this one, and whether it is that step's.
std::pair<hsize_t, bool> find_step(hid_t file, const std::string& path, std::int64_t step) {
  const h5::Series steps(file, path + "/step", {});
  const auto step_at = [&](hsize_t row) {
    std::int64_t value = 0;
    steps.read<std::int64_t>(row, 1, &value);
    return value;
  };
  hsize_t low = 0;
  for (hsize_t high = steps.rows(); low < high;) {
    const hsize_t middle = (low + high) / 2;
    step_at(middle) < step ? low = middle + 1 : high = middle;
  }
  return {low, low < steps.rows() && step_at(low) == step};
}

template <class Value>
std::vector<Value> read_extra(hid_t file, const std::string& path, std::int64_t step, const h5::Shape& row) {
  if (!h5::exists(file, path)) return {};
  const auto [index, is_there] = find_step(file, path, step);
  return is_there ? read_rows<double, Value>(file, path + "/value", row, index) : std::vector<Value>{};
}

Shape stored_shape(double number) {
  if (number != 1 && number != 2 && number != 3) throw RunError("a shape is of no known kind");
  return static_cast<Shape>(static_cast<int>(number));
}

}  // namespace

void append_extras(hid_t file, std::int64_t step, const FrameView& frame) {
  const auto append = [&](const std::string& path, const h5::Shape& row, const void* values) {
    constexpr hsize_t chunk = 64;
    const h5::Id group = h5::group(file, path);
    h5::Series(group, "step", {}, H5T_NATIVE_INT64, chunk).append<std::int64_t>(&step);
    h5::Series(group, "time", {}, H5T_NATIVE_DOUBLE, chunk).append<double>(&frame.time);
    h5::Series(group, "value", row, H5T_NATIVE_DOUBLE, chunk).append<double>(values);
  };
  if (const Container& container = frame.box.container; container.exists())
    append(container_path, {3},
           std::array<double, 3>{static_cast<double>(container.shape), static_cast<double>(container.axis),
                                 container.diameter}
               .data());
  std::vector<ObstacleRow> obstacles;
  for (const auto& [shape, centre, direction, radius] : frame.obstacles)
    obstacles.push_back({static_cast<double>(shape), centre.x, centre.y, centre.z, direction.x, direction.y,
                         direction.z, radius});
  obstacles.resize(max_obstacles);
  if (!frame.obstacles.empty()) append(obstacles_path, {max_obstacles, 8}, obstacles.data());
  std::vector<std::array<double, 2>> materials;
  for (const Material& material : frame.materials)
    materials.push_back({material.inertia, material.fixed ? 1.0 : 0.0});
  materials.resize(frame.species_count);
  if (std::ranges::count(frame.materials, Material{}) < std::ssize(frame.materials))
    append(materials_path, {frame.species_count, 2}, materials.data());

  if (frame.swings != Swings{}) append(swings_path, {wall_count, 3}, frame.swings.data());
  if (!frame.spin.empty()) append(layout::element(spin_name), {frame.spin.size(), 3}, frame.spin.data());
  if (!frame.direction.empty())
    append(layout::element(direction_name), {frame.direction.size(), 3}, frame.direction.data());
  for (const Property& property : frame.properties)
    append(layout::element(property.name), {property.values.size()}, property.values.data());
}

void keep_extras(hid_t file, std::int64_t count) {
  for (const std::string& path : extra_paths()) {
    if (!h5::exists(file, path)) continue;
    const hsize_t rows = find_step(file, path, count).first;
    for (const char* part : {"/step", "/time", "/value"}) {
      const h5::Shape shape = h5::shape_of(h5::open(file, path + part));
      h5::Series(file, path + part, {shape.begin() + 1, shape.end()}).resize(rows);
    }
  }
}

void read_extras(hid_t file, std::int64_t step, StoredFrame& frame) {
  System& system = frame.system;
  if (const auto row = read_extra<double>(file, container_path, step, {3}); !row.empty())
    system.box.container = {stored_shape(row[0]), row[1] == 0 ? 0 : row[1] == 1 ? 1 : 2, row[2]};
  for (const ObstacleRow& row : read_extra<ObstacleRow>(file, obstacles_path, step, {max_obstacles, 8})) {
    if (row[0] != 0)
      system.obstacles.push_back(
          {stored_shape(row[0]), {row[1], row[2], row[3]}, {row[4], row[5], row[6]}, row[7]});
  }
  for (const auto& [inertia, fixed] :
       read_extra<std::array<double, 2>>(file, materials_path, step, {system.species_names.size(), 2}))
    system.materials.push_back({inertia, fixed != 0});
  std::ranges::copy(read_extra<Swing>(file, swings_path, step, {wall_count, 3}), system.swings.begin());
  for (const auto& [phase, displacement, face] : system.swings) {
    if (!(phase >= 0 && phase <= 1) || !std::isfinite(displacement + face))
      throw RunError("a wall's vibration is impossible");
  }
  system.spin = read_extra<Vec3>(file, layout::element(spin_name), step, {system.size(), 3});
  system.direction = read_extra<Vec3>(file, layout::element(direction_name), step, {system.size(), 3});
  for (const Vec3 direction : system.direction) {
    if (!std::isfinite(norm(direction))) throw RunError("a direction is impossible");
  }
  for (const char* name : property_names) {
    if (auto values = read_extra<double>(file, layout::element(name), step, {system.size()}); !values.empty())
      frame.properties.push_back({name, std::move(values)});
  }
}

}  // namespace carom
