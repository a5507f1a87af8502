// Any bytes are either refused, or give frames that survive an export unchanged.

#include <algorithm>
#include <sstream>

#include "carom/errors.hpp"
#include "formats/frame_reader.hpp"
#include "formats/frame_writer.hpp"

namespace {

std::optional<carom::System> last_system(const std::string& text, const char* name) {
  carom::FrameReader reader(std::make_unique<std::istringstream>(text), name);
  std::optional<carom::System> system;
  while (auto frame = reader.next()) system = carom::to_system(std::move(*frame), name);
  return system;
}

/// Set-up refuses any other system, and a reader may wrap or shift its positions.
bool between_walls(const carom::System& system) {
  return std::all_of(system.position.begin(), system.position.end(), [&](carom::Vec3 position) {
    for (int axis = 0; axis < 3; ++axis) {
      if (system.box.walled[axis] && (position[axis] <= 0 || position[axis] >= system.box.length[axis]))
        return false;
    }
    return true;
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  std::optional<carom::System> system;
  try {
    carom::FrameReader(std::make_unique<std::istringstream>(text), CAROM_FUZZ_FILE).frame(-1);
    system = last_system(text, CAROM_FUZZ_FILE);
  } catch (const carom::InputError&) {
    return 0;
  }
  if (!system) return 0;
  const char* const name = std::array{"a.xyz", "a.dump", "a.sph", "a.csv", "a.data"}[size % 5];
  std::ostringstream out;
  carom::write_frame(out, carom::export_format(name).value(), *system);
  const carom::System again = last_system(out.str(), name).value();
  if (again.radius != system->radius || again.species != system->species) std::abort();
  const auto same_ids = [](const carom::Bond& a, const carom::Bond& b) {
    return a.first == b.first && a.second == b.second;
  };
  if (holds_bonds(carom::export_format(name).value()) &&
      !std::ranges::equal(again.interactions.bonds, system->interactions.bonds, same_ids))
    std::abort();
  // A tilted box comes back only to within rounding, and a table has its tilts only if asked to.
  const bool keeps_positions =
      !system->box.tilt.any() && again.box.dimensions == system->box.dimensions && between_walls(*system);
  if (keeps_positions && again.position != system->position) std::abort();
  return 0;
}
