#include "io/summary_json.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "carom/errors.hpp"
#include "io/summary_fields.hpp"
#include "measure/measurements.hpp"

namespace carom {
namespace {

using Json = nlohmann::ordered_json;
using summary_fields::Estimates;

template <class T>
Json encode(const T& value) {
  return value;
}
Json encode(const Estimate& estimate);
Json encode(const std::vector<StageSummary>& stages);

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
void decode(const Json& json, std::vector<StageSummary>& stages);

/// JSON has only null for a number that is not finite.
void decode(const Json& json, double& value) {
  value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

template <class Count>
requires(std::integral<Count> && sizeof(Count) == 8) void decode(const Json& json, Count& value) {
  if (!json.is_number_integer()) throw RunError("the summary has a count that is no integer");
  json.get_to(value);
}

void decode(const Json& json, int& dimensions) { dimensions = json == 2 ? 2 : 3; }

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

template <class Table, class Struct>
void write_fields(const Table& table, const Struct& from, Json& json) {
  for_each(table, from, [&](const char* key, const auto& value, auto) { json[key] = encode(value); });
}

template <class Table, class Struct>
void read_fields(const Table& table, const Json& json, Struct& into, bool may_lack = false) {
  for_each(table, into, [&](const char* key, auto& value, auto) {
    if (!may_lack || json.contains(key)) decode(json.at(key), value);
  });
}

Json encode_stage(const StageSummary& stage) {
  Json json = Json::object();
  // An object that grows copies all its values.
  json.get_ref<Json::object_t&>().reserve(128);
  write_fields(summary_fields::first, stage, json);
  for (const char* name : scalar_names()) json[name] = nullptr;
  for (const auto& [name, estimate] : stage.measured) json[name] = encode(estimate);
  if (!stage.chemical_potentials.empty()) json["chemical_potential"] = encode(stage.chemical_potentials);
  const Jamming jamming = stage.jamming.value_or(Jamming{});
  for_each(summary_fields::jamming, jamming,
           [&](const char* key, auto value, auto) { json[key] = stage.jamming ? Json(value) : Json(); });
  write_fields(summary_fields::later, stage, json);
  json["warnings"] = stage.warnings;
  return json;
}

StageSummary decode_stage(const Json& json) {
  StageSummary stage;
  const auto read = [&](const char* key, auto& value) { decode(json.at(key), value); };
  read_fields(summary_fields::first, json, stage);
  stage.events_per_second = stage.collisions_per_second;
  read_fields(summary_fields::later, json, stage, true);
  for (const char* name : scalar_names()) {
    if (!json.contains(name) || json.at(name).is_null()) continue;
    const bool is_by_species = name == std::string_view("chemical_potential") && !json.at(name).empty() &&
                               json.at(name).front().is_object();
    is_by_species ? read(name, stage.chemical_potentials) : read(name, stage.measured[name]);
  }
  if (!json.at("contacts").is_null()) read_fields(summary_fields::jamming, json, stage.jamming.emplace());
  read("warnings", stage.warnings);
  return stage;
}

Json encode(const std::vector<StageSummary>& stages) {
  Json list = Json::array();
  for (const StageSummary& stage : stages) list.push_back(encode_stage(stage));
  return list;
}

void decode(const Json& json, std::vector<StageSummary>& stages) {
  for (const Json& stage : json) stages.push_back(decode_stage(stage));
}

}  // namespace

std::string to_json(const Summary& summary) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(16);
  write_fields(summary_fields::run, summary, json);
  if (summary.digest.empty()) json["digest"] = nullptr;
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Summary summary_from_json(std::string_view text) try {
  // The library copies values by recursion, so the depth needs a limit.
  Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > 16) throw RunError("the summary is nested too deeply");
    return true;
  });
  if (json.contains("digest") && json["digest"].is_null()) json["digest"] = "";
  Summary summary;
  read_fields(summary_fields::run, json, summary);
  return summary;
} catch (const Json::exception& error) {
  throw RunError(std::string("the summary cannot be read: ") + error.what());
}

}  // namespace carom
