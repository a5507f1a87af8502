#include "base/pair_search.hpp"

namespace carom {

std::vector<SizeCensus> census_of(std::span<const double> radii) {
  const double largest = radii.empty() ? 0 : *std::max_element(radii.begin(), radii.end());
  std::vector<SizeCensus> census;
  for (std::size_t id = 0; id < radii.size(); ++id) {
    allow_interruption(id);
    const std::size_t index = size_class_of(radii[id], largest);
    if (index >= census.size()) census.resize(index + 1);
    ++census[index].spheres;
    census[index].largest_radius = std::max(census[index].largest_radius, radii[id]);
  }
  return census;
}

PairSearch::PairSearch(const System& system, const std::vector<double>& radii, double reach)
    : radius_(&radii), reach_(reach), sites_(interruptible_copies(system.size(), Site{})) {
  // Each class's place in `classes_`, which leaves out the empty ones.
  std::vector<std::size_t> places;
  for (const SizeCensus& one : census_of(std::span(radii).first(system.size()))) {
    places.push_back(classes_.size());
    if (one.spheres == 0) continue;
    // Starting on a row costs as much as several candidates, so rows are wide and a search meets only four.
    const double range = 2 * reach * one.largest_radius;
    const CellGrid grid(system.box, {range / 2, 2 * range, 2 * range}, 3 * one.spheres);
    classes_.push_back(
        {one.largest_radius, grid, interruptible_copies<std::uint32_t>(grid.buckets() + 1, 0)});
  }

  // A counting sort. Each bucket's entry holds its size, then its end, and at last its start.
  const auto for_each_site = [&](const auto& use) {
    for (std::size_t id = 0; id < system.size(); ++id) {
      allow_interruption(id);
      SizeClass& own = classes_[places[size_class_of(radii[id], classes_[0].largest_radius)]];
      const Vec3 inside = own.grid.wrapped(system.position[id]);
      const auto [bucket, tag] = own.grid.address(inside);
      use(own.starts[bucket], Site{inside, static_cast<std::int32_t>(id), tag});
    }
  };
  for_each_site([](std::uint32_t& size, const Site&) { ++size; });
  std::uint32_t end = 0;
  for (SizeClass& one : classes_) {
    for (std::uint32_t& entry : one.starts) entry = end += entry;
  }
  for_each_site([&](std::uint32_t& filled_from, const Site& site) { sites_[--filled_from] = site; });
}

}  // namespace carom
