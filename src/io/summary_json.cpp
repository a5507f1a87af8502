#include "io/summary_json.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "carom/errors.hpp"
#include "carom/measure/measurements.hpp"

namespace carom {
namespace {

using Json = nlohmann::ordered_json;
using Estimates = std::map<std::string, Estimate>;

template <class T>
Json encode(const T& value) {
  return value;
}
Json encode(const Estimate& estimate);

template <class T>
Json encode(const std::optional<T>& value) {
  return value ? encode(*value) : Json();
}

Json encode(const Estimate& estimate) { return {{"mean", estimate.mean}, {"error", encode(estimate.error)}}; }

Json encode(const Estimates& estimates) {
  Json object;
  for (const auto& [name, estimate] : estimates) object[name] = encode(estimate);
  return object;
}

template <class T>
void decode(const Json& json, T& value) {
  json.get_to(value);
}
void decode(const Json& json, Estimate& estimate);

/// JSON has only null for a number that is not finite.
void decode(const Json& json, double& value) {
  value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

void decode(const Json& json, std::int64_t& value) {
  if (!json.is_number_integer()) throw RunError("the summary has a count that is no integer");
  json.get_to(value);
}

template <class T>
void decode(const Json& json, std::optional<T>& value) {
  if (!json.is_null()) decode(json, value.emplace());
}

void decode(const Json& json, Estimate& estimate) {
  decode(json.at("mean"), estimate.mean);
  decode(json.at("error"), estimate.error);
}

void decode(const Json& json, Estimates& estimates) {
  if (json.is_null()) return;
  for (const auto& item : json.items()) decode(item.value(), estimates[item.key()]);
}

/// The one list of a stage's plain keys, for both directions.
template <class Stage, class Visit>
void for_each_field(Stage& stage, const Visit& visit) {
  visit("name", stage.name);
  visit("finished", stage.finished);
  visit("time", stage.time);
  visit("collisions", stage.collisions);
  visit("wall_hits", stage.wall_hits);
  visit("kicks", stage.kicks);
  visit("seconds", stage.seconds);
  visit("collisions_per_second", stage.collisions_per_second);
  visit("packing_fraction", stage.packing_fraction);
  visit("final_temperature", stage.final_temperature);
  visit("mean_free_time", stage.mean_free_time);
  visit("energy_change", stage.energy_change);
  visit("worst_overlap", stage.worst_overlap);
  visit("contact_time", stage.contact_time);
  visit("temperature", stage.temperature);
  visit("pressure", stage.pressure);
  visit("Z", stage.compressibility);
  visit("final_Z", stage.final_compressibility);
  visit("pressure_tensor", stage.pressure_tensor);
  visit("wall_pressure", stage.wall_pressure);
}

/// Keys that the first release did not write.
template <class Stage, class Visit>
void for_each_later_field(Stage& stage, const Visit& visit) {
  visit("step_events", stage.step_events);
  visit("events_per_second", stage.events_per_second);
  visit("pair_energy", stage.pair_energy);
  visit("final_pair_energy", stage.final_pair_energy);
  visit("rotational_temperature", stage.rotational_temperature);
  visit("final_rotational_temperature", stage.final_rotational_temperature);
  visit("mean_packing_fraction", stage.mean_packing_fraction);
  visit("energy_put_in", stage.energy_put_in);
  visit("energy_dissipated", stage.energy_dissipated);
  visit("swap_acceptance", stage.swap_acceptance);
  visit("stop_time", stage.stop_time);
  visit("force", stage.force);
  visit("open_packing_fraction", stage.open_packing_fraction);
  visit("kinetic_energy", stage.kinetic_energy);
}

template <class Network, class Visit>
void for_each_jamming_field(Network& jamming, const Visit& visit) {
  visit("contacts", jamming.contacts);
  visit("mean_contact_number", jamming.mean_contact_number);
  visit("rattlers", jamming.rattlers);
}

Json encode_stage(const StageSummary& stage) {
  Json json;
  const auto write = [&](const char* key, const auto& value) { json[key] = encode(value); };
  for_each_field(stage, write);
  for (const char* name : scalar_names()) json[name] = nullptr;
  for (const auto& [name, estimate] : stage.measured) json[name] = encode(estimate);
  if (!stage.chemical_potentials.empty()) write("chemical_potential", stage.chemical_potentials);
  const Jamming jamming = stage.jamming.value_or(Jamming{});
  for_each_jamming_field(
      jamming, [&](const char* key, const auto& value) { json[key] = stage.jamming ? Json(value) : Json(); });
  for_each_later_field(stage, write);
  json["warnings"] = stage.warnings;
  return json;
}

StageSummary decode_stage(const Json& json) {
  StageSummary stage;
  const auto read = [&](const char* key, auto& value) { decode(json.at(key), value); };
  for_each_field(stage, read);
  stage.events_per_second = stage.collisions_per_second;
  for_each_later_field(stage, [&](const char* key, auto& value) {
    if (json.contains(key)) read(key, value);
  });
  for (const char* name : scalar_names()) {
    if (!json.contains(name) || json.at(name).is_null()) continue;
    const bool is_by_species =
        name == std::string_view("chemical_potential") && json.at(name).front().is_object();
    is_by_species ? read(name, stage.chemical_potentials) : read(name, stage.measured[name]);
  }
  if (!json.at("contacts").is_null()) for_each_jamming_field(stage.jamming.emplace(), read);
  read("warnings", stage.warnings);
  return stage;
}

}  // namespace

std::string to_json(const Summary& summary) {
  Json json{
      {"particles", summary.particles}, {"dimensions", summary.dimensions},
      {"seed", summary.seed},           {"engine", summary.engine},
      {"device", summary.device},       {"digest", summary.digest.empty() ? Json() : Json(summary.digest)},
      {"finished", summary.finished},   {"stages", Json::array()}};
  for (const StageSummary& stage : summary.stages) json["stages"].push_back(encode_stage(stage));
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Summary summary_from_json(std::string_view text) try {
  // The library copies values by recursion, so the depth needs a limit.
  const Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > 16) throw RunError("the summary is nested too deeply");
    return true;
  });
  Summary summary;
  std::int64_t seed = 0;
  decode(json.at("particles"), summary.particles);
  decode(json.at("seed"), seed);
  summary.seed = static_cast<std::uint64_t>(seed);
  summary.dimensions = json.at("dimensions") == 2 ? 2 : 3;
  decode(json.at("engine"), summary.engine);
  decode(json.at("device"), summary.device);
  if (!json.at("digest").is_null()) decode(json.at("digest"), summary.digest);
  decode(json.at("finished"), summary.finished);
  for (const Json& stage : json.at("stages")) summary.stages.push_back(decode_stage(stage));
  return summary;
} catch (const Json::exception& error) {
  throw RunError(std::string("the summary cannot be read: ") + error.what());
}

}  // namespace carom
