#include "measure/structure/crystal.hpp"

#include "measure/structure/nearest_neighbours.hpp"
#include "measure/structure/order_rule.hpp"
#include "measure/time_series.hpp"
#include "measure/work/order.hpp"

namespace carom::measure {
namespace {

class Crystal final : public Observable {
 public:
  Crystal(const Subject& subject, const CrystalOptions& options)
      : Observable(subject),
        finder_(subject, options),
        series_({"solid_fraction", "largest_cluster", "clusters", "order"}, {}) {}

  void sample(const Moment& moment) override {
    const CrystalFinder::Census census = finder_.examine(moment.snapshot);
    series_.add(moment.time, {{census.solid_fraction},
                              {static_cast<double>(census.largest_cluster)},
                              {static_cast<double>(census.clusters)},
                              {census.order}});
  }

  [[nodiscard]] Table table() const override {
    return series_.table("crystal", "Solid particles and their clusters");
  }
  [[nodiscard]] std::vector<Scalar> scalars() const override {
    return {{"solid_fraction", {series_.of_all(0).back(), {}}},
            {"largest_cluster", {series_.of_all(1).back(), {}}}};
  }
  [[nodiscard]] bool has_error_bars() const override { return false; }
  [[nodiscard]] std::vector<Property> properties(const Snapshot& snapshot) override {
    finder_.examine(snapshot);
    return finder_.properties();
  }
  void transfer(Archive& archive) override { series_.transfer(archive); }

 private:
  CrystalFinder finder_;
  TimeSeries series_;
};

}  // namespace

struct CrystalFinder::Memory {
  const Subject& subject;
  LabelSolid labelling;
  NearestNeighbours neighbours;
  Device& device = *subject.device;
  Buffer<std::int32_t> neighbour_ids{device, subject.size* labelling.arrays.neighbours};
  Buffer<float> components{device, subject.size* labelling.arrays.width()};
  Buffer<std::array<float, 4>> norms{device, subject.size};
  Buffer<std::int32_t> links{device, subject.size};
  Buffer<std::uint32_t> sizes{device, subject.size};
  Buffer<std::uint32_t> largest{device, 1};
  Reduction reduce{device, 2};

  Memory(const Subject& of, const OrderRule& rule)
      : subject(of),
        labelling{{rule.order, rule.neighbours, nullptr, nullptr, nullptr, nullptr, nullptr},
                  rule.connections,
                  static_cast<float>(rule.threshold)},
        neighbours(of, rule.species) {
    OrderArrays& arrays = labelling.arrays;
    arrays = {arrays.order, arrays.neighbours, neighbour_ids.data(), components.data(),
              norms.data(), links.data(),      sizes.data()};
  }
};

CrystalFinder::CrystalFinder(const Subject& subject, const CrystalOptions& options)
    : memory_(std::make_unique<Memory>(subject, solid_rule(options, subject))) {}

CrystalFinder::~CrystalFinder() = default;

CrystalFinder::Census CrystalFinder::examine(const Snapshot& snapshot) {
  Memory& memory = *memory_;
  const OrderArrays arrays = memory.labelling.arrays;
  memory.neighbours.sum(snapshot, memory.reduce, [&](const NearestSearch& search) {
    return FindOrder{search, arrays};
  });
  const auto sums = memory.reduce(snapshot.size, memory.labelling);
  for_each(memory.device, snapshot.size, JoinSolid{arrays});
  for_each(memory.device, snapshot.size, CountClusters{arrays});
  memory.largest.zero();
  const std::int64_t clusters =
      memory.reduce(snapshot.size, FindLargest{arrays.cluster_sizes, memory.largest.data()}).front();
  const double count = memory.neighbours.count();
  return {static_cast<double>(sums[0]) / count, memory.largest.download().front(), clusters,
          static_cast<double>(sums[1]) / fixed_one / count};
}

std::vector<Property> CrystalFinder::properties() const {
  const Harmonics order = memory_->labelling.arrays.order;
  std::vector<Property> properties{{order.degree == 6 ? "psi6" : "psi", {}}};
  if (const std::string name = order.degree == 6 ? "q6" : "ql"; !order.is_planar)
    properties = {{name, {}}, {name + "_average", {}}, {"q4", {}}, {"q4_average", {}}};
  for (const std::array<float, 4>& norms : memory_->norms.download()) {
    for (std::size_t k = 0; k < properties.size(); ++k) properties[k].values.push_back(norms[k]);
  }

  const std::vector<std::uint32_t> sizes = memory_->sizes.download();
  std::vector<std::size_t> roots;
  for (std::size_t id = 0; id < sizes.size(); ++id) {
    if (sizes[id] > 0) roots.push_back(id);
  }
  std::stable_sort(roots.begin(), roots.end(),
                   [&](std::size_t a, std::size_t b) { return sizes[a] > sizes[b]; });
  std::vector<double> numbers(sizes.size());
  for (std::size_t rank = 0; rank < roots.size(); ++rank) numbers[roots[rank]] = static_cast<double>(rank);
  Property solid{"solid", {}};
  Property cluster{"cluster", {}};
  for (const std::int32_t root : memory_->links.download()) {
    solid.values.push_back(root >= 0 ? 1 : 0);
    cluster.values.push_back(root >= 0 ? numbers[root] : -1);
  }
  properties.push_back(std::move(solid));
  properties.push_back(std::move(cluster));
  return properties;
}

Descriptor describe_crystal(const CrystalOptions& options) {
  return {
      .scalars = {"solid_fraction", "largest_cluster"},
      .allows = Change::sizes,
      .check = [=](const Checker& checker) { check_criterion(checker, options); },
      .schedule = spaced(8),
      .make = maker<Crystal>(options),
      .bytes_per_particle = CellList::bytes_per_particle + (28 + 2 * options.l.value_or(6)) * sizeof(float)};
}

}  // namespace carom::measure
