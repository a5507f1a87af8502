#include "report/viewer/quantities.hpp"

#include <cmath>

namespace carom::report {
namespace {

bool varies(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end();
}

/// Turns the properties that sort particles into classes into indices of labels.
void label_classes(Quantity& quantity) {
  if (quantity.name == "cluster") quantity.labels = {"fluid", "largest solid cluster", "other solid"};
  if (quantity.name == "solid") quantity.labels = {"fluid", "solid"};
  if (quantity.name == "rattler") quantity.labels = {"in contact", "rattler"};
  if (quantity.labels.empty()) return;
  // Clusters are numbered from 0, and the fluid has -1.
  const double first = quantity.name == "cluster" ? -1 : 0;
  for (double& value : quantity.values)
    value = std::clamp(std::ceil(value - first), 0.0, static_cast<double>(quantity.labels.size() - 1));
}

}  // namespace

std::vector<Quantity> quantities_of(const System& system, std::span<const Property> properties,
                                    std::span<const std::uint32_t> ids) {
  std::vector<Quantity> all;
  const auto add = [&](const std::string& name, bool fixed_have_it, const auto& value_of) -> Quantity& {
    Quantity& quantity = all.emplace_back(Quantity{name, {}});
    for (const std::uint32_t id : ids)
      quantity.values.push_back(fixed_have_it || !system.is_fixed(id) ? value_of(id) : std::nan(""));
    return quantity;
  };
  add("species", true, [&](auto id) { return system.species[id]; }).labels = system.species_names;
  if (!system.velocity.empty()) add("speed", false, [&](auto id) { return norm(system.velocity[id]); });
  if (!system.spin.empty()) add("angular speed", false, [&](auto id) { return norm(system.spin[id]); });
  if (varies(system.radius)) add("diameter", true, [&](auto id) { return 2 * system.radius[id]; });
  if (varies(system.mass)) add("mass", true, [&](auto id) { return system.mass[id]; });
  for (int axis = 0; axis < system.box.dimensions && !system.direction.empty(); ++axis)
    add(std::string("direction_") + "xyz"[axis], false, [&](auto id) { return system.direction[id][axis]; });

  for (const Property& property : properties) {
    std::string name = property.name;
    while (std::ranges::count(all, name, &Quantity::name) > 0) name += " (property)";
    // A fixed particle has no order measured, and is stored with 0.
    const bool fixed_have_it = !(name.starts_with("q4") || name.starts_with("q6") || name.starts_with("ql") ||
                                 name.starts_with("psi") || name == "solid" || name == "cluster");
    label_classes(add(name, fixed_have_it, [&](auto id) { return property.values[id]; }));
  }
  return all;
}

const Quantity& leading_quantity(const std::vector<Quantity>& quantities) {
  for (const char* name : {"rattler", "cluster"}) {
    const auto found = std::ranges::find(quantities, name, &Quantity::name);
    if (found != quantities.end()) return *found;
  }
  return quantities.front();
}

}  // namespace carom::report
