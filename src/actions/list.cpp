#include <algorithm>

#include "actions/action.hpp"
#include "actions/held_temperature.hpp"
#include "carom/measure/table.hpp"

namespace carom {

std::span<const Action* const> every_action() {
  static const std::array all{&kicks_action, &held_temperature_action, &barostat_action, &swaps_action,
                              &renewal_action};
  static_assert(all.size() <= Actions::capacity);
  return all;
}

Actions actions_of(const Physics& physics) {
  Actions own;
  for (const Action* action : every_action()) {
    if (action->is_in(physics)) own.add(action);
  }
  return own;
}

Bath bath_of(const Physics& physics) {
  const double wall = std::ranges::max(physics.wall_temperature);
  Bath bath{0, wall, wall};
  for (const Action* action : actions_of(physics)) action->add_to_bath(physics, bath);
  return bath;
}

const Handover* handover_for(const Action& action, const Handovers& handovers) {
  const auto last = std::find_if(handovers.rbegin(), handovers.rend(), [&](const Handover& left) {
    return action.is_in(left.physics) && action.windows(left.physics, left.progress).every > 0;
  });
  return last != handovers.rend() ? &*last : nullptr;
}

void add_handover(const Handover& left, Handovers& handovers) {
  handovers.push_back(left);
  for (auto stage = handovers.begin(); stage != handovers.end();) {
    const auto needs_it = [&](const Action* action) { return handover_for(*action, handovers) == &*stage; };
    stage = std::ranges::any_of(every_action(), needs_it) ? stage + 1 : handovers.erase(stage);
  }
}

std::vector<double> StageRecord::series(std::string_view name) const {
  const auto column = std::ranges::find(blocks.columns, name, &Column::name);
  return column != blocks.columns.end() ? column->values : std::vector<double>{};
}

}  // namespace carom
