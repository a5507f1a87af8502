#include "io/result_writer.hpp"

#include <cstdlib>
#include <optional>

#include "io/hdf5.hpp"
#include "io/layout.hpp"
#include "io/result_parts.hpp"

namespace carom {
namespace {

/// Small, because a sweep writes thousands of files of one frame each.
constexpr hsize_t frame_chunk = 64;
constexpr hsize_t log_chunk = 1024;

void write_metadata(hid_t file, const ResultHeader& header) {
  h5::set_integers(h5::group(file, "h5md"), "version", {1, 1});
  const char* user = std::getenv("USER");
  h5::set_fixed_text(h5::group(file, "h5md/author"), "name", user != nullptr ? user : "unknown");
  const h5::Id creator = h5::group(file, "h5md/creator");
  h5::set_fixed_text(creator, "name", "Carom");
  h5::set_fixed_text(creator, "version", CAROM_VERSION);
  const h5::Id units = h5::group(file, "h5md/modules/units");
  h5::set_integers(units, "version", {1, 0});
  // Not "SI", which has no symbol "Angstrom" and would claim that the numbers are lengths of that size.
  h5::set_fixed_text(units, "system", "MDAnalysis");

  const h5::Id box = h5::group(file, layout::element("box"));
  std::vector<std::string> boundary(3);
  for (int axis = 0; axis < 3; ++axis) boundary[axis] = header.box.periodic(axis) ? "periodic" : "none";
  h5::set_integer(box, "dimension", 3);
  h5::set_texts(box, "boundary", boundary);

  const h5::Id own = h5::group(file, "carom");
  h5::set_integer(own, layout::checkpointed, 0);
  h5::set_integer(own, "dimensions", header.box.dimensions);
  h5::write_texts(file, layout::species_names, header.species_names);
  h5::group(file, layout::stages);
  write_interactions(file, header.interactions);

  const h5::Id parameters = h5::group(file, "parameters");
  h5::set_text(parameters, "version", CAROM_VERSION);
  h5::set_text(parameters, "units",
               "Angstrom and ps are nominal: every number is in the config's own units, with k = 1.");
  if (!header.input_files.empty()) h5::write_texts(parameters, "input_files", header.input_files);
}

template <class T, class Member>
void append_member(h5::Series& series, std::span<const EventRecord> events, Member EventRecord::*member) {
  std::vector<Member> values;
  values.reserve(events.size());
  for (const EventRecord& event : events) values.push_back(event.*member);
  series.append<T>(values.data(), values.size());
}

struct LogDatasets {
  h5::Series time, first, second, first_velocity, second_velocity;
  std::optional<h5::Series> passage;

  LogDatasets(const h5::Id& group, bool has_passages)
      : time(group, "time", {}, H5T_NATIVE_DOUBLE, log_chunk),
        first(group, "first", {}, H5T_NATIVE_INT32, log_chunk),
        second(group, "second", {}, H5T_NATIVE_INT32, log_chunk),
        first_velocity(group, "first_velocity", {3}, H5T_NATIVE_DOUBLE, 3 * log_chunk),
        second_velocity(group, "second_velocity", {3}, H5T_NATIVE_DOUBLE, 3 * log_chunk) {
    if (has_passages) passage.emplace(group, "passage", h5::Shape{}, H5T_NATIVE_INT32, log_chunk);
  }
};

}  // namespace

struct ResultWriter::Datasets {
  explicit Datasets(JournaledFile& bytes)
      : file(h5::open_file(bytes, true)), config(bytes, file, layout::config), summary(bytes, file) {}

  h5::Id file;
  h5::GrowingText config;
  StoredSummary summary;
  /// The log last used stays open, and so keeps its last chunks in memory.
  std::optional<LogDatasets> open_log;
  std::string open_log_stage;
  h5::Series step, time, stage, edges, position, velocity, species, radius, mass, collisions;
  std::array<h5::Series, layout::observables.size()> observables;
  std::optional<h5::Series> bond_limits;
  bool has_passages = false;

