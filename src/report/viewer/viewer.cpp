#include "report/viewer/viewer.hpp"

#include <fmt/format.h>

#include "carom/errors.hpp"
#include "report/plot.hpp"
#include "report/viewer/columns.hpp"
#include "viewer_sources.hpp"

namespace carom::report {

Html viewer(const Footage& footage) {
  const StoredFrame last = footage.frame(footage.count - 1);
  const Film film = film_of(footage, last);
  // The script swaps the still picture for the rest once it has all it needs.
  return element(
      "div",
      Html{fmt::format("<style>{}</style>", viewer_style)} +
          picture(frame_title(footage, last), last.system, last.properties) +
          element("template", Html{std::string(viewer_markup)} + element("p", film.extent, "extent")) +
          Html{fmt::format(R"(<script type="application/json">{}</script><script>{}</script>)", film.json,
                           viewer_script)},
      "viewer");
}

Html viewer(const ResultReader& reader, const Summary& summary) {
  Footage footage{reader.frame_count(), [&](std::size_t index) { return reader.frame(index); }};
  for (const StageSummary& stage : summary.stages) footage.stage_names.push_back(stage.name);
  return footage.count == 0 ? Html{} : viewer(footage);
}

Html frame_page(StoredFrame frame) {
  System& system = frame.system;
  const auto is_size = [](double length) { return length > 0 && std::isfinite(length); };
  for (int axis = 0; axis < system.box.dimensions; ++axis) {
    if (!is_size(system.box.length[axis])) throw InputError("the box has no volume");
  }
  for (std::size_t id = 0; id < system.size(); ++id) {
    // `wrap` counts box lengths in 32 bits.
    if (!is_size(system.radius[id]) || !(norm(system.box.edges().fractions(system.position[id])) < 2e9))
      throw InputError(fmt::format("particle {} has impossible values", id));
    Wraps unused{};
    system.position[id] = wrap(system.box, system.position[id], unused);
  }
  return document("Carom", element("div", viewer({1, [&](std::size_t) { return frame; }}), "alone"));
}

std::string viewer_script_source() {
  std::string bytes;
  for (std::size_t at = 0; at < viewer_script_sha256.size(); at += 2)
    bytes += static_cast<char>(std::stoi(std::string(viewer_script_sha256.substr(at, 2)), nullptr, 16));
  return fmt::format("'sha256-{}'", base64(bytes));
}

}  // namespace carom::report
