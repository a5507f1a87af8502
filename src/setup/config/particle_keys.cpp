// The keys of [[species]], [[pair]], [[chain]] and [[bond]].

#include "carom/system.hpp"
#include "formats/size_table.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

bool has_spread(const Sizes& sizes) {
  return sizes.kind > Sizes::Kind::equal && sizes.kind < Sizes::Kind::file;
}
bool is_size_law(const Sizes& sizes) { return sizes.kind > Sizes::Kind::file; }
bool is_by_mass(const Sizes& sizes) { return sizes.kind == Sizes::Kind::rosin_rammler; }

/// The kind of sizes decides which other keys there may be.
void read_size_kind(const Value& table, Sizes& sizes) {
  if (table.get("file")) {
    for (const char* other : {"distribution", "spread", "exponent", "smallest", "largest", "d63"})
      table.at_most_one_of({"file", other});
    sizes.kind = Sizes::Kind::file;
    return;
  }
  sizes.kind = one_of<Sizes::Kind>(size_kind_words, "file").read(table.require("distribution"));
  Fields allowed{"distribution", "exponent", "smallest", "largest"};
  if (is_by_mass(sizes)) allowed.emplace_back("d63");
  table.expect_keys(is_size_law(sizes) ? allowed : Fields{"distribution", "spread"});
}

void write_size_kind(Entries& entries, const Sizes& sizes) {
  if (sizes.kind != Sizes::Kind::file)
    entries.add("distribution", size_kind_words[static_cast<int>(sizes.kind)]);
}

double read_spread(const Value& value, const Sizes& sizes) {
  // Any wider, and the normal and uniform distributions would reach diameters of zero.
  constexpr std::array widest{0.0, 2.0, 0.35, 0.577};
  return value.between(0, widest[static_cast<int>(sizes.kind)]);
}

double read_exponent(const Value& value, const Sizes& sizes) {
  return is_by_mass(sizes) ? value.between(0.1, 100) : value.between(-20, 20);
}

void check_size_law(const Value& table, const Sizes& sizes) {
  if (is_size_law(sizes) && (sizes.largest <= sizes.smallest || sizes.largest > 1e6 * sizes.smallest))
    table.require("largest").fail_type("above smallest, by a factor of up to 1e6");
  if (is_by_mass(sizes) && (sizes.d63 < sizes.smallest / 100 || sizes.d63 > 100 * sizes.largest))
    table.require("d63").fail("is far outside the range from smallest to largest; is it in another unit?");
}

const KeyTable<Sizes> sizes_keys{
    offered_as({"distribution", "spread", "file", "reading", "columns", "exponent", "smallest", "largest"}),
    group<1>({"distribution"}, read_size_kind, write_size_kind), key("file", &Sizes::file, &Value::text),
    key("columns", &Sizes::columns, columns_among(size_quantities)),
    key("reading", &Sizes::reading, one_of<Reading>(reading_words)),
    required_if(has_spread, key("spread", &Sizes::spread, read_spread)),
    required_if(is_by_mass, key("d63", &Sizes::d63, &Value::positive)),
    required_if(is_size_law, key("exponent", &Sizes::exponent, read_exponent)),
    // Neither law has a mean by number without its ends.
    required_if(is_size_law, key("smallest", &Sizes::smallest, &Value::positive)),
    required_if(is_size_law, key("largest", &Sizes::largest, &Value::positive)), check(check_size_law)};

auto up_to_one(const char* expected) {
  return [=](const Value& value) {
    if (value.positive() > 1) value.fail_type(expected);
    return value.number();
  };
}

bool has_unequal_sizes(const SpeciesConfig& species) { return species.sizes.kind != Sizes::Kind::equal; }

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

std::vector<Step> read_steps(const Value& list, const PairConfig& pair) {
  const std::vector<Value> values = list.list();
  if (values.size() > max_steps) list.fail("has {} steps, and the limit is {}", values.size(), max_steps);
  std::vector<Step> steps;
  for (const Value& value : values) {
    const auto parts = two_values(value, "[distance, energy], as in steps = [[1.5, -1]]");
    const Step step{parts[0].positive(), parts[1].number()};
    const double inner = steps.empty() ? pair.core : steps.back().distance;
    if (step.distance <= inner) {
      value.fail("is out of order: its distance, {}, must be beyond {}, {}; steps run from the core outwards",
                 step.distance, steps.empty() ? "the core" : "that of the step before", inner);
    }
    if (!(step.distance > (1 + 1e-6) * inner))
      value.fail("is too thin: it must end over 1e-6 of its distance beyond the core or the step before");
    steps.push_back(step);
  }
  return steps;
}

