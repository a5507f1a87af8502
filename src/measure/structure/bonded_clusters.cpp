#include <fmt/format.h>

#include <algorithm>

#include "base/pair_search.hpp"
#include "engine/shell_table.hpp"
#include "measure/descriptor.hpp"
#include "measure/interacting.hpp"
#include "measure/time_series.hpp"

namespace carom::measure {
namespace {

/// Union-find, by size and with path halving.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t members) : link_(members, -1) {}

  void join(std::int32_t a, std::int32_t b) {
    a = root(a);
    b = root(b);
    if (a == b) return;
    if (link_[a] > link_[b]) std::swap(a, b);
    link_[a] += link_[b];
    link_[b] = a;
  }

  template <class Visit>
  void for_each_size(const Visit& visit) const {
    for (const std::int32_t link : link_)
      if (link < 0) visit(static_cast<std::size_t>(-link));
  }

 private:
  std::int32_t root(std::int32_t member) {
    while (link_[member] >= 0) {
      if (const std::int32_t above = link_[link_[member]]; above >= 0) link_[member] = above;
      member = link_[member];
    }
    return member;
  }

  /// The parent, or at a root minus the size of its set.
  std::vector<std::int32_t> link_;
};

class BondedClusters final : public Observable {
 public:
  BondedClusters(const Subject& subject, const ClusterOptions& options)
      : Observable(subject),
        system_(&subject.system),
        range_(options.range),
        shells_(*system_),
        series_({"largest", "mean", "weight_mean"}, {}) {
    double attraction = 0;
    for (const PairPotential& pair : system_->interactions.pairs)
      attraction = std::max(attraction, attractive_distance(pair));
    if (!range_ && attraction == 0) return;
    for (const double radius : system_->radius)
      reaches_.push_back(range_ ? *range_ / 2 : attraction * radius);
  }

  [[nodiscard]] Parts parts() const override { return {.captures = counts_bridges()}; }

  void sample(const Moment& moment) override {
    const auto particles = static_cast<double>(system_->size());
    double count = 0;
    double largest = 0;
    double squares = 0;
    find_clusters(moment).for_each_size([&](std::size_t members) {
      if (members > found_.size()) found_.resize(members);
      ++found_[members - 1];
      const auto size = static_cast<double>(members);
      ++count;
      largest = std::max(largest, size);
      squares += size * size;
    });
    series_.add(moment.time, {{largest}, {particles / count}, {squares / particles}});
  }

  [[nodiscard]] Table table() const override {
    return series_.table("bonded_clusters", "Size of bonded clusters");
  }

  [[nodiscard]] std::vector<Table> tables() const override {
    const auto samples = static_cast<double>(series_.rows());
    Table sizes = empty_table("bonded_cluster_sizes", "Number of bonded clusters of each size",
                              static_cast<std::int64_t>(series_.rows()));
    sizes.log_x = sizes.log_y = true;
    sizes.columns = {{"size", {}, {}}, {"clusters", {}, {}}};
    for (std::size_t size = 1; size <= found_.size(); ++size) {
      if (found_[size - 1] == 0) continue;
      sizes.columns[0].values.push_back(static_cast<double>(size));
      sizes.columns[1].values.push_back(static_cast<double>(found_[size - 1]) / samples);
    }
    return {table(), sizes};
  }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    // Clusters only grow in a gas that cools, so a mean would depend on the schedule alone.
    if (subject_->kind.cools_freely()) return {};
    return {{"largest_bonded_cluster", mean_with_error(series_.of_all(0))},
            {"mean_bonded_cluster", mean_with_error(series_.of_all(1))}};
  }

  void transfer(Archive& archive) override {
    series_.transfer(archive);
    archive.growing(found_);
  }

 private:
  [[nodiscard]] bool counts_bridges() const { return !range_ && system_->interactions.is_wet(); }

  [[nodiscard]] DisjointSets find_clusters(const Moment& moment) const {
    const Snapshot& snapshot = moment.snapshot;
    DisjointSets clusters(snapshot.size);
    for (const Bond& bond : system_->interactions.bonds)
      clusters.join(static_cast<std::int32_t>(bond.first), static_cast<std::int32_t>(bond.second));
    for (const auto& [a, b, step] : moment.captures) {
      if (counts_bridges() && shells_.potential(a, b).is_wet)
        clusters.join(static_cast<std::int32_t>(a), static_cast<std::int32_t>(b));
    }
    if (reaches_.empty()) return clusters;
    System now;
    now.box = snapshot.box;
    now.position = download(snapshot, snapshot.position);
    const PairSearch search(now, reaches_, 1);
    search.for_each_pair([&](std::int32_t a, std::int32_t b, double squared) {
      const double limit =
          range_ ? *range_
                 : attractive_distance(shells_.potential(a, b)) * (system_->radius[a] + system_->radius[b]);
      if (squared < limit * limit) clusters.join(a, b);
    });
    return clusters;
  }

  const System* system_;
  std::optional<double> range_;
  ShellTable shells_;
  /// No pair is bonded beyond the sum of two of these. Empty if only tethers bond.
  std::vector<double> reaches_;
  TimeSeries series_;
  /// Over all samples, by size from 1 on.
  std::vector<std::int64_t> found_;
};

void check_clusters(const Checker& checker, const ClusterOptions& options) {
  checker.fixed_sizes();
  const Interactions& interactions = checker.system.interactions;
  const auto attracts = [](const PairPotential& pair) {
    return attractive_distance(pair) > 0 || pair.is_wet;
  };
  if (!options.range && interactions.bonds.empty() && std::ranges::none_of(interactions.pairs, attracts))
    checker.refuse("needs a range, since there are no attractive steps and no bonds");
  const Box& box = checker.system.box;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.periodic(axis) && 2 * options.range.value_or(0) > box.length[axis])
      checker.refuse(fmt::format("has a range of over half the box, which is {:.6g} long", box.length[axis]));
  }
}

}  // namespace

Descriptor describe_bonded_clusters(const ClusterOptions& options) {
  return {.scalars = {"largest_bonded_cluster", "mean_bonded_cluster"},
          .needs = {.system = true},
          .allows = Change::box,
          .check = [=](const Checker& checker) { check_clusters(checker, options); },
          .schedule = spaced(16),
          .make = maker<BondedClusters>(options)};
}

}  // namespace carom::measure
