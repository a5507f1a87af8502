#include "report/viewer/film.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/plot.hpp"
#include "report/viewer/columns.hpp"
#include "report/viewer/quantities.hpp"
#include "report/viewer/thinning.hpp"
#include "report/viewer/viewpoint.hpp"

namespace carom::report {
namespace {

using Ids = std::vector<std::uint32_t>;

std::string inert_text(const Json& json) {
  std::string text;
  // A name from a file need not be UTF-8.
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

Json triple(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

/// A sphere has no direction.
Json body(const Obstacle& solid) {
  return {{"flat", solid.shape == Shape::plane},
          {"centre", triple(solid.centre)},
          {"direction", triple(solid.shape == Shape::sphere ? Vec3{} : solid.direction)},
          {"radius", solid.radius}};
}

/// The box and what stands in it. Its `anchor` is the point that is to stay still from frame to frame.
Json scenery(const System& system) {
  const Box& box = system.box;
  Vec3 corner;
  Edges edges = box.edges();
  Vec3 anchor = edges.times({0.5, 0.5, 0.5});
  Json walls = Json::array();
  Json periodic = Json::array();
  for (int axis = 0; axis < 3; ++axis) {
    // During a vibration the box's faces are stored at rest, and not where the walls are.
    const Swing& low = system.swings[2 * axis];
    const Swing& high = system.swings[2 * axis + 1];
    corner[axis] = low.displacement - low.face;
    edges.length[axis] += high.displacement - high.face - corner[axis];
    if (box.has_flat_walls(axis)) anchor[axis] = -low.face;
    walls.push_back(box.has_flat_walls(axis));
    periodic.push_back(box.periodic(axis));
  }
  Json container;
  if (box.container.exists()) {
    Vec3 direction;
    if (box.container.axis < box.dimensions) direction[box.container.axis] = 1;
    container = body({box.container.shape, 0.5 * box.length, direction, box.container.diameter / 2});
  }
  Json obstacles = Json::array();
  for (Obstacle obstacle : system.obstacles) {
    Wraps unused{};
    obstacle.centre = wrap(box, obstacle.centre, unused);
    obstacles.push_back(body(obstacle));
  }
  return {{"corner", triple(corner)},
          {"edges",
           {triple(edges.times({1, 0, 0})), triple(edges.times({0, 1, 0})), triple(edges.times({0, 0, 1}))}},
          {"anchor", triple(anchor)},
          {"walls", walls},
          {"periodic", periodic},
          {"container", container},
          {"obstacles", obstacles}};
}

/// The ends of up to `most` bonds between the particles `ids`, as places in that list, in four bytes each.
std::string bond_ends(const System& system, const Ids& ids, std::size_t most) {
  const auto place_of = [&](std::uint32_t id) { return std::ranges::lower_bound(ids, id) - ids.begin(); };
  std::vector<std::array<std::ptrdiff_t, 2>> kept;
  for (const Bond& bond : system.interactions.bonds) {
    if (!std::ranges::binary_search(ids, bond.first) || !std::ranges::binary_search(ids, bond.second))
      continue;
    kept.push_back({place_of(bond.first), place_of(bond.second)});
  }
  std::string bytes;
  const std::size_t shown = std::min(kept.size(), most);
  for (std::size_t k = 0; k < shown; ++k) {
    for (const std::ptrdiff_t end : kept[k * kept.size() / shown]) {
      for (int byte = 0; byte < 4; ++byte) bytes += static_cast<char>(end >> 8 * byte & 255);
    }
  }
  return bytes;
}

/// Packed frames, the last first.
struct Reel {
  ColumnStore columns;
  std::vector<Json> frames;
  /// Of the quantities that have them, by name.
  Json labels = Json::object();
  std::size_t frame_bytes = 0;

  [[nodiscard]] std::size_t bytes() const { return columns.bytes() + frame_bytes; }

  void add(const Footage& footage, const StoredFrame& frame, const Ids& ids) {
    const System& system = frame.system;
    const auto column = [&](const auto& value_of) {
      std::vector<double> values(ids.size());
      std::ranges::transform(ids, values.begin(), value_of);
      return columns.add(values);
    };
    Json position = Json::array();
    for (int axis = 0; axis < 3; ++axis)
      position.push_back(column([&](std::uint32_t id) { return system.position[id][axis]; }));
    Json quantities = Json::array();
    for (const Quantity& quantity : quantities_of(system, frame.properties, ids)) {
      const Json values = columns.add(quantity.values);
      if (!values.is_null()) quantities.push_back(Json::array({quantity.name, values}));
      if (!quantity.labels.empty() && !labels.contains(quantity.name)) {
        labels[quantity.name] = quantity.labels;
        frame_bytes += inert_text(quantity.labels).size();
      }
    }
    frames.push_back({{"title", frame_title(footage, frame)},
                      {"stage", frame.stage},
                      {"box", scenery(system)},
                      {"position", position},
                      {"diameter", column([&](std::uint32_t id) { return 2 * system.radius[id]; })},
                      {"quantities", quantities}});
    frame_bytes += inert_text(frames.back()).size() + 1;
  }
};

/// Evenly spaced frames that fit into `room` bytes, and the last one in any case.
Reel fitting_reel(const Footage& footage, const StoredFrame& last, const Ids& ids, std::size_t most,
                  std::size_t room) {
  // What a frame takes depends on its stage, and is known only once it is packed. So a try that overflows
  // says how many the next one may have.
  while (true) {
    std::vector<std::size_t> indices = sample_of_frames(footage.count, most);
    const std::size_t wanted = indices.size();
    Reel reel;
    reel.add(footage, last, ids);
    std::size_t latest = 0;
    for (indices.pop_back(); !indices.empty() && reel.bytes() <= room; indices.pop_back()) {
      const std::size_t before = reel.bytes();
      reel.add(footage, footage.frame(indices.back()), ids);
      latest = reel.bytes() - before;
    }
    if (reel.bytes() <= room || wanted == 1) return reel;
    const std::size_t needed = reel.bytes() + indices.size() * latest;
    most = std::min(wanted * room / needed, wanted * 9 / 10);
  }
}

/// Such as "all 20 frames", or "5 of 20 frames".
std::string share(std::size_t shown, std::size_t all, std::string_view thing) {
  const auto grouped = [](std::size_t value) { return count(static_cast<std::int64_t>(value)); };
  if (all == 1) return fmt::format("1 {}", thing);
  return fmt::format("{} {} {}s", shown == all ? "all" : grouped(shown) + " of", grouped(all), thing);
}

}  // namespace

std::string frame_title(const Footage& footage, const StoredFrame& frame) {
  if (frame.stage >= footage.stage_names.size()) return "At time " + number(frame.time);
  return fmt::format("Stage {}, at time {}", footage.stage_names[frame.stage], number(frame.time));
}

Film film_of(const Footage& footage, const StoredFrame& last, const FilmLimits& limits) {
  const System& system = last.system;
  const std::vector<Quantity> quantities = quantities_of(system, last.properties, {});
  // A frame may take half of the bytes. A number takes under 3, and a particle has 4 beside its quantities.
  const Ids ids = sample_of_particles(
      system, std::clamp<std::size_t>(limits.bytes / 2 / (3 * (4 + quantities.size())), 1, limits.particles));
  const std::string ends = bond_ends(system, ids, limits.bonds);

  const Viewpoint viewpoint = viewpoint_of(system);
  Json palette = Json::array();
  for (std::size_t index = 0; index < palette_size; ++index) palette.push_back(colour(index));
  Json film{
      {"dimensions", system.box.dimensions},
      {"particles", ids.size()},
      {"viewpoint", {{"up", viewpoint.up}, {"turn", viewpoint.turn}, {"elevation", viewpoint.elevation}}},
      {"palette", palette},
      {"leading", leading_quantity(quantities).name},
      {"bonds", base64(ends)}};

  constexpr std::size_t punctuation = 100;
  const std::size_t taken = std::min(limits.bytes, inert_text(film).size() + punctuation);
  Reel reel = fitting_reel(footage, last, ids, limits.frames, limits.bytes - taken);
  std::ranges::reverse(reel.frames);
  film["frames"] = reel.frames;
  film["labels"] = reel.labels;
  film["arrays"] = reel.columns.arrays();

  const std::size_t bonds = system.interactions.bonds.size();
  const std::size_t shown_bonds = ends.size() / 8;
  const bool is_thinned =
      ids.size() < system.size() || shown_bonds < bonds || reel.frames.size() < footage.count;
  return {inert_text(film), fmt::format("{}{}{}{}, {}", is_thinned ? "Thinned to keep the page small: " : "",
                                        ids.size() < system.size() ? "a random " : "",
                                        share(ids.size(), system.size(), "particle"),
                                        bonds > 0 ? ", " + share(shown_bonds, bonds, "bond") : "",
                                        share(reel.frames.size(), footage.count, "frame"))};
}

}  // namespace carom::report
