#include "setup/cohort.hpp"

#include <algorithm>
#include <numeric>

#include "base/interruption.hpp"
#include "base/portable_exp.hpp"
#include "dynamics/random.hpp"
#include "dynamics/streams.hpp"
#include "formats/text.hpp"
#include "setup/compensated_sum.hpp"
#include "setup/config/overrides.hpp"
#include "setup/config_interactions.hpp"
#include "setup/geometry.hpp"
#include "setup/input_account.hpp"
#include "setup/refuse.hpp"

namespace carom {
namespace {

/// A diameter of mean 1.
double draw_diameter(const Sizes& sizes, Random random) {
  if (sizes.kind == Sizes::Kind::uniform)
    return 1 + sizes.spread * std::sqrt(3.0) * (2 * random.uniform() - 1);
  if (sizes.kind == Sizes::Kind::lognormal) {
    const double variance = portable_log(1 + sizes.spread * sizes.spread);
    return portable_exp(std::sqrt(variance) * random.normal() - variance / 2);
  }
  for (;;) {
    const double deviation = sizes.spread * random.normal();
    if (std::abs(deviation) < 0.98) return 1 + deviation;
  }
}

/// Whole numbers that add up to `total`, in proportion to the quotas, by largest remainder.
std::vector<std::size_t> apportion(std::vector<double> quotas, std::size_t total) {
  const double sum = std::accumulate(quotas.begin(), quotas.end(), 0.0);
  std::vector<std::size_t> counts(quotas.size());
  std::size_t given = 0;
  for (std::size_t k = 0; k < quotas.size() && sum > 0; ++k) {
    quotas[k] *= static_cast<double>(total) / sum;
    counts[k] = static_cast<std::size_t>(quotas[k]);
    quotas[k] -= static_cast<double>(counts[k]);
    given += counts[k];
  }
  for (; given < total; ++given) {
    const auto largest = std::max_element(quotas.begin(), quotas.end());
    ++counts[largest - quotas.begin()];
    *largest = -1;
  }
  return counts;
}

std::vector<std::size_t> share_out(const Config& config, const std::vector<SpeciesConfig>& species,
                                   std::size_t total) {
  const auto size = static_cast<double>(total);
  std::size_t counted = 0;
  std::vector<double> quotas(species.size());
  std::optional<std::size_t> takes_rest;
  for (std::size_t k = 0; k < species.size(); ++k) {
    counted += species[k].count.value_or(0);
    quotas[k] = species[k].number_fraction.value_or(0) * size;
    if (species[k].count || species[k].number_fraction) continue;
    if (takes_rest) {
      refuse(config.where(fmt::format("species.{}", k)),
             "species {} needs number_fraction or count; only one species can take the rest",
             in_quotes(species[k].name));
    }
    takes_rest = k;
  }
  const double by_fraction = std::accumulate(quotas.begin(), quotas.end(), 0.0);
  const double rest = size - static_cast<double>(counted) - by_fraction;
  // Fractions such as three times 0.333 are meant to add up.
  if (counted > total || (takes_rest ? rest < 0 : std::abs(rest) > 1.5e-3 * by_fraction)) {
    if (counted == 0)
      refuse(config.where("species"), "the species' number_fraction values add up to {:.6g}, not 1",
             by_fraction / size);
    refuse(config.where("species"), "the species' counts add up to {:.10g}, but there are {} particles",
           size - rest, total);
  }
  if (takes_rest) quotas[*takes_rest] = rest;
  std::vector<std::size_t> counts = apportion(quotas, total - counted);
  for (std::size_t k = 0; k < species.size(); ++k) {
    counts[k] += species[k].count.value_or(0);
    if (counts[k] > 0) continue;
    refuse(config.where(fmt::format("species.{}", k)), "species {} gets none of the {} particles",
           in_quotes(species[k].name), total);
  }
  return counts;
}

/// How many of each species the chains hold.
std::vector<std::size_t> beads_by_species(const Config& config, const std::vector<SpeciesConfig>& species) {
  std::vector<std::string> names;
  names.reserve(species.size());
  for (const SpeciesConfig& one : species) names.push_back(one.name);
  std::vector<std::size_t> beads(species.size());
  const auto sequences = chain_sequences(config, names);
  for (std::size_t index = 0; index < sequences.size(); ++index) {
    const ChainConfig& chain = config.chains[index];
    for (const std::int32_t one : sequences[index])
      beads[one] += chain.count * chain.length / sequences[index].size();
  }
  return beads;
}

/// A species of the chains that has no share of its own gets just its beads, unless the free particles can be
/// of no other.
void count_beads(const Config& config, const std::vector<std::size_t>& beads,
                 std::optional<std::size_t> particles, std::vector<SpeciesConfig>& species) {
  const std::size_t all_beads = bead_count(config);
  if (particles && *particles < all_beads) {
    refuse(
        config.where("system.particles"),
        "system.particles is {}, but the chains have {} beads; it counts beads and free particles together",
        *particles, all_beads);
  }
  const auto is_open = [&](std::size_t k) { return !species[k].count && !species[k].number_fraction; };
  bool needs_free_beads = particles && *particles > all_beads;
  for (std::size_t k = 0; k < species.size(); ++k)
    needs_free_beads = needs_free_beads && (beads[k] > 0 || !is_open(k));
  for (std::size_t k = 0; k < species.size() && !needs_free_beads; ++k) {
    if (beads[k] > 0 && is_open(k)) species[k].count = beads[k];
  }
}

}  // namespace

Cohort::Cohort(SpeciesConfig species, SizeSource source, std::size_t count, int dimensions,
               std::uint64_t seed, std::uint32_t index)
    : species_(std::move(species)),
      distribution_(std::move(source.distribution)),
      list_(std::move(source.list)),
      dimensions_(dimensions),
      seed_(seed),
      index_(index),
      summary_{species_.name, count} {
  if (const std::size_t left = list_.empty() ? 0 : count % list_.size(); left > 0) {
    // Evenly spaced quantiles follow the list's distribution more closely than a random sample does.
    std::vector<double> sorted = list_;
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t k = 0; k < left; ++k)
      remainder_.push_back(sorted[(2 * k + 1) * sorted.size() / (2 * left)]);
  }
  const bool has_own_scale = !list_.empty() || distribution_;
  // One member stands for all if they are equal.
  const std::size_t distinct = !has_own_scale && species_.sizes.spread == 0 ? 1 : count;
  if (!has_own_scale || species_.diameter) {
    CompensatedSum sum;
    for (std::size_t member = 0; member < distinct; ++member) {
      allow_interruption(member);
      sum += unscaled_diameter(member);
    }
    scale_ = species_.diameter.value_or(1) / (sum.value() / static_cast<double>(distinct));
  }
  CompensatedSum diameters;
  CompensatedSum masses;
  CompensatedSum volumes;
  for (std::size_t member = 0; member < distinct; ++member) {
    allow_interruption(member);
    const double d = diameter(member);
    diameters += d;
    masses += mass(d);
    volumes += particle_volume(dimensions, d / 2);
    smallest_ = std::min(smallest_, d);
    summary_.largest_diameter = std::max(summary_.largest_diameter, d);
  }
  summary_.mean_diameter = diameters.value() / static_cast<double>(distinct);
  summary_.mean_mass = masses.value() / static_cast<double>(distinct);
  volume_ = volumes.value() * (static_cast<double>(count) / static_cast<double>(distinct));
}

