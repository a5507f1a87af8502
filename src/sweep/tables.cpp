#include "sweep/tables.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/interruption.hpp"
#include "io/leading.hpp"
#include "io/summary_json.hpp"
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

/// Whether the stage is one that a bulk equation of state for equal elastic particles describes.
bool is_simple_bulk(const Point& point, const StageConfig& stage) {
  const SystemOutline& outline = point.outline;
  const StageKind kind = kind_of(stage);
  return outline.smallest_diameter == outline.largest_diameter && !outline.box.has_walls() &&
         !stage.compress && !kind.dissipates && !kind.is_forced && outline.range == 0 &&
         !outline.is_obstructed() && !stage_physics(stage).has_flow();
}

Json names_of(const std::vector<LeadingValue>& values) {
  Json names = Json::array();
  for (const LeadingValue& value : values) names.push_back(value.name);
  return names;
}

/// What the terminal and the report lead with. A value that only some replicas have is shown in any case.
Json leading_of(const Config& config, std::size_t stage, const StageSummary& summary) {
  const Leading leading = leading_values(config.stages[stage], summary);
  return {{"measured", names_of(leading.measured)},
          {"implied", names_of(leading.implied)},
          {"usual", names_of(leading.usual)},
          {"only_prepares", only_prepares(config, stage)}};
}

Json identity_of(const Json& row) { return {{"stage", row.at("stage")}, {"replicas", row.at("replicas")}}; }

std::vector<std::string> joined(std::vector<std::string> first, std::initializer_list<const char*> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class TableBuilder {
 public:
  explicit TableBuilder(const Plan& plan)
      : plan_(plan), results_(joined(plan.keys, {"replica", "seed", "file", "digest", "stage"})) {}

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
      if (samples_.empty()) first_replica_ = summary_from_json(result.summary);
      for (const Json& stage : summary.at("stages")) {
        Json flat = Json::object();
        flatten(stage, "", flat);
        results_.add_row();
        for (const Json& cells : {values, identity, Json{{"stage", stage.at("name")}}, flat}) {
          set_cells(results_, cells);
        }
        results_.set("digest", summary.at("digest").get<std::string>());
        Json& known = samples_[stage.at("name").get<std::string>()].emplace_back(Json::object());
        for (const auto& [name, value] : flat.items()) {
          if (!value.is_object() || value.at("mean").is_number()) known[name] = value;
        }
      }
    }
    members_.push_back(std::move(entry));
  }

  /// Averages over the members added since the last call.
  void close_point(const Point& point) {
    const Json values = swept_values(plan_, point);
    for (std::size_t index = 0; index < point.config.stages.size(); ++index) {
      const StageConfig& stage = point.config.stages[index];
      if (!samples_.contains(stage.name)) continue;
      const std::vector<Json>& replicas = samples_.at(stage.name);
      Pooled pooled = pool(replicas, stage, point.outline);
      Json entry{{"values", values},
                 {"stage", stage.name},
                 {"replicas", replicas.size()},
                 {"dimensions", point.outline.box.dimensions},
                 {"simple_bulk", is_simple_bulk(point, stage)},
                 {"results", std::move(pooled.results)},
                 {"counts", std::move(pooled.counts)},
                 {"leading", leading_of(point.config, index, first_replica_.stages.at(index))}};
      point_averages_.push_back(std::move(entry));
    }
    samples_.clear();
  }

  [[nodiscard]] Tables finish(const Effort& effort) && {
    std::string averages = averages_csv();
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
    return {whole.dump(1, ' ', false, Json::error_handler_t::replace) + "\n", results_.csv(),
            std::move(averages)};
  }

 private:
  /// A value that replicas lack anywhere in the sweep has its count in every row.
  [[nodiscard]] std::string averages_csv() const {
    std::set<std::string> counted;
    for (const Json& row : point_averages_) {
      for (const auto& item : row.at("counts").items()) counted.insert(item.key());
    }
    Grid grid(joined(plan_.keys, {"stage", "replicas"}));
    for (const Json& row : point_averages_) {
      Json cells = row.at("values");
      cells.update(identity_of(row));
      const auto add = [&](const std::string& name) {
        const Json& results = row.at("results");
        cells[name] = results.value(name, Json{{"mean", nullptr}, {"error", nullptr}});
        if (counted.contains(name))
          cells[name + "_count"] =
              row.at("counts").value(name, results.contains(name) ? row.at("replicas") : Json(0));
      };
      for (const auto& item : row.at("results").items()) add(item.key());
      std::ranges::for_each(counted, add);
      grid.add_row();
      set_cells(grid, cells);
    }
    return grid.csv();
  }

  const Plan& plan_;
  Grid results_;
  Json members_ = Json::array();
  Json point_averages_ = Json::array();
  /// The current point's, by stage and replica.
  std::map<std::string, std::vector<Json>> samples_;
  Summary first_replica_;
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
