#include "setup/config/overrides.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "formats/text.hpp"
#include "setup/config/sections.hpp"

namespace carom {
namespace {

using KeyPath = std::vector<std::string>;
using Kind = Setting::Kind;

/// The tables that a config may have several of.
const Fields list_keys{"stage", "species", "pair", "chain", "bond", "obstacle"};

bool is_list_key(std::string_view key) { return std::ranges::find(list_keys, key) != list_keys.end(); }

Setting empty_table(const std::string& key, const std::string& origin) {
  Setting table;
  table.key = key;
  table.origin = origin;
  return table;
}

/// The parts of a dotted key, as TOML reads them.
KeyPath parse_path(std::string_view key, const std::string& origin) {
  Setting root;
  try {
    root = parse_toml(std::string(key) + "=0", [&](std::size_t) { return origin; });
  } catch (const InputError&) {
    root.items.clear();
  }
  KeyPath path;
  for (const Setting* at = &root; at->items.size() == 1; at = at->items.data())
    path.push_back(at->items[0].key);
  if (path.empty()) refuse(origin, "{} is not a dotted key, such as stage.0.time", in_quotes(key));
  return path;
}

std::string dotted(KeyPath path) {
  std::transform(path.begin(), path.end(), path.begin(), toml_key);
  return joined(path, ".");
}

/// A shell strips quotes, so what is not TOML and does not try to be is text.
Setting parse_value(std::string_view text, const std::string& origin) {
  const auto parse = [&](std::string_view value) {
    Setting root = parse_toml("value = " + std::string(value), [&](std::size_t) { return origin; });
    if (root.items.size() != 1) refuse(origin, "expected one value");
    return std::move(root.items[0]);
  };
  try {
    if (Setting value = parse(text); value.kind != Kind::date) return value;
  } catch (const InputError&) {
    if (text.find_first_of("[{\"'") == 0) throw;
  }
  return parse(toml_string(text));
}

std::string name_of(const Setting& list, std::size_t index) {
  const Setting* name = list.items[index].find("name");
  return name != nullptr ? name->text : default_name(list.key, index);
}

std::size_t find_item(const Setting& list, const std::string& part, const std::string& origin) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  if (error == std::errc{} && end == part.data() + part.size() && index < list.items.size()) return index;
  std::vector<std::string> choices;
  for (index = 0; index < list.items.size(); ++index) {
    const bool named = list.items[index].kind == Kind::table;
    if (named && name_of(list, index) == part) return index;
    if (index < 10)
      choices.push_back(std::to_string(index) + (named ? " or " + in_quotes(name_of(list, index)) : ""));
  }
  refuse(origin, "{} has no entry {}; it has {}", list.key.empty() ? "the list" : list.key, in_quotes(part),
         choices.empty() ? "none" : joined(choices, ", "));
}

/// [stage] is taken for [[stage]].
void make_lists(Setting& root) {
  for (const std::string_view key : list_keys) {
    Setting* table = root.find(key);
    if (table == nullptr || table->kind != Kind::table) continue;
    Setting list = empty_table(std::string(key), table->origin);
    list.kind = Kind::array;
    list.items.push_back(std::move(*table));
    *table = std::move(list);
  }
}

enum class Edit { replace, add_if_absent, remove };

/// Edits the setting at `path`, and rewrites the names of stages and species in the path as indices.
void edit(Setting& root, KeyPath& path, Edit how, Setting value) {
  const std::string origin = value.origin;
  if (path.size() > 1 && is_list_key(path[0]) && root.find(path[0]) == nullptr) {
    if (how == Edit::remove) return;
    root.items.push_back(empty_table(path[0], origin));
    make_lists(root);
  }
  Setting* at = &root;
  Setting* parent = nullptr;
  bool existed = true;
  for (std::string& part : path) {
    parent = at;
    if (at->kind == Kind::array) {
      const std::size_t index = find_item(*at, part, origin);
      part = std::to_string(index);
      at = &at->items[index];
    } else if (at->kind != Kind::table) {
      refuse(origin, "{} is not a table, so it has no key {}", in_quotes(at->key), in_quotes(part));
    } else if ((at = parent->find(part)) == nullptr) {
      if (how == Edit::remove) {
        refuse(origin, "the value is missing, and there is no such key to remove{}",
               path[0] == "stage" && root.find("every_stage") != nullptr
                   ? "; the value false takes away one of [every_stage]"
                   : "");
      }
      at = &parent->items.emplace_back(empty_table(part, origin));
      existed = false;
    }
  }
  if (how == Edit::remove) {
    parent->items.erase(parent->items.begin() + (at - parent->items.data()));
  } else if (how == Edit::replace || !existed) {
    value.key = at->key;
    *at = std::move(value);
  }
  make_lists(root);
}

/// Takes system.particles = [...] for "system.particles" = [...], and spells every key one way.
void flatten(Setting& table, const KeyPath& prefix, std::vector<Setting>& flat) {
  for (Setting& item : table.items) {
    KeyPath path = prefix.empty() ? parse_path(item.key, item.origin) : prefix;
    if (!prefix.empty()) path.push_back(item.key);
    if (item.kind == Kind::table) {
      flatten(item, path, flat);
    } else {
      flat.emplace_back(std::move(item)).key = dotted(path);
    }
  }
}

void flatten_sweep(Setting& root) {
  Setting* sweep = root.find("sweep");
  if (sweep == nullptr) return;
  if (sweep->kind != Kind::table) Value(*sweep, "sweep").fail_type("a table");
  std::vector<Setting> flat;
  flatten(*sweep, {}, flat);
  sweep->items = std::move(flat);
}

KeyPath apply_override(Setting& root, std::string_view assignment) {
  const std::string shown = in_quotes(assignment);
  const std::string origin = "--set " + shown.substr(1, shown.size() - 2);
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos) refuse(origin, "expected KEY=VALUE");
  KeyPath path = parse_path(assignment.substr(0, equals), origin);
  if (path[0] == "sweep" && path.size() > 1) {
    path = {"sweep",
            dotted(path.size() == 2 ? parse_path(path[1], origin) : KeyPath(path.begin() + 1, path.end()))};
  }
  const std::string_view text = trim(assignment.substr(equals + 1));
  edit(root, path, text.empty() ? Edit::remove : Edit::replace,
       text.empty() ? empty_table("", origin) : parse_value(text, origin));
  if (path == KeyPath{"sweep"}) flatten_sweep(root);
  return path;
}