double Cohort::unscaled_diameter(std::size_t member) const {
  if (distribution_)
    return distribution_->quantile((static_cast<double>(member) + 0.5) / static_cast<double>(summary_.count));
  if (!list_.empty()) {
    const std::size_t repeated = summary_.count - remainder_.size();
    return member < repeated ? list_[member % list_.size()] : remainder_[member - repeated];
  }
  if (species_.sizes.spread == 0) return 1;
  return draw_diameter(species_.sizes, {seed_, streams::sizes, static_cast<std::uint32_t>(member), index_});
}

double Cohort::mass(double diameter) const {
  return species_.mass_density ? *species_.mass_density * particle_volume(dimensions_, diameter / 2)
                               : species_.mass.value_or(1);
}

void Cohort::check_sample(const SetupHooks& hooks) const {
  if (!distribution_) return;
  const double expected = distribution_->moment(dimensions_) * particle_volume(dimensions_, scale_ / 2);
  const double ratio = volume_ / static_cast<double>(summary_.count) / expected;
  if (std::abs(ratio - 1) <= 0.05) return;
  hooks.warn(fmt::format(
      "species {} has too few particles to follow its sizes closely: the mean volume of the {} is {:.3g} "
      "times the distribution's",
      in_quotes(species_.name), summary_.count, ratio));
}

SizeSource size_source(const Config& config, const SpeciesConfig& species, int dimensions,
                       const SetupHooks& hooks) {
  const Sizes& sizes = species.sizes;
  SizeSource source;
  if (sizes.kind > Sizes::Kind::file) source.distribution.emplace(sizes, dimensions);
  if (sizes.kind != Sizes::Kind::file) return source;

  const std::filesystem::path path = config.path_of(sizes.file);
  SizeTable table = read_size_table(path, sizes.reading, sizes.columns);
  source.list = std::move(table.diameters);
  source.particles = table.particles;
  if (table.reading != Reading::list) {
    source.distribution.emplace(table.classes, table.by_volume() ? dimensions : 0);
    table.account.notes.back() += fmt::format(
        "{}; the number mean is {:.4g}",
        table.by_volume() && dimensions == 2 ? ", with the area of disks for mass and volume" : "",
        source.distribution->moment(1));
  }
  tell(hooks, path.string(), table.account);
  return source;
}

std::vector<Cohort> make_cohorts(const Config& config, int dimensions, std::optional<std::size_t> particles,
                                 const SetupHooks& hooks) {
  std::vector<SpeciesConfig> species = config.species;
  if (species.empty()) species.emplace_back().name = default_name("species", 0);
  const std::vector<std::size_t> beads = beads_by_species(config, species);
  count_beads(config, beads, particles, species);
  std::vector<SizeSource> sources;
  std::size_t counted = 0;
  for (SpeciesConfig& one : species) {
    const auto listed = sources.emplace_back(size_source(config, one, dimensions, hooks)).particles;
    if (particles) continue;
    if (!one.count && (!listed || one.number_fraction)) {
      refuse(config.where("system"),
             "system needs the key particles, unless every species has a count, or a file that lists or "
             "counts its particles{}",
             config.chains.empty() ? "" : ", or is in a chain");
    }
    if (!one.count) one.count = listed;
    counted += *one.count;
  }
  if (counted > max_particles)
    refuse(config.where("species"), "there are {} particles, and the limit is {}", counted, max_particles);

  const std::vector<std::size_t> counts = share_out(config, species, particles.value_or(counted));
  std::vector<Cohort> cohorts;
  for (std::uint32_t k = 0; k < species.size(); ++k) {
    if (counts[k] < beads[k]) {
      refuse(config.where(fmt::format("species.{}", k)),
             "species {} has {} particles, but the chains need {}; its share counts its beads too",
             in_quotes(species[k].name), counts[k], beads[k]);
    }
    cohorts.emplace_back(species[k], std::move(sources[k]), counts[k], dimensions, config.seed, k)
        .check_sample(hooks);
  }
  return cohorts;
}

}  // namespace carom
