#include "measure/descriptor.hpp"

#include <algorithm>

#include "measure/sampling_unit.hpp"

namespace carom::measure {
namespace {

std::vector<Descriptor> every_descriptor() {
  MeasureConfig all;
  for_each_measurement(all, [](const char* /*key*/, auto& options) { options.emplace(); });
  return descriptors_of(all);
}

}  // namespace

std::vector<Descriptor> descriptors_of(const MeasureConfig& asked) {
  std::vector<Descriptor> all;
  const auto append = [&](Descriptor one, const char* key, const std::optional<Schedule>& schedule) {
    one.name = key;
    one.given_schedule = schedule;
    all.push_back(one);
    if (one.companion != nullptr) all.push_back(one.companion());
  };
#define CAROM_APPEND(member, key, Options) \
  if (asked.member) append(describe_##member(*asked.member), key, asked.member->schedule);
  CAROM_MEASUREMENTS(CAROM_APPEND)
#undef CAROM_APPEND
  return all;
}

bool any_needs(const MeasureConfig& asked, bool Needs::*need) {
  return std::ranges::any_of(descriptors_of(asked), [&](const Descriptor& one) { return one.needs.*need; });
}

Needs needs_of(std::string_view name) {
  static const std::vector<Descriptor> all = every_descriptor();
  const auto found = std::ranges::find(all, name, &Descriptor::name);
  return found == all.end() ? Needs{} : found->needs;
}

std::function<Schedule(const Subject&)> spaced(double units) {
  return [=](const Subject& subject) {
    const double interval = units * subject.unit;
    return subject.kind.cools_freely() ? Schedule{0, interval, 1.25, {}} : Schedule{interval, 0, 0, {}};
  };
}

Schedule each_unit(const Subject& subject) { return {subject.unit, 0, 0, {}}; }

Schedule doubling(const Subject& subject) {
  return {0, subject.unit / (subject.size < large_system ? 64 : 512), 2, {}};
}

}  // namespace carom::measure

namespace carom {

std::vector<const char*> scalar_names() {
  static const std::vector<const char*> known = [] {
    std::vector<measure::Descriptor> all = measure::every_descriptor();
    std::stable_partition(all.begin(), all.end(), std::mem_fn(&measure::Descriptor::is_transport));
    std::vector<const char*> names;
    for (const measure::Descriptor& one : all)
      names.insert(names.end(), one.scalars.begin(), one.scalars.end());
    return names;
  }();
  return known;
}

std::size_t measurement_bytes(const MeasureConfig& config, std::size_t particles) {
  if (config == MeasureConfig{}) return 0;
  // The species and the velocities about the flow are shared.
  std::size_t bytes = sizeof(std::int32_t) + (any_needs(config, &measure::Needs::heat) ? sizeof(Vec3) : 0);
  for (const measure::Descriptor& one : measure::descriptors_of(config)) bytes += one.bytes_per_particle;
  return bytes * particles;
}

}  // namespace carom
