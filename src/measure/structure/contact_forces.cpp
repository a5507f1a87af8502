#include "measure/structure/contact_forces.hpp"

#include <algorithm>
#include <numeric>

#include "measure/descriptor.hpp"

namespace carom {
namespace {

constexpr std::int64_t default_collisions_per_particle = 200;

/// In the order of `contacts.list`, over their mean.
std::vector<double> relative_forces(const System& packing, const Contacts& contacts,
                                    std::int64_t collisions_per_particle,
                                    const std::shared_ptr<Device>& device) {
  const auto& list = contacts.list;
  std::vector<std::size_t> first_of(packing.size() + 1);
  for (const auto& contact : list) ++first_of[contact.first + 1];
  std::partial_sum(first_of.begin(), first_of.end(), first_of.begin());

  std::vector<double> forces(list.size());
  std::vector<Vec3> velocity = packing.velocity;
  const auto add = [&](const EventRecord& event) {
    const double impulse = packing.mass[event.first] * norm(event.first_velocity - velocity[event.first]);
    velocity[event.first] = event.first_velocity;
    std::pair contact{event.first, event.second};
    if (event.second >= 0) {
      velocity[event.second] = event.second_velocity;
      contact = std::minmax(event.first, event.second);
    }
    for (std::size_t k = first_of[contact.first]; k < first_of[contact.first + 1]; ++k) {
      if (list[k] == contact) forces[k] += impulse;
    }
  };
  EngineOptions options;
  options.record_events = true;
  Engine engine(begin_stage(packing, {}, 0, 0), device, options);
  const Stop stop{.collisions =
                      collisions_per_particle * static_cast<std::int64_t>(mobile_count(packing)) / 2 + 1};
  for (Outcome outcome = Outcome::paused; outcome == Outcome::paused;) {
    outcome = engine.advance(stop);
    std::ranges::for_each(engine.take_events(), add);
  }
  const double mean = std::accumulate(forces.begin(), forces.end(), 0.0) / static_cast<double>(forces.size());
  for (double& force : forces) force = measure::quotient(force, mean);
  return forces;
}

Table distribution_of(const std::vector<double>& forces) {
  constexpr int bins = 80;
  constexpr double width = 0.1;
  Table table = measure::empty_table("force_distribution", "Contact forces, over their mean", 1);
  table.log_y = true;
  table.columns = {{"force", {}, std::vector<double>(bins)}, {"probability", {}, std::vector<double>(bins)}};
  for (int bin = 0; bin < bins; ++bin) table.columns[0].values[bin] = (bin + 0.5) * width;
  for (const double force : forces) {
    if (force < bins * width)
      table.columns[1].values[static_cast<int>(force / width)] +=
          1 / (width * static_cast<double>(forces.size()));
  }
  return table;
}

}  // namespace

// Nothing is sampled: the tables are made after the stage.
measure::Descriptor measure::describe_contacts(const ContactOptions& /*options*/) {
  const auto check = [](const Checker& checker) {
    if (!checker.stage.compress)
      checker.refuse("needs a stage that compresses to jamming, such as one with until_Z = 1e9");
  };
  return {.needs = {.events = true}, .check = check};
}

std::vector<Table> contact_tables(const System& packing, const Contacts& contacts,
                                  const ContactOptions& options, const std::shared_ptr<Device>& device) {
  if (contacts.list.empty()) return {};
  Table table = measure::empty_table("contacts", "Contacts", 1);
  table.columns = {
      {"first", {}, {}},
      {"second", {}, {}},
      {"force",
       {},
       relative_forces(packing, contacts,
                       options.collisions_per_particle.value_or(default_collisions_per_particle), device)}};
  for (const auto& [first, second] : contacts.list) {
    table.columns[0].values.push_back(first);
    table.columns[1].values.push_back(second);
  }
  Table distribution = distribution_of(table.columns[2].values);
  return {std::move(table), std::move(distribution)};
}

std::vector<Property> contact_properties(const Contacts& contacts, std::size_t particles) {
  Property count{"contacts", std::vector<double>(particles)};
  Property rattler{"rattler", std::vector<double>(particles)};
  for (const auto& [first, second] : contacts.list) {
    ++count.values[first];
    if (second >= 0) ++count.values[second];
  }
  for (const std::int32_t id : contacts.rattlers) rattler.values[id] = 1;
  return {std::move(count), std::move(rattler)};
}

}  // namespace carom
