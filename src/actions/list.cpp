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

std::vector<double> StageRecord::series(std::string_view name) const {
  const auto column = std::ranges::find(blocks.columns, name, &Column::name);
  return column != blocks.columns.end() ? column->values : std::vector<double>{};
}

}  // namespace carom