/// A list of [sweep].
struct SweptList {
  const Setting* setting;
  /// With stages and species by index.
  KeyPath path;
  SweepAxis axis;
  /// The place of the first list that varies in step with it, which may be its own.
  std::size_t leader;
};

/// Gives the key its first value, if it has none.
SweptList read_list(const Setting& item, Setting& root, const std::vector<SweptList>& earlier) {
  const Value value(item, "sweep." + toml_key(item.key));
  SweptList list{&item, parse_path(item.key, item.origin), {item.key, {}}, earlier.size()};
  const std::string& table = list.path[0];
  if (table != "system" && table != "every_stage" && !is_list_key(table) && table != "seed") {
    value.fail(
        "is not a key{}",
        suggestion(item.key, {"replicas", "together", "system.KEY", "species.NAME.KEY", "pair.INDEX.KEY",
                              "chain.INDEX.KEY", "bond.INDEX.KEY", "stage.NAME.KEY", "every_stage.KEY"}));
  }
  if (item.kind != Kind::array || item.items.empty()) value.fail_type("a list of one or more values");
  for (const Setting& member : item.items) list.axis.values.push_back(toml_value(member));
  edit(root, list.path, Edit::add_if_absent, item.items[0]);
  if (std::ranges::count(earlier, list.path, &SweptList::path) > 0) value.fail("is swept twice");
  return list;
}

/// Sets the leaders.
void read_together(const Value& together, Setting& root, std::vector<SweptList>& lists) {
  std::vector<Value> groups = together.list();
  // One group needs no brackets of its own.
  if (!groups.empty() && groups[0].is(Kind::text)) groups = {together};
  Fields keys;
  for (const SweptList& list : lists) keys.push_back(list.axis.key);
  std::set<std::size_t> grouped;
  for (const Value& group : groups) {
    std::set<std::size_t> places;
    for (const Value& key : group.list()) {
      KeyPath path = parse_path(key.text(), key.origin());
      // For the indices. If this adds a key, it is not a swept one, and is refused.
      edit(root, path, Edit::add_if_absent, empty_table("", key.origin()));
      const std::size_t place = std::ranges::find(lists, path, &SweptList::path) - lists.begin();
      if (place == lists.size())
        together.fail("names {}, which is not swept{}", in_quotes(key.text()), suggestion(key.text(), keys));
      if (!grouped.insert(place).second) together.fail("names {} twice", in_quotes(key.text()));
      places.insert(place);
    }
    if (places.size() < 2) group.fail_type("a list of two or more swept keys");
    for (const std::size_t place : places) {
      lists[place].leader = *places.begin();
      const SweepAxis& first = lists[*places.begin()].axis;
      const SweepAxis& own = lists[place].axis;
      if (own.values.size() != first.values.size()) {
        together.fail("needs lists of one length, but {} has {} values and {} has {}", first.key,
                      first.values.size(), own.key, own.values.size());
      }
    }
  }
}

