#include "sweep/averaging.hpp"

#include <cmath>
#include <set>

#include "measure/subject.hpp"

namespace carom::sweep {
namespace {

constexpr const char* stop_time = "stop_time";
constexpr const char* chemical_potential = "chemical_potential";

Estimate estimate_of(const Json& value) {
  if (!value.is_object()) return {value.get<double>(), {}};
  const Json& error = value.at("error");
  return {value.at("mean").get<double>(), error.is_null() ? std::optional<double>() : error.get<double>()};
}

/// All the time waited, over the number of events: a replica that ended without one has waited too. The
/// error is that of a ratio of two sums. For a constant rate it is the mean over the root of the number of
/// events, and if every replica had its event it is the usual error of their mean. Too few
/// events show no scatter, so they get at least the error of a constant rate.
Estimate waiting_time(const std::vector<Json>& replicas, std::size_t count) {
  const auto events = static_cast<double>(count);
  const auto all = static_cast<double>(replicas.size());
  double mean = 0;
  for (const Json& replica : replicas) mean += replica.at("time").get<double>() / events;
  double squares = 0;
  for (const Json& replica : replicas)
    squares += std::pow(replica.at("time").get<double>() - (replica.contains(stop_time) ? mean : 0), 2);
  const double least = count < fewest_for_scatter ? mean / std::sqrt(events) : 0;
  return {mean, std::max(std::sqrt(squares * all / (all - 1)) / events, least)};
}

/// From the mean share of the insertions that fit, which is 0 in a replica that has no chemical potential.
Estimate from_acceptance(const std::vector<Json>& replicas, const std::string& name) {
  std::vector<Estimate> shares;
  for (const Json& replica : replicas) {
    Estimate& share = shares.emplace_back();
    if (!replica.contains(name)) continue;
    const Estimate own = estimate_of(replica.at(name));
    share.mean = std::exp(-own.mean);
    if (own.error) share.error = share.mean * *own.error;
  }
  const Estimate share = average(shares);
  return {-std::log(share.mean), share.error ? std::optional(*share.error / share.mean) : std::nullopt};
}

/// For two replicas or more, of which `count` have the value.
std::optional<Estimate> pooled_value(const std::vector<Json>& replicas, const std::string& name,
                                     std::size_t count, const StageConfig& stage) {
  // A bed takes about the same time to settle in every replica, and has no constant rate.
  if (name == stop_time && !(stage.stop && stage.stop->at_rest)) return waiting_time(replicas, count);
  if (name.starts_with(chemical_potential)) return from_acceptance(replicas, name);
  if (count < replicas.size()) return std::nullopt;
  std::vector<Estimate> values;
  values.reserve(count);
  for (const Json& replica : replicas) values.push_back(estimate_of(replica.at(name)));
  return average(values);
}

/// The values that a stage waits for, and which no replica may have reached.
std::vector<std::string> awaited_values(const StageConfig& stage, const SystemOutline& outline) {
  std::vector<std::string> names;
  if (stage.stop) names.emplace_back(stop_time);
  if (stage.measure.relaxation) names.emplace_back("relaxation_time");
  if (!stage.measure.chemical_potential) return names;
  if (outline.species.size() == 1 || outline.species.size() > measure::most_species) {
    names.emplace_back(chemical_potential);
  } else {
    for (const auto& species : outline.species) names.push_back(chemical_potential + ("_" + species.name));
  }
  return names;
}

/// A summary leaves out the force on a surface that nothing hit.
std::vector<Json> with_zero_forces(std::vector<Json> replicas) {
  std::set<std::string> forces;
  for (const Json& replica : replicas) {
    for (const auto& item : replica.items()) {
      if (item.key().starts_with("force_")) forces.insert(item.key());
    }
  }
  for (Json& replica : replicas) {
    for (const std::string& name : forces) replica.emplace(name, Json{{"mean", 0.0}, {"error", nullptr}});
  }
  return replicas;
}

}  // namespace

Pooled pool(const std::vector<Json>& samples, const StageConfig& stage, const SystemOutline& outline) {
  const std::vector<Json> replicas = with_zero_forces(samples);
  nlohmann::ordered_map<std::string, std::size_t> counts;
  for (const Json& replica : replicas) {
    for (const auto& item : replica.items()) ++counts[item.key()];
  }
  for (const std::string& name : awaited_values(stage, outline)) counts.emplace(name, 0);

  Pooled pooled;
  for (const auto& [name, count] : counts) {
    if (count < replicas.size()) pooled.counts[name] = count;
    if (count == 0) continue;
    if (replicas.size() == 1) {
      // A lone count stays a whole number.
      const Json& only = replicas[0].at(name);
      pooled.results[name] = only.is_object() ? only : Json{{"mean", only}, {"error", nullptr}};
    } else if (const std::optional<Estimate> value = pooled_value(replicas, name, count, stage)) {
      pooled.results[name] = {{"mean", value->mean}, {"error", value->error ? Json(*value->error) : Json()}};
    }
  }
  return pooled;
}

}  // namespace carom::sweep