void check_bridge(const Value& table, const PairConfig& pair) {
  if (!pair.bridge) return;
  if (pair.core == 0) table.require("bridge").fail("forms at contact, so it needs a core above 0");
  if (!(pair.bridge->distance > (1 + 1e-6) * pair.core))
    table.require("bridge")
        .require("distance")
        .fail(
            "must be over a millionth beyond the core, {}: it is between the centres, and over the mean of "
            "the two diameters",
            pair.core);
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

std::vector<std::string> read_two_species(const Value& list) {
  return read_species_names(two_values(list, R"(two names, as in ["A", "B"])"));
}

std::vector<std::string> read_sequence(const Value& list) {
  if (list.list().empty()) list.fail("lists no species");
  return read_species_names(list.list());
}

void check_chain_length(const Value& table, ChainConfig& chain) {
  const std::int64_t beads = std::ssize(chain.sequence);
  if (chain.length == 0) chain.length = beads;
  if (chain.length == 0) table.fail("needs length or sequence");
  if (beads > 0 && chain.length % beads != 0) {
    table.require("length").fail(
        "contradicts sequence, which has {} beads; a length repeats it a whole number of times", beads);
  }
}

bool read_ring(const Value& value, const ChainConfig& chain) {
  if (value.boolean() && chain.length < 3)
    value.fail("needs 3 beads or more, but the chain has {}", chain.length);
  return value.boolean();
}

std::vector<std::array<std::uint32_t, 2>> read_id_pairs(const Value& list) {
  std::vector<std::array<std::uint32_t, 2>> pairs;
  for (const Value& pair : list.list()) {
    const auto ids = two_values(pair, "two ids, as in pairs = [[0, 1], [1, 2]]");
    const auto id = [&](int k) { return static_cast<std::uint32_t>(ids[k].integer(0, max_particles)); };
    if (id(0) == id(1)) pair.fail("bonds particle {} to itself", id(0));
    pairs.push_back({id(0), id(1)});
  }
  if (pairs.empty()) list.fail("lists no pairs");
  return pairs;
}

}  // namespace

const KeyTable<SpeciesConfig> species_keys{
    offered_as({"name", "number_fraction", "count", "diameter", "mass", "mass_density", "sizes", "inertia"}),
    at_most_one({"number_fraction", "count"}),
    at_most_one({"mass", "mass_density"}),
    key("name", &SpeciesConfig::name, read_name),
    key("number_fraction", &SpeciesConfig::number_fraction, up_to_one("at most 1")),
    key("count", &SpeciesConfig::count, integer(1, max_particles)),
    key("diameter", &SpeciesConfig::diameter, &Value::positive),
    key("mass", &SpeciesConfig::mass, &Value::positive),
    key("mass_density", &SpeciesConfig::mass_density, &Value::positive),
    written_if(has_unequal_sizes, key("sizes", &SpeciesConfig::sizes, nested(sizes_keys))),
    key("fixed", &SpeciesConfig::fixed, &Value::boolean),
    key("inertia", &SpeciesConfig::inertia, up_to_one("at most 1, which is a ring's: it is I / (m r^2)"))};

const KeyTable<BridgeConfig> bridge_keys{
    required(key("distance", &BridgeConfig::distance, &Value::positive)),
    required(key("energy", &BridgeConfig::energy, &Value::at_least_zero))};

const KeyTable<PairConfig> pair_keys{key("species", &PairConfig::species, read_two_species),
                                     key("core", &PairConfig::core, &Value::at_least_zero),
                                     at_most_one({"steps", "bridge"}),
                                     key("steps", &PairConfig::steps, read_steps),
                                     key("bridge", &PairConfig::bridge, nested(bridge_keys)),
                                     check(check_bridge)};

const KeyTable<ChainConfig> chain_keys{key("count", &ChainConfig::count, integer(1, max_particles)),
                                       key("length", &ChainConfig::length, integer(1, max_particles)),
                                       key("sequence", &ChainConfig::sequence, read_sequence),
                                       check(check_chain_length),
                                       required(key("bond", &ChainConfig::bond, read_limits)),
                                       key("ring", &ChainConfig::ring, read_ring)};

const KeyTable<BondConfig> bond_keys{
    at_most_one({"pairs", "file", "type"}),
    key("pairs", &BondConfig::pairs, read_id_pairs),
    key("file", &BondConfig::file, &Value::text),
    key("type", &BondConfig::type, integer(1, max_particles)),
    required(key("length", &BondConfig::length, read_limits)),
};

}  // namespace carom
