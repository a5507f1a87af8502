#include "setup/config/every_stage.hpp"

#include "setup/config/measure_keys.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

bool is_table(const Setting& setting) { return setting.kind == Setting::Kind::table; }
bool is_false(const Setting& setting) {
  return setting.kind == Setting::Kind::boolean && setting.integer == 0;
}

bool is_in_schedule(const Setting& item) {
  // An `at` that is no list is a place.
  return std::ranges::count(schedule_keys, item.key) > 0 &&
         (item.key != "at" || item.kind == Setting::Kind::array);
}

/// Whether a table's own keys displace this shared one.
bool displaces(const Setting& own, const Setting& shared) {
  const auto begins_schedule = [](const Setting& item) {
    return is_in_schedule(item) && item.key != "factor" && item.key != "repeat";
  };
  return own.find(shared.key) != nullptr ||
         (is_in_schedule(shared) && std::ranges::any_of(own.items, begins_schedule));
}

Setting merged_tables(const Setting& own, const Setting& shared) {
  Setting merged = own;
  merged.items.clear();
  for (const Setting& item : shared.items) {
    if (!displaces(own, item)) merged.items.push_back(item);
  }
  for (const Setting& item : own.items) {
    const Setting* below = shared.find(item.key);
    // Where the key is a switch, false is its value, and may not be its default.
    if (below != nullptr && is_false(item) && below->kind != Setting::Kind::boolean) continue;
    const bool are_tables = below != nullptr && is_table(item) && is_table(*below);
    merged.items.push_back(are_tables ? merged_tables(item, *below) : item);
  }
  return merged;
}

/// `owners` are the stages' own tables in the place of `shared`, and null for those that have none.
void find_unused(const Setting& shared, const std::string& name, const std::vector<const Setting*>& owners,
                 std::vector<std::string>& warnings) {
  for (const Setting& item : shared.items) {
    std::vector<const Setting*> heirs;
    for (const Setting* own : owners) {
      const Setting* above = own != nullptr ? own->find(item.key) : nullptr;
      if (own == nullptr || !displaces(*own, item) ||
          (above != nullptr && is_table(*above) && is_table(item)))
        heirs.push_back(above);
    }
    const std::string key = name + '.' + toml_key(item.key);
    if (heirs.empty()) {
      warnings.push_back(fmt::format(
          "{}: {} has no effect, since each stage has a value of its own; remove those, or this one",
          item.origin, key));
    } else if (is_table(item)) {
      find_unused(item, key, heirs, warnings);
    }
  }
}

}  // namespace

void check_every_stage(const Setting& shared) {
  const Value table(shared, "every_stage");
  if (const auto name = table.get("name")) name->fail("cannot be shared: each stage has a name of its own");
  Fields keys = stage_table.names();
  std::erase(keys, "name");
  table.expect_keys(keys);
}

Setting with_shared_keys(const Setting& stage, const Setting* shared) {
  if (!is_table(stage)) return stage;
  Setting merged = shared != nullptr ? merged_tables(stage, *shared) : stage;
  // It is no fault if there is nothing to take away, as in some members of a sweep. A misspelt key is one.
  std::erase_if(merged.items, [](const Setting& item) {
    return is_false(item) && std::ranges::count(stage_table.names(), item.key) > 0;
  });
  return merged;
}

std::vector<std::string> unused_key_warnings(const Setting& shared, const std::vector<Setting>& stages) {
  std::vector<const Setting*> owners;
  owners.reserve(stages.size());
  for (const Setting& stage : stages) owners.push_back(&stage);
  std::vector<std::string> warnings;
  find_unused(shared, "every_stage", owners, warnings);
  return warnings;
}

}  // namespace carom
