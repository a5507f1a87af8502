#include "base/pair_search.hpp"

#include "base/interruption.hpp"

namespace carom {

PairSearch::PairSearch(const System& system, const std::vector<double>& radii, double reach)
    : radius_(&radii), reach_(reach), sites_(interruptible_copies(system.size(), Site{})) {
  if (system.size() == 0) return;
  const double largest = std::ranges::max(radii);
  struct Census {
    std::size_t spheres = 0;
    double largest_radius = 0;
    /// In `classes_`, which leaves out the empty ones.
    std::size_t place = 0;
  };
  std::vector<Census> census;
  for (std::size_t id = 0; id < system.size(); ++id) {
    allow_interruption(id);
    const std::size_t index = size_class_of(radii[id], largest);
    if (index >= census.size()) census.resize(index + 1);
    ++census[index].spheres;
    census[index].largest_radius = std::max(census[index].largest_radius, radii[id]);
  }
  for (Census& one : census) {
    if (one.spheres == 0) continue;
    // Starting on a row costs as much as several candidates, so rows are wide and a search meets only four.
    const double range = 2 * reach * one.largest_radius;
    const CellGrid grid(system.box, {range / 2, 2 * range, 2 * range}, 3 * one.spheres);
    one.place = classes_.size();
    classes_.push_back(
        {one.largest_radius, grid, interruptible_copies<std::uint32_t>(grid.buckets() + 1, 0)});
  }

  // A counting sort. Each bucket's entry holds its size, then its end, and at last its start.
  const auto for_each_site = [&](const auto& use) {
    for (std::size_t id = 0; id < system.size(); ++id) {
      allow_interruption(id);
      SizeClass& own = classes_[census[size_class_of(radii[id], largest)].place];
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
