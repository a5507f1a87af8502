// Whole runs and sweeps, the reading of results, and the page that shows a frame.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.hpp"
#include "io/result_reader.hpp"
#include "report/viewer/viewer.hpp"
#include "simulation/output_path.hpp"
#include "stepping.hpp"
#include "sweep/sweep.hpp"

namespace carom::python {
namespace {

using Path = std::filesystem::path;

/// A reader that stayed open would hold up the run that writes the file.
template <class Reading>
auto read_result(const Path& path, nb::handle tick, const Reading& reading) {
  std::invoke_result_t<Reading, const ResultReader&> value;
  Watch(tick).run([&] { value = reading(ResultReader(path)); });
  return value;
}

void bind_reading(nb::module_& module) {
  module.def("read_head", [](const Path& path, bool with_summary, nb::handle tick) {
    const auto [summary, config, frames] = read_result(path, tick, [&](const ResultReader& reader) {
      return std::tuple(with_summary ? to_json(reader.summary()) : "", reader.config(), reader.frame_count());
    });
    return nb::make_tuple(summary, to_text(config), frames);
  });
  module.def("read_frame", [](const Path& path, std::size_t index, nb::handle tick) {
    const StoredFrame frame =
        read_result(path, tick, [&](const ResultReader& reader) { return reader.frame(index); });
    nb::dict fields = read_fields(frame.system);
    fields["time"] = frame.time;
    fields["step"] = index;
    fields["properties"] = property_arrays(frame.properties);
    return fields;
  });
  module.def("read_table_names", [](const Path& path, const std::string& stage, nb::handle tick) {
    nb::list texts;
    for (const std::string& name : read_result(
             path, tick, [&](const ResultReader& reader) { return reader.measurement_names(stage); })) {
      texts.append(to_text(name));
    }
    return texts;
  });
  module.def("read_table",
             [](const Path& path, const std::string& stage, const std::string& name, nb::handle tick) {
               return table_parts(read_result(
                   path, tick, [&](const ResultReader& reader) { return reader.measurement(stage, name); }));
             });
  module.def("read_observables", [](const Path& path, nb::handle tick) {
    return table_parts(
        read_result(path, tick, [](const ResultReader& reader) { return reader.observables(); }));
  });
  module.def("read_events", [](const Path& path, const std::string& stage, nb::handle tick) -> nb::object {
    bool has_passages = false;
    const auto events = read_result(path, tick, [&](const ResultReader& reader) {
      has_passages = reader.has_passages(stage);
      const std::optional<std::size_t> count = reader.event_count(stage);
      return count ? std::optional(reader.events(stage, 0, *count)) : std::nullopt;
    });
    // The layout that carom.results gives to NumPy.
    static_assert(sizeof(EventRecord) == 72);
    if (!events) return nb::none();
    return nb::make_tuple(nb::bytes(events->data(), events->size() * sizeof(EventRecord)), has_passages);
  });
}

nb::object frame_page(const nb::dict& fields, nb::handle tick) {
  StoredFrame frame;
  frame.time = nb::cast<double>(fields["time"]);
  write_fields(frame.system, fields);
  frame.properties = to_properties(nb::cast<nb::dict>(fields["properties"]));
  report::Html page;
  Watch(tick).run([&] { page = report::frame_page(std::move(frame)); });
  return to_text(page.markup);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("run", [](const Config& config, const RunOptions& options, nb::handle tick) {
    const Watch watch(tick);
    watch.run([&] { simulate(config, watch.hook(options)); });
    return output_path(config, options);
  });
  module.def("sweep", [](const Config& config, const std::optional<std::string>& task,
                         const RunOptions& options, nb::handle tick) {
    std::optional<sweep::Share> share;
    if (task) share = sweep::Share::parse(*task);
    std::optional<sweep::SweepResult> result;
    const Watch watch(tick);
    watch.run([&] { result = sweep::run_sweep(config, share, watch.hook(options)); });
    // Under MPI only rank 0 has counted the members.
    return nb::make_tuple(
        sweep::sweep_folder(config, options),
        result ? nb::object(nb::make_tuple(result->counts.members, result->counts.failed)) : nb::none());
  });
  module.def("frame_page", frame_page);
  bind_reading(module);
}

}  // namespace carom::python
