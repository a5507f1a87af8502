#include "setup/config/measure_keys.hpp"

#include <fmt/ranges.h>

#include "base/member_count.hpp"
#include "carom/system.hpp"
#include "setup/config/sections.hpp"

namespace carom {
namespace {

void read_option(const Value& value, std::optional<double>& option) { option = value.positive(); }
void read_option(const Value& value, std::optional<int>& axis) { axis = value.choice(profile_axis_words); }
void read_option(const Value& value, std::optional<bool>& option) { option = value.boolean(); }
void read_option(const Value& value, std::optional<std::int64_t>& count) {
  count = value.integer(1, max_particles);
}
void read_option(const Value& value, std::optional<std::string>& name) { name = trim(value.text()); }
void read_option(const Value& value, std::vector<double>& numbers) {
  for (const Value& number : value.is(Setting::Kind::array) ? value.list() : std::vector{value})
    numbers.push_back(number.positive());
}

void read_option(const Value& value, std::optional<std::array<int, 2>>& axes) {
  if (!value.is(Setting::Kind::array) || value.list().size() != 2)
    value.fail_type(R"(two axes, such as ["x", "z"])");
  axes = {value.list()[0].choice(profile_axis_words), value.list()[1].choice(profile_axis_words)};
  if (axes->front() == axes->back()) value.fail("names the same axis twice");
}
void read_option(const Value& value, Centre& centre) {
  if (!value.is(Setting::Kind::table)) {
    std::ranges::transform(value.per_axis(), centre.begin(), &Value::number);
    return;
  }
  value.expect_keys({"x", "y", "z"});
  if (value.keys().size() < 2) value.fail("needs two or three of x, y and z");
  for (std::size_t axis = 0; axis < centre.size(); ++axis) {
    if (const auto coordinate = value.get(profile_axis_words[axis])) centre[axis] = coordinate->number();
  }
}
void read_option(const Value& value, Region& region) {
  value.expect_keys(profile_axis_words);
  for (std::size_t axis = 0; axis < region.size(); ++axis) {
    const auto limits = value.get(profile_axis_words[axis]);
    if (!limits) continue;
    if (!limits->is(Setting::Kind::array) || limits->list().size() != 2)
      limits->fail_type("a lower and an upper limit, such as [0, 12]");
    region[axis] = {limits->list()[0].number(), limits->list()[1].number()};
    if (region[axis]->front() >= region[axis]->back())
      limits->fail("needs its lower limit first, and below the upper one");
  }
}

/// Here `at` is a place, and no list of times.
void read_options(const Value& table, FluxOptions& options) {
  table.expect_keys({"axis", "at", "every"});
  if (const auto axis = table.get("axis")) options.axis = axis->choice({"x", "y", "z"});
  if (const auto at = table.get("at")) options.at = at->number();
  if (const auto every = table.get("every")) options.schedule = {every->positive(), 0, 0, {}};
}

template <class Options>
constexpr std::size_t option_count() {
  std::size_t count = 0;
  Options options;
  for_each_option(options, [&](const char* /*key*/, const auto& /*option*/) { ++count; });
  return count;
}

template <class Options>
void read_options(const Value& table, Options& options, Fields keys = {}) {
  static_assert(1 + option_count<Options>() == member_count<Options>(),
                "a member of this struct is missing from for_each_option");
  keys.insert(keys.end(), schedule_keys.begin(), schedule_keys.end());
  for_each_option(options, [&](const char* key, const auto&) { keys.emplace_back(key); });
  table.expect_keys(keys);
  options.schedule = read_schedule(table);
  for_each_option(options, [&](const char* key, auto& option) {
    if (const auto value = table.get(key)) read_option(*value, option);
  });
}

/// Empty for an option that is not set.
std::string option_text(const std::vector<double>& numbers) {
  return numbers.empty() ? "" : fmt::format("[{}]", fmt::join(numbers, ", "));
}
std::string option_text(std::optional<int> axis) {
  return axis ? toml_string(profile_axis_words[*axis]) : "";
}
std::string option_text(const std::optional<std::string>& name) { return name ? toml_string(*name) : ""; }
template <class T>
std::string option_text(std::optional<T> value) {
  return value ? fmt::format("{}", *value) : "";
}
template <class T>
std::string option_text(const std::optional<std::array<T, 2>>& both) {
  if (!both) return "";
  return fmt::format("[{}, {}]", option_text(std::optional(both->front())),
                     option_text(std::optional(both->back())));
}
/// Of a centre or a region.
template <class T, std::size_t Count>
std::string option_text(const std::array<std::optional<T>, Count>& by_axis) {
  if (by_axis == std::array<std::optional<T>, Count>{}) return "";
  Entries entries;
  for (std::size_t axis = 0; axis < Count; ++axis)
    entries.raw(profile_axis_words[axis], option_text(by_axis[axis]));
  return entries.in_line();
}

template <class Options>
Entries option_entries(const Options& options) {
  Entries entries = options.schedule ? schedule_entries(*options.schedule) : Entries();
  for_each_option(options,
                  [&](const char* key, const auto& option) { entries.raw(key, option_text(option)); });
  return entries;
}

}  // namespace

std::optional<Schedule> read_schedule(const Value& table) {
  table.at_most_one_of({"every", "first", "at"});
  table.at_most_one_of({"every", "factor", "at"});
  Schedule schedule;
  if (const auto every = table.get("every")) {
    schedule.every = every->positive();
  } else if (const auto at = table.get("at")) {
    for (const Value& time : at->list()) schedule.at.push_back(time.at_least_zero());
    if (schedule.at.empty()) at->fail("lists no times");
    std::sort(schedule.at.begin(), schedule.at.end());
    schedule.at.erase(std::unique(schedule.at.begin(), schedule.at.end()), schedule.at.end());
    std::erase(schedule.at, 0.0);
  } else if (table.get("first") || table.get("factor")) {
    schedule.first = table.require("first").positive();
    schedule.factor = table.get("factor") ? table.require("factor").number() : 2;
    if (schedule.factor <= 1) table.require("factor").fail_type("above 1");
  } else {
    if (const auto repeat = table.get("repeat"))
      repeat->fail("needs the times of a block: first with factor, or at");
    return std::nullopt;
  }
  table.at_most_one_of({"every", "repeat"});
  if (const auto repeat = table.get("repeat")) {
    schedule.repeat = repeat->positive();
    if (schedule.first >= schedule.repeat || (!schedule.at.empty() && schedule.at.back() > schedule.repeat))
      repeat->fail("is shorter than its block's times");
    if (schedule.first > 0 && std::log(schedule.repeat / schedule.first) > 1000 * std::log(schedule.factor))
      repeat->fail("makes a block of over 1,000 times");
  }
  return schedule;
}

CrystalOptions read_criterion(const Value& table, const Fields& other_keys) {
  CrystalOptions criterion;
  read_options(table, criterion, other_keys);
  return criterion;
}

MeasureConfig read_measure(const Value& table) {
  MeasureConfig measure;
  Fields keys;
  for_each_measurement(measure, [&](const char* key, const auto&) { keys.emplace_back(key); });
  table.expect_keys(keys);
  for_each_measurement(measure, [&](const char* key, auto& options) {
    const auto value = table.get(key);
    if (value && !value->is(Setting::Kind::boolean)) return read_options(*value, options.emplace());
    if (value && value->boolean()) options.emplace();
  });
  return measure;
}

Entries schedule_entries(const Schedule& schedule) {
  Entries entries;
  if (schedule.every > 0) return entries.add("every", schedule.every);
  if (schedule.first > 0) {
    entries.add("first", schedule.first).add("factor", schedule.factor);
  } else {
    entries.raw("at", schedule.at.empty() ? "[0]" : option_text(schedule.at));
  }
  return schedule.repeat > 0 ? entries.add("repeat", schedule.repeat) : entries;
}

Entries criterion_entries(const CrystalOptions& criterion) { return option_entries(criterion); }

void write_measure(Entries& entries, const StageConfig& stage) {
  for_each_measurement(stage.measure, [&](const std::string& key, const auto& options) {
    if (options) entries.raw("measure." + key, option_entries(*options).in_line());
  });
}

}  // namespace carom