/// For lists that vary in step: the places at which their values are those of an earlier place.
std::vector<bool> repeated_places(const std::vector<SweptList*>& group) {
  std::set<std::string> distinct;
  std::vector<bool> repeated;
  for (std::size_t place = 0; place < group[0]->axis.values.size(); ++place) {
    std::string values;
    for (const SweptList* list : group) values += list->axis.values[place] + '\n';
    repeated.push_back(!distinct.insert(values).second);
  }
  return repeated;
}

/// Refuses repeated values, and leaves the lists of pinned keys out.
void add_group(std::vector<SweptList*> group, const std::set<KeyPath>& pinned, SweepConfig& sweep) {
  std::vector<bool> repeated = repeated_places(group);
  if (const auto twice = std::find(repeated.begin(), repeated.end(), true); twice != repeated.end()) {
    const SweepAxis& axis = group[0]->axis;
    Value(*group[0]->setting, "sweep." + toml_key(axis.key))
        .fail("lists {} twice{}; replicas repeat a run", axis.values[twice - repeated.begin()],
              group.size() > 1 ? ", with the same values beside it" : "");
  }
  std::erase_if(group, [&](const SweptList* list) { return pinned.contains(list->path); });
  if (group.empty()) return;
  // Some places may have differed only in a key that is pinned.
  repeated = repeated_places(group);
  if (group.size() > 1) sweep.together.emplace_back();
  for (SweptList* list : group) {
    const std::vector<std::string> values = std::exchange(list->axis.values, {});
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (!repeated[place]) list->axis.values.push_back(values[place]);
    }
    if (group.size() > 1) sweep.together.back().push_back(list->axis.key);
  }
}

SweepConfig read_sweep(const Setting& table, Setting& root, const std::set<KeyPath>& pinned) {
  SweepConfig sweep;
  const Value keys(table, "sweep");
  if (const auto replicas = keys.get("replicas")) sweep.replicas = replicas->integer(1, 1'000'000'000);
  std::vector<SweptList> lists;
  for (const Setting& item : table.items) {
    if (item.key != "replicas" && item.key != "together") lists.push_back(read_list(item, root, lists));
  }
  if (const auto together = keys.get("together")) read_together(*together, root, lists);
  std::map<std::size_t, std::vector<SweptList*>> groups;
  for (SweptList& list : lists) groups[list.leader].push_back(&list);
  for (const auto& [leader, group] : groups) add_group(group, pinned, sweep);
  for (SweptList& list : lists) {
    if (!pinned.contains(list.path)) sweep.axes.push_back(std::move(list.axis));
  }
  return sweep;
}

/// Adds the keys that the overrides set to `pinned`.
Setting overridden_settings(const ConfigSource& source, std::set<KeyPath>& pinned) {
  Setting root = parse_toml(source.text, [name = source.path.string()](std::size_t line) {
    return line == 0 ? name : fmt::format("{}:{}", name, line);
  });
  make_lists(root);
  flatten_sweep(root);
  for (const std::string& assignment : source.overrides) pinned.insert(apply_override(root, assignment));
  return root;
}

std::optional<SweepConfig> take_sweep(Setting& root, const std::set<KeyPath>& pinned) {
  Setting* found = root.find("sweep");
  if (found == nullptr) return std::nullopt;
  const Setting table = std::exchange(*found, empty_table("sweep", found->origin));
  return read_sweep(table, root, pinned);
}

}  // namespace

std::string default_name(std::string_view list, std::size_t index) {
  if (list == "species" && index < 26) return {static_cast<char>('A' + index)};
  return fmt::format("{}{}", list, index);
}

Setting resolve_settings(const ConfigSource& source, std::optional<SweepConfig>& sweep) {
  std::set<KeyPath> pinned;
  Setting root = overridden_settings(source, pinned);
  sweep = take_sweep(root, pinned);
  return root;
}

PointConfigs::PointConfigs(const ConfigSource& source) : path_(source.path) {
  std::set<KeyPath> pinned;
  root_ = overridden_settings(source, pinned);
  if (Setting* sweep = root_.find("sweep")) {
    std::erase_if(sweep->items, [](const Setting& item) { return item.key == "together"; });
    for (Setting& list : sweep->items) list.items.resize(std::min<std::size_t>(list.items.size(), 1));
  }
}

Config PointConfigs::with(const std::vector<std::string>& overrides) const {
  Setting root = root_;
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  // A key that an override pinned by removing it takes its first value here.
  take_sweep(root, {});
  Config config;
  config.source.path = path_;
  read_settings(std::move(root), config);
  config.source.text = resolved_text(config);
  return config;
}

}  // namespace carom
