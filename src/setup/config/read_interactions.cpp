#include "carom/system.hpp"
#include "setup/config/sections.hpp"

namespace carom {
namespace {

std::vector<Value> two_values(const Value& value, std::string_view expected) {
  if (!value.is(Setting::Kind::array) || value.list().size() != 2) value.fail_type(expected);
  return value.list();
}

std::vector<std::string> read_species_names(const std::vector<Value>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Value& value : values) names.emplace_back(trim(value.text()));
  return names;
}

std::vector<Step> read_steps(const Value& list, double core) {
  const std::vector<Value> values = list.list();
  if (values.size() > max_steps) list.fail("has {} steps, and the limit is {}", values.size(), max_steps);
  std::vector<Step> steps;
  for (const Value& value : values) {
    const auto parts = two_values(value, "[distance, energy], as in steps = [[1.5, -1]]");
    const Step step{parts[0].positive(), parts[1].number()};
    if (step.distance <= (steps.empty() ? core : steps.back().distance)) {
      value.fail("is out of order: its distance, {}, must be beyond {}, {}; steps run from the core outwards",
                 step.distance, steps.empty() ? "the core" : "that of the step before",
                 steps.empty() ? core : steps.back().distance);
    }
    if (!(step.distance > (1 + 1e-6) * (steps.empty() ? core : steps.back().distance)))
      value.fail("is too thin: it must end over 1e-6 of its distance beyond the core or the step before");
    steps.push_back(step);
  }
  return steps;
}

BondLimits read_limits(const Value& value) {
  const auto parts = two_values(value, "the least and the greatest distance, as in [0.95, 1.05]");
  const BondLimits limits{parts[0].at_least_zero(), parts[1].positive()};
  if (limits.longest < limits.shortest) value.fail("is out of order: the least distance comes first");
  if (limits.longest <= limits.shortest * (1 + 1e-6)) {
    value.fail("leaves the bond no room to move: its limits must differ by over 1e-6 of their size");
  }
  return limits;
}

}  // namespace

PairConfig read_pair(const Value& table) {
  table.expect_keys({"species", "core", "steps"});
  PairConfig pair;
  if (const auto value = table.get("species"))
    pair.species = read_species_names(two_values(*value, R"(two names, as in ["A", "B"])"));
  pair.core = table.get("core", &Value::at_least_zero).value_or(pair.core);
  if (const auto value = table.get("steps")) pair.steps = read_steps(*value, pair.core);
  return pair;
}

ChainConfig read_chain(const Value& table) {
  table.expect_keys({"count", "length", "sequence", "bond", "ring"});
  ChainConfig chain;
  if (const auto value = table.get("count")) chain.count = value->integer(1, max_particles);
  const auto length = table.get("length");
  const auto sequence = table.get("sequence");
  if (!length && !sequence) table.fail("needs length or sequence");
  if (sequence) {
    chain.sequence = read_species_names(sequence->list());
    if (chain.sequence.empty()) sequence->fail("lists no species");
  }
  chain.length = length ? length->integer(1, max_particles) : std::ssize(chain.sequence);
  if (length && sequence && chain.length % std::ssize(chain.sequence) != 0) {
    length->fail("contradicts sequence, which has {} beads; a length repeats it a whole number of times",
                 chain.sequence.size());
  }
  chain.bond = read_limits(table.require("bond"));
  if (const auto value = table.get("ring")) chain.ring = value->boolean();
  if (chain.ring && chain.length < 3)
    table.require("ring").fail("needs 3 beads or more, but the chain has {}", chain.length);
  return chain;
}

BondConfig read_bond(const Value& table) {
  table.expect_keys({"pairs", "file", "type", "length"});
  table.at_most_one_of({"pairs", "file", "type"});
  BondConfig bond;
  if (const auto list = table.get("pairs")) {
    for (const Value& pair : list->list()) {
      const auto ids = two_values(pair, "two ids, as in pairs = [[0, 1], [1, 2]]");
      const auto id = [&](int k) { return static_cast<std::uint32_t>(ids[k].integer(0, max_particles)); };
      if (id(0) == id(1)) pair.fail("bonds particle {} to itself", id(0));
      bond.pairs.push_back({id(0), id(1)});
    }
    if (bond.pairs.empty()) list->fail("lists no pairs");
  }
  if (const auto value = table.get("file")) bond.file = value->text();
  if (const auto value = table.get("type")) bond.type = value->integer(1, max_particles);
  bond.length = read_limits(table.require("length"));
  return bond;
}

}  // namespace carom