  /// One H5MD element: its values, beside links to the steps and times that all share.
  h5::Series element(const std::string& path, const h5::Shape& row, hid_t type, const char* unit = nullptr) {
    const h5::Id group = h5::group(file, path);
    h5::Series values(group, "value", row, type, frame_chunk);
    if (!h5::exists(group, "step")) {
      h5::link(step.id(), group, "step");
      h5::link(time.id(), group, "time");
    }
    if (unit != nullptr && !h5::has_attribute(values.id(), "unit")) h5::set_text(values.id(), "unit", unit);
    return values;
  }

  LogDatasets& log(const std::string& stage_name) {
    if (!open_log || open_log_stage != stage_name) {
      open_log.emplace(h5::group(file, layout::in_stage(stage_name, layout::collision_log)), has_passages);
      open_log_stage = stage_name;
    }
    return *open_log;
  }
};

ResultWriter::ResultWriter(JournaledFile& file, const ResultHeader& header) : file_(file) {
  const bool is_new = file.blank();
  const auto held = h5::lock();
  datasets_ = std::make_unique<Datasets>(file);
  Datasets& d = *datasets_;
  if (is_new) write_metadata(d.file, header);
  h5::set_integer(h5::open(d.file, "carom"), "format", layout::format);
  write_config(header.config);

  const hid_t real = H5T_NATIVE_DOUBLE;
  const hsize_t n = header.particles;
  d.step = {d.file, layout::element("position/step"), {}, H5T_NATIVE_INT64, frame_chunk};
  d.time = {d.file, layout::element("position/time"), {}, real, frame_chunk};
  if (is_new) h5::set_text(d.time.id(), "unit", "ps");
  d.stage = {d.file, layout::frame_stage, {}, H5T_NATIVE_INT32, frame_chunk};
  d.edges = d.element(layout::element("box/edges"), {3, 3}, real, "Angstrom");
  d.position = d.element(layout::element("position"), {n, 3}, real, "Angstrom");
  d.velocity = d.element(layout::element("velocity"), {n, 3}, real, "Angstrom ps-1");
  d.species = d.element(layout::element("species"), {n}, H5T_NATIVE_INT32);
  d.radius = d.element(layout::element("radius"), {n}, real);
  d.mass = d.element(layout::element("mass"), {n}, real);
  d.collisions = d.element(layout::observable("collisions"), {}, H5T_NATIVE_INT64);
  for (std::size_t i = 0; i < d.observables.size(); ++i) {
    d.observables[i] = d.element(layout::observable(layout::observables[i]), {}, real);
  }
  if (const hsize_t bonds = header.interactions.bonds.size(); bonds > 0)
    d.bond_limits = d.element(layout::bond_limits, {bonds, 2}, real);
  d.has_passages = !header.interactions.plain();
}

ResultWriter::~ResultWriter() = default;

void ResultWriter::append_frame(const FrameView& frame) {
  const auto held = h5::lock();
  Datasets& d = *datasets_;
  const auto step = static_cast<std::int64_t>(d.step.rows());
  // Readers take a box of no depth for no box at all.
  const Vec3 length = frame.box.length;
  const std::array<Vec3, 3> edges{
      Vec3{length.x, 0, 0}, Vec3{frame.box.tilt.xy, length.y, 0},
      Vec3{frame.box.tilt.xz, frame.box.tilt.yz, frame.box.dimensions == 2 ? 1 : length.z}};
  const std::array values{frame.temperature, frame.packing_fraction, frame.kinetic_energy,
                          frame.potential_energy};
  d.step.append<std::int64_t>(&step);
  d.time.append<double>(&frame.time);
  d.stage.append<std::int32_t>(&frame.stage);
  d.edges.append<double>(edges.data());
  d.position.append<double>(frame.position.data());
  const std::vector<double> unknown(frame.velocity.empty() ? 3 * frame.position.size() : 0, std::nan(""));
  d.velocity.append<double>(unknown.empty() ? &frame.velocity.data()->x : unknown.data());
  d.species.append<std::int32_t>(frame.species.data());
  d.radius.append<double>(frame.radius.data());
  d.mass.append<double>(frame.mass.data());
  d.collisions.append<std::int64_t>(&frame.collisions);
  for (std::size_t i = 0; i < values.size(); ++i) d.observables[i].append<double>(&values[i]);
  if (d.bond_limits) append_bond_limits(*d.bond_limits, frame.bonds);
  if (frame.captures) append_captures(d.file, *frame.captures);
  append_extras(d.file, step, frame);
  file_.check();
}

void ResultWriter::append_events(const std::string& stage, std::span<const EventRecord> events) {
  const auto held = h5::lock();
  LogDatasets& log = datasets_->log(stage);
  append_member<double>(log.time, events, &EventRecord::time);
  append_member<std::int32_t>(log.first, events, &EventRecord::first);
  append_member<std::int32_t>(log.second, events, &EventRecord::second);
  append_member<double>(log.first_velocity, events, &EventRecord::first_velocity);
  append_member<double>(log.second_velocity, events, &EventRecord::second_velocity);
  if (log.passage) append_member<std::int32_t>(*log.passage, events, &EventRecord::passage);
  file_.check();
}

void ResultWriter::write_table(const std::string& stage, const Table& table) {
  const auto held = h5::lock();
  const std::string path = layout::in_stage(stage, table.name);
  h5::remove(datasets_->file, path);
  const h5::Id group = h5::group(datasets_->file, path);
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    h5::Shape shape{column.values.size() / column.width()};
    if (!column.series.empty()) shape.push_back(column.width());
    const h5::Id dataset = h5::write_array(group, column.name, shape, column.values);
    if (!column.series.empty()) h5::set_texts(dataset, "series", column.series);
    names.push_back(column.name);
  }
  h5::set_texts(group, "columns", names);
  h5::set_text(group, "title", table.title);
  h5::set_integer(group, "samples", table.samples);
  h5::set_integer(group, "log_x", table.log_x ? 1 : 0);
  h5::set_integer(group, "log_y", table.log_y ? 1 : 0);
}

