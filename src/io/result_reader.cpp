#include "io/result_reader.hpp"

#include <algorithm>
#include <string_view>

#include "io/layout.hpp"
#include "io/result_parts.hpp"
#include "io/summary_json.hpp"

namespace carom {
namespace {

bool has_hdf5_signature(const JournaledFile& file) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::string start(signature.size(), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  return start == signature;
}

Column read_column(hid_t group, const std::string& name) {
  Column column{name, {}, {}};
  const h5::Id dataset = h5::open(group, name);
  if (h5::has_attribute(dataset, "series")) column.series = h5::texts(dataset, "series");
  const h5::Shape row = column.series.empty() ? h5::Shape{} : h5::Shape{column.width()};
  column.values = read_rows<double>(group, name, row, 0, h5::Series(group, name, row).rows());
  return column;
}

Box read_box(hid_t file, std::size_t frame) {
  Box box;
  box.dimensions = h5::integer(h5::open(file, "carom"), "dimensions") == 2 ? 2 : 3;
  const auto edges = read_rows<double, Vec3>(file, layout::element("box/edges/value"), {3, 3}, frame);
  const auto boundary = h5::texts(h5::open(file, layout::element("box")), "boundary");
  if (boundary.size() != 3) throw RunError("the box does not have three boundaries");
  for (int axis = 0; axis < box.dimensions; ++axis) {
    box.length[axis] = edges[axis][axis];
    box.walled[axis] = boundary[axis] == "none";
    if (!box.walled[axis] && boundary[axis] != "periodic") throw RunError("a boundary is of no known kind");
    if (!(box.length[axis] > 0 && box.length[axis] < never)) throw RunError("the box has no volume");
  }
  box.tilt = {edges[1].x, edges[2].x, edges[2].y};
  if (!std::isfinite(box.tilt.xy + box.tilt.xz + box.tilt.yz))
    throw RunError("the box has an impossible tilt");
  return box;
}

System read_system(hid_t file, std::size_t frame) {
  const h5::Shape shape = h5::shape_of(h5::open(file, layout::element("position/value")));
  if (shape.size() != 3 || shape[1] > max_particles) throw RunError("the positions have the wrong shape");
  const hsize_t n = shape[1];
  System system;
  system.box = read_box(file, frame);
  system.position = read_rows<double, Vec3>(file, layout::element("position/value"), {n, 3}, frame);
  system.velocity = read_rows<double, Vec3>(file, layout::element("velocity/value"), {n, 3}, frame);
  system.radius = read_rows<double>(file, layout::element("radius/value"), {n}, frame);
  system.mass = read_rows<double>(file, layout::element("mass/value"), {n}, frame);
  system.species = read_rows<std::int32_t>(file, layout::element("species/value"), {n}, frame);
  system.species_names = h5::read_texts(file, layout::species_names);
  system.wraps.resize(n);
  // Brownian particles have none.
  if (std::ranges::all_of(system.velocity, [](Vec3 velocity) { return std::isnan(velocity.x); }))
    system.velocity.clear();
  for (std::size_t i = 0; i < n; ++i) {
    const double speed = system.velocity.empty() ? 0 : norm(system.velocity[i]);
    const bool sound = std::isfinite(norm(system.position[i]) + speed) && system.radius[i] > 0 &&
                       system.mass[i] > 0 &&
                       static_cast<std::size_t>(system.species[i]) < system.species_names.size();
    if (!sound) throw RunError("particle " + std::to_string(i) + " has impossible values");
    system.position[i] = wrap(system.box, system.position[i], system.wraps[i]);
  }
  system.interactions = read_interactions(file, frame, system);
  return system;
}

}  // namespace

bool looks_like_result(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path) || std::filesystem::file_size(path) == 0) return false;
  const JournaledFile file(path, JournaledFile::Access::read);
  return file.blank() || has_hdf5_signature(file);
}

struct ResultReader::Contents {
  std::unique_ptr<JournaledFile> owned;
  const JournaledFile* source = nullptr;
  std::string name;
  h5::Id file;

  template <class Reading>
  auto read(const Reading& reading) const {
    const auto held = h5::lock();
    try {
      return reading(static_cast<hid_t>(file));
    } catch (const RunError& error) {
      if (source->changed()) {
        throw InputError(name + " changed while it was being read; try again (" + error.what() + ")");
      }
      throw InputError(name + " is damaged: " + error.what());
    }
  }

  void open(JournaledFile& bytes) {
    source = &bytes;
    name = bytes.path().string();
    if (bytes.blank()) throw InputError(name + " holds nothing yet");
    if (!has_hdf5_signature(bytes)) throw InputError(name + " is not a Carom result");
    file = read([&](hid_t) { return h5::open_file(bytes, false); });
    const std::int64_t format = read([&](hid_t root) {
      if (!h5::exists(root, "carom")) throw InputError(name + " is an HDF5 file, but not a Carom result");
      return h5::integer(h5::open(root, "carom"), "format");
    });
    if (format > layout::format) {
      throw InputError(name + " has result format " + std::to_string(format) +
                       ", and Carom " CAROM_VERSION " reads formats up to " + std::to_string(layout::format) +
                       ": use a newer Carom");
    }
  }
};

ResultReader::ResultReader(const std::filesystem::path& path) : contents_(std::make_unique<Contents>()) {
  contents_->owned = std::make_unique<JournaledFile>(path, JournaledFile::Access::read);
  contents_->open(*contents_->owned);
}

