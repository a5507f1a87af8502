#include "sweep/tables.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "base/interruption.hpp"
#include "setup/stage_physics.hpp"
#include "sweep/averaging.hpp"

namespace carom::sweep {
namespace {

/// A species may be called "mean", but its value is then no number.
bool is_estimate(const Json& value) { return value.contains("mean") && !value.at("mean").is_object(); }

/// Gives each number of a stage's summary, or {mean, error} pair, one name: "Z", "pressure_tensor_xx".
void flatten(const Json& object, const std::string& prefix, Json& flat) {
  for (const auto& [name, value] : object.items()) {
    if (value.is_number() || is_estimate(value)) {
      flat[prefix + name] = value;
    } else if (value.is_object()) {
      flatten(value, prefix + name + "_", flat);
    }
  }
}

Json average_of(const Json& samples) {
  std::vector<Estimate> replicas;
  for (const Json& sample : samples) {
    replicas.push_back({(sample.is_object() ? sample.at("mean") : sample).get<double>(), {}});
    if (sample.is_object() && sample.at("error").is_number())
      replicas.back().error = sample.at("error").get<double>();
  }
  const Estimate mean = average(replicas);
  // A lone count stays a whole number.
  return {{"mean", samples.size() == 1 && samples[0].is_number() ? samples[0] : Json(mean.mean)},
          {"error", mean.error ? Json(*mean.error) : Json()}};
}

/// Whether the stage is one that a bulk equation of state for equal elastic particles describes.
bool is_simple_bulk(const Point& point, const StageConfig& stage) {
  const SystemOutline& outline = point.outline;
  return outline.smallest_diameter == outline.largest_diameter && !outline.box.has_walls() &&
         !stage.compress && !kind_of(stage).dissipates && outline.range == 0 && !outline.is_obstructed() &&
         !stage_physics(stage).has_flow();
}

std::string with_error(const Json& quantities, const char* name) {
  if (!quantities.contains(name)) return "-";
  const Json& quantity = quantities.at(name);
  const std::string mean = fmt::format("{:.7g}", quantity.at("mean").get<double>());
  const Json& error = quantity.at("error");
  return error.is_null() ? mean : fmt::format("{} +- {:.2g}", mean, error.get<double>());
}

std::vector<std::string> joined(std::vector<std::string> first, std::initializer_list<const char*> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class TableBuilder {
 public:
  explicit TableBuilder(const Plan& plan)
      : plan_(plan),
        results_(joined(plan.keys, {"replica", "seed", "file", "digest", "stage"})),
        averages_(joined(plan.keys, {"stage", "replicas"})),
        text_(joined(plan.keys, {"stage", "replicas", "Z", "pressure"})) {}

  void add_member(const Member& member, const MemberResult& result) {
    const Json values = swept_values(plan_, plan_.points[member.point]);
    const Json identity{{"replica", member.replica}, {"seed", member.seed}, {"file", member.file}};
    Json entry{{"values", values}};
    entry.update(identity);
    entry["status"] = name_of(result.status);
    if (result.status == Status::failed) entry["error"] = result.error;
    if (result.status == Status::finished) {
      const Json summary = Json::parse(result.summary);
      entry.update(summary);
      for (const Json& stage : summary.at("stages")) {
        Json flat = Json::object();
        flatten(stage, "", flat);
        results_.add_row();
        for (const Json& cells : {values, identity, Json{{"stage", stage.at("name")}}, flat}) {
          set_cells(results_, cells);
        }
        results_.set("digest", summary.at("digest").get<std::string>());
        Json& samples = samples_[stage.at("name").get<std::string>()];
        for (const auto& [name, value] : flat.items()) {
          if (!value.is_object() || value.at("mean").is_number()) samples[name].push_back(value);
        }
      }
    }
    members_.push_back(std::move(entry));
  }

  /// Averages over the members added since the last call.
  void close_point(const Point& point) {
    const Json values = swept_values(plan_, point);
    for (const StageConfig& stage : point.config.stages) {
      if (!samples_.contains(stage.name)) continue;
      const Json& samples = samples_.at(stage.name);
      const Json identity{{"stage", stage.name}, {"replicas", samples.at("collisions").size()}};
      Json quantities = Json::object();
      for (const auto& [name, list] : samples.items()) quantities[name] = average_of(list);

      averages_.add_row();
      for (const Json& cells : {values, identity, quantities}) set_cells(averages_, cells);
      if (&stage == &point.config.stages.back()) {
        text_.add_row();
        Json shown{{"Z", with_error(quantities, "Z")}, {"pressure", with_error(quantities, "pressure")}};
        if (quantities.contains("pair_energy")) shown["pair_energy"] = with_error(quantities, "pair_energy");
        for (const Json& cells : {values, identity, shown}) set_cells(text_, cells);
      }
      Json entry{{"values", values}};
      entry.update(identity);
      entry["dimensions"] = point.outline.box.dimensions;
      entry["simple_bulk"] = is_simple_bulk(point, stage);
      entry["results"] = std::move(quantities);
      point_averages_.push_back(std::move(entry));
    }
    samples_.clear();
  }

  [[nodiscard]] Tables finish(const Effort& effort) && {
    const Json whole{{"format", 1},
                     {"version", CAROM_VERSION},
                     {"config", resolved_text(plan_.config)},
                     {"keys", plan_.keys},
                     {"device", effort.device},
                     {"hardware", effort.hardware},
                     {"ranks", effort.ranks},
                     {"collisions", effort.collisions},
                     {"seconds", effort.seconds},
                     {"collisions_per_second", effort.rate()},
                     {"averages", std::move(point_averages_)},
                     {"members", std::move(members_)}};
    return {whole.dump(1, ' ', false, Json::error_handler_t::replace) + "\n", results_.csv(), averages_.csv(),
            text_.aligned()};
  }

 private:
  const Plan& plan_;
  Grid results_;
  Grid averages_;
  Grid text_;
  Json members_ = Json::array();
  Json point_averages_ = Json::array();
  /// The current point's, by stage and quantity.
  std::map<std::string, Json> samples_;
};

}  // namespace

Tables make_tables(const Plan& plan, std::span<const MemberResult> results, const Effort& effort) {
  TableBuilder builder(plan);
  for (std::size_t index = 0; index < plan.members.size(); ++index) {
    allow_interruption();
    const Member& member = plan.members[index];
    builder.add_member(member, results[index]);
    if (member.replica + 1 == plan.config.sweep->replicas) builder.close_point(plan.points[member.point]);
  }
  return std::move(builder).finish(effort);
}

}  // namespace carom::sweep