void ResultWriter::write_summary_from(std::size_t first, const Summary& rest) {
  datasets_->summary.write_from(first, rest);
}

void ResultWriter::write_config(const std::string& text) {
  const auto held = h5::lock();
  datasets_->config.replace_end(0, text);
}

void ResultWriter::append_config(const std::string& text) {
  const auto held = h5::lock();
  datasets_->config.replace_end(datasets_->config.size(), text);
}

void ResultWriter::note_checkpoint() {
  const auto held = h5::lock();
  h5::set_integer(h5::open(datasets_->file, "carom"), layout::checkpointed, 1);
}

void ResultWriter::keep_frames(std::int64_t count) {
  const auto held = h5::lock();
  Datasets& d = *datasets_;
  for (h5::Series* series : {&d.step, &d.time, &d.stage, &d.edges, &d.position, &d.velocity, &d.species,
                             &d.radius, &d.mass, &d.collisions}) {
    series->resize(count);
  }
  for (h5::Series& series : d.observables) series.resize(count);
  if (d.bond_limits) d.bond_limits->resize(count);
  keep_extras(d.file, count);
  keep_captures(d.file, count);
}

void ResultWriter::keep_events(const std::string& stage, std::int64_t count) {
  const auto held = h5::lock();
  LogDatasets& log = datasets_->log(stage);
  for (h5::Series* series : {&log.time, &log.first, &log.second, &log.first_velocity, &log.second_velocity}) {
    series->resize(count);
  }
  if (log.passage) log.passage->resize(count);
}

void ResultWriter::remove_stage(const std::string& stage) {
  const auto held = h5::lock();
  if (datasets_->open_log_stage == stage) datasets_->open_log.reset();
  h5::remove(datasets_->file, layout::stage(stage));
}

void ResultWriter::flush() {
  const auto held = h5::lock();
  h5::check(H5Fflush(datasets_->file, H5F_SCOPE_LOCAL));
}

void ResultWriter::commit(bool durable) {
  flush();
  file_.commit(durable);
}

}  // namespace carom