ResultReader::ResultReader(JournaledFile& file) : contents_(std::make_unique<Contents>()) {
  contents_->open(file);
}

ResultReader::~ResultReader() = default;

std::string ResultReader::version() const {
  return contents_->read([](hid_t file) { return h5::text(h5::open(file, "parameters"), "version"); });
}

std::string ResultReader::config() const {
  return contents_->read([](hid_t file) { return h5::read_text(file, layout::config); });
}

std::vector<std::string> ResultReader::input_files() const {
  return contents_->read([](hid_t file) {
    const std::string path = "parameters/input_files";
    return h5::exists(file, path) ? h5::read_texts(file, path) : std::vector<std::string>{};
  });
}

Summary ResultReader::summary() const {
  return contents_->read([](hid_t file) { return summary_from_json(h5::read_text(file, layout::summary)); });
}

std::optional<bool> ResultReader::checkpointed() const {
  return contents_->read([](hid_t file) -> std::optional<bool> {
    const h5::Id own = h5::open(file, "carom");
    if (!h5::has_attribute(own, layout::checkpointed)) return std::nullopt;
    return h5::integer(own, layout::checkpointed) != 0;
  });
}

std::size_t ResultReader::frame_count() const {
  return contents_->read([](hid_t file) { return row_count(file, layout::frame_stage); });
}

StoredFrame ResultReader::frame(std::size_t index) const {
  if (index >= frame_count()) throw InputError(contents_->name + " has no frame " + std::to_string(index));
  return contents_->read([&](hid_t file) {
    StoredFrame stored{
        .time = read_rows<double>(file, layout::element("position/time"), {}, index)[0],
        .collisions = read_rows<std::int64_t>(file, layout::observable("collisions/value"), {}, index)[0],
        .stage = static_cast<std::size_t>(read_rows<std::int32_t>(file, layout::frame_stage, {}, index)[0]),
        .system = read_system(file, index)};
    read_extras(file, static_cast<std::int64_t>(index), stored);
    return stored;
  });
}

Table ResultReader::observables() const {
  const std::size_t frames = frame_count();
  Table table{"observables", "Observables", static_cast<std::int64_t>(frames), false, false, {}};
  contents_->read([&](hid_t file) {
    const auto add = [&](const std::string& name, const std::string& path) {
      table.columns.push_back({name, {}, read_rows<double>(file, path, {}, 0, frames)});
    };
    add("time", layout::element("position/time"));
    add("stage", layout::frame_stage);
    add("collisions", layout::observable("collisions/value"));
    for (const char* name : layout::observables) add(name, layout::observable(name) + "/value");
  });
  return table;
}

std::vector<std::string> ResultReader::measurement_names(const std::string& stage) const {
  return contents_->read([&](hid_t file) {
    std::vector<std::string> names;
    if (h5::exists(file, layout::stage(stage))) names = h5::children(h5::open(file, layout::stage(stage)));
    std::erase(names, layout::collision_log);
    return names;
  });
}

Table ResultReader::measurement(const std::string& stage, const std::string& name) const {
  return contents_->read([&](hid_t file) {
    const std::string path = layout::in_stage(stage, name);
    if (!h5::exists(file, path)) throw InputError(contents_->name + " has no /" + path);
    const h5::Id group = h5::open(file, path);
    Table table{.name = name,
                .title = h5::text(group, "title"),
                .samples = h5::integer(group, "samples"),
                .log_x = h5::integer(group, "log_x") != 0,
                .log_y = h5::integer(group, "log_y") != 0,
                .columns = {}};
    for (const std::string& column_name : h5::texts(group, "columns")) {
      const Column& column = table.columns.emplace_back(read_column(group, column_name));
      if (column.values.size() != table.rows() * column.width()) throw RunError(path + " is ragged");
    }
    return table;
  });
}

std::optional<std::size_t> ResultReader::event_count(const std::string& stage) const {
  return contents_->read([&](hid_t file) -> std::optional<std::size_t> {
    const std::string path = layout::in_stage(stage, layout::collision_log);
    if (!h5::exists(file, path)) return std::nullopt;
    return row_count(file, path + "/time");
  });
}

bool ResultReader::has_passages(const std::string& stage) const {
  return contents_->read([&](hid_t file) {
    return h5::exists(file, layout::in_stage(stage, layout::collision_log) + "/passage");
  });
}

std::vector<EventRecord> ResultReader::events(const std::string& stage, std::size_t first,
                                              std::size_t count) const {
  return contents_->read([&](hid_t file) {
    const h5::Id log = h5::open(file, layout::in_stage(stage, layout::collision_log));
    const auto time = read_rows<double>(log, "time", {}, first, count);
    const auto one = read_rows<std::int32_t>(log, "first", {}, first, count);
    const auto other = read_rows<std::int32_t>(log, "second", {}, first, count);
    const auto one_velocity = read_rows<double, Vec3>(log, "first_velocity", {3}, first, count);
    const auto other_velocity = read_rows<double, Vec3>(log, "second_velocity", {3}, first, count);
    const auto passage = h5::exists(log, "passage")
                             ? read_rows<std::int32_t, Passage>(log, "passage", {}, first, count)
                             : std::vector<Passage>(count);
    std::vector<EventRecord> events(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (passage[i] < Passage::collision || passage[i] > Passage::bridging)
        throw RunError("an event has a passage of no known kind");
      events[i] = {time[i], one[i], other[i], one_velocity[i], other_velocity[i], passage[i]};
    }
    return events;
  });
}

}  // namespace carom
