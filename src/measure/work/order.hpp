#pragma once

#include "measure/work/harmonics.hpp"

// Each particle's own order, the solid label of ten Wolde and Frenkel, and the clusters of solid neighbours.

namespace carom::measure {

/// Arrays by id. Each particle has the components of the order that decides, and in three dimensions then
/// those of fourfold order.
struct OrderArrays {
  Harmonics order;
  int neighbours;
  /// -1 where a particle has fewer.
  std::int32_t* neighbour_ids;
  float* components;
  /// q_l, q_l averaged over the particle and its neighbours, and the same of q4.
  std::array<float, 4>* norms;
  /// Towards the lowest id of the cluster; -1 for a particle that is not solid.
  std::int32_t* links;
  /// At that lowest id.
  std::uint32_t* cluster_sizes;

  [[nodiscard]] CAROM_HD int width() const {
    return order.components() + (order.is_planar ? 0 : Cubatic::components);
  }
  [[nodiscard]] CAROM_HD float* components_of(std::size_t id) const { return components + id * width(); }
  [[nodiscard]] CAROM_HD std::int32_t* neighbours_of(std::size_t id) const {
    return neighbour_ids + id * neighbours;
  }
};

struct FindOrder {
  NearestSearch search;
  OrderArrays arrays;

  template <class Order>
  CAROM_HD static float store_mean(const ShortestBonds<most_neighbours>& shortest, float* components) {
    std::array<double, Order::components> sum{};
    for (int k = 0; k < shortest.count; ++k) Order::add(shortest.bonds[k], sum);
    float squared = 0;
    for (int k = 0; k < Order::components; ++k) {
      components[k] = static_cast<float>(sum[k] / greater(shortest.count, 1));
      squared += components[k] * components[k];
    }
    return std::sqrt(squared);
  }

  /// Sixfold order has its own code, which is quicker.
  CAROM_HD float store_deciding(const ShortestBonds<most_neighbours>& shortest, float* components) const {
    if (arrays.order.degree == 6)
      return arrays.order.is_planar ? store_mean<Hexatic>(shortest, components)
                                    : store_mean<Steinhardt>(shortest, components);
    return static_cast<float>(arrays.order.for_each_mean(
        shortest, [&](int k, double mean) { components[k] = static_cast<float>(mean); }));
  }

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    const Site self = search.cells.sites[item];
    ShortestBonds<most_neighbours> shortest{arrays.neighbours};
    // A particle of another species has no bonds, and so no order.
    if (search.takes(self) && !search.find(self, shortest, sums)) return;
    for (int k = 0; k < arrays.neighbours; ++k)
      arrays.neighbours_of(self.id)[k] = k < shortest.count ? shortest.ids[k] : -1;
    float* own = arrays.components_of(self.id);
    arrays.norms[self.id] = {
        store_deciding(shortest, own), 0,
        arrays.order.is_planar ? 0 : store_mean<Cubatic>(shortest, own + arrays.order.components()), 0};
  }
};

/// Sums the solid particles, and the averaged order in fixed point.
struct LabelSolid {
  OrderArrays arrays;
  int connections;
  float threshold;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    const float* own = arrays.components_of(id);
    std::array<float, 2 * Harmonics::highest_degree + 1 + Cubatic::components> total{};
    for (int k = 0; k < arrays.width(); ++k) total[k] = own[k];
    int count = 0;
    int connected = 0;
    for (; count < arrays.neighbours && arrays.neighbours_of(id)[count] >= 0; ++count) {
      const std::int32_t other = arrays.neighbours_of(id)[count];
      const float* theirs = arrays.components_of(other);
      float product = 0;
      for (int k = 0; k < arrays.order.components(); ++k) product += own[k] * theirs[k];
      // Seen from its other end, a bond has the opposite odd harmonics.
      if (arrays.order.degree % 2 == 1) product = -product;
      for (int k = 0; k < arrays.width(); ++k) total[k] += theirs[k];
      connected += product > threshold * arrays.norms[id][0] * arrays.norms[other][0] ? 1 : 0;
    }
    std::array<float, 2> squares{};
    for (int k = 0; k < arrays.width(); ++k)
      squares[k < arrays.order.components() ? 0 : 1] += total[k] * total[k];
    arrays.norms[id][1] = std::sqrt(squares[0]) / static_cast<float>(count + 1);
    arrays.norms[id][3] = std::sqrt(squares[1]) / static_cast<float>(count + 1);
    arrays.links[id] = connected >= connections ? static_cast<std::int32_t>(id) : -1;
    arrays.cluster_sizes[id] = 0;
    sums.add(0, connected >= connections ? 1 : 0);
    sums.add(1, nearest_integer(fixed_one * arrays.norms[id][1]));
  }
};

/// Links only ever lead to lower ids, so threads may join clusters in any order. Each search halves its path.
CAROM_HD std::int32_t cluster_root(std::int32_t* links, std::int32_t id) {
  for (std::int32_t next = load_shared(links + id); next != id; next = load_shared(links + id)) {
    const std::int32_t further = load_shared(links + next);
    if (further != next) exchange_if(links + id, next, further);
    id = further;
  }
  return id;
}

struct JoinSolid {
  OrderArrays arrays;

  CAROM_HD void operator()(std::size_t id) const {
    if (load_shared(arrays.links + id) < 0) return;
    for (int k = 0; k < arrays.neighbours; ++k) {
      auto a = static_cast<std::int32_t>(id);
      std::int32_t b = arrays.neighbours_of(id)[k];
      if (b < 0 || load_shared(arrays.links + b) < 0) continue;
      do {
        a = cluster_root(arrays.links, a);
        b = cluster_root(arrays.links, b);
      } while (a != b &&
               exchange_if(arrays.links + greater(a, b), greater(a, b), lesser(a, b)) != greater(a, b));
    }
  }
};

/// Leaves each link at its root.
struct CountClusters {
  OrderArrays arrays;

  CAROM_HD void operator()(std::size_t id) const {
    std::int32_t link = load_shared(arrays.links + id);
    if (link < 0) return;
    const std::int32_t root = cluster_root(arrays.links, link);
    while (link != root) link = exchange_if(arrays.links + id, link, root);
    atomic_add(arrays.cluster_sizes + root, 1U);
  }
};

/// Counts the clusters, and raises `largest` to the size of each.
struct FindLargest {
  const std::uint32_t* sizes;
  std::uint32_t* largest;

  template <class Sums>
  CAROM_HD void operator()(std::size_t id, Sums& sums) const {
    if (sizes[id] == 0) return;
    sums.add(0, 1);
    atomic_max(largest, sizes[id]);
  }
};

}  // namespace carom::measure
