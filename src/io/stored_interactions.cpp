
#include <algorithm>

#include "io/layout.hpp"
#include "io/result_parts.hpp"
#include "io/sound_interactions.hpp"

namespace carom {
namespace {

template <class T>
using Two = std::array<T, 2>;

template <class T, class Row>
constexpr hsize_t values_in_row = sizeof(Row) / sizeof(std::array<T, 1>);

template <class T, class Row>
h5::Series write_rows(hid_t parent, const std::string& path, const std::vector<Row>& rows) {
  constexpr hsize_t width = values_in_row<T, Row>;
  h5::Series series(parent, path, width == 1 ? h5::Shape{} : h5::Shape{width}, h5::type_of<T>(),
                    std::clamp<hsize_t>(rows.size(), 1, 1 << 16) * width);
  if (!rows.empty()) series.append<T>(rows.data(), rows.size());
  return series;
}

template <class T, class Row = T>
std::vector<Row> read_all_rows(hid_t parent, const std::string& path, hsize_t most) {
  const h5::Shape row = values_in_row<T, Row> == 1 ? h5::Shape{} : h5::Shape{values_in_row<T, Row>};
  const hsize_t count = h5::Series(parent, path, row).rows();
  if (count > most) throw RunError(path + " is too long");
  return read_rows<T, Row>(parent, path, row, 0, count);
}

void write_pairs(hid_t group, const std::vector<PairPotential>& pairs) {
  std::vector<Two<std::int32_t>> species;
  std::vector<double> cores;
  std::vector<std::int32_t> counts;
  std::vector<Step> steps;
  std::vector<std::int32_t> wet;
  for (const PairPotential& pair : pairs) {
    species.push_back({pair.first, pair.second});
    cores.push_back(pair.core);
    wet.push_back(pair.is_wet ? 1 : 0);
    counts.push_back(static_cast<std::int32_t>(pair.steps.size()));
    steps.insert(steps.end(), pair.steps.begin(), pair.steps.end());
  }
  write_rows<std::int32_t>(group, "species", species);
  write_rows<double>(group, "core", cores);
  write_rows<std::int32_t>(group, "step_count", counts);
  write_rows<double>(group, "steps", steps);
  if (std::ranges::max(wet) > 0) write_rows<std::int32_t>(group, "wet", wet);
}

std::vector<PairPotential> read_pairs(hid_t group) {
  const auto cores = read_all_rows<double>(group, "core", max_particles);
  const auto species = read_rows<std::int32_t, Two<std::int32_t>>(group, "species", {2}, 0, cores.size());
  const auto counts = read_rows<std::int32_t>(group, "step_count", {}, 0, cores.size());
  const auto steps = read_all_rows<double, Step>(group, "steps", cores.size() * max_steps);
  const auto wet = h5::exists(group, "wet") ? read_rows<std::int32_t>(group, "wet", {}, 0, cores.size())
                                            : std::vector<std::int32_t>(cores.size());
  std::vector<PairPotential> pairs;
  auto next = steps.begin();
  for (std::size_t k = 0; k < cores.size(); ++k) {
    if (counts[k] < 0 || counts[k] > steps.end() - next) throw RunError("a pair potential lacks its steps");
    pairs.push_back({species[k][0], species[k][1], cores[k], {next, next + counts[k]}, wet[k] != 0});
    next += counts[k];
  }
  return pairs;
}

void write_connectivity(hid_t file, const std::vector<Bond>& bonds) {
  std::vector<Two<std::uint32_t>> ids;
  ids.reserve(bonds.size());
  for (const Bond& bond : bonds) ids.push_back({bond.first, bond.second});
  const h5::Series list = write_rows<std::int32_t>(file, layout::bonds, ids);
  hobj_ref_t particles{};
  h5::check(H5Rcreate(&particles, file, layout::trajectory, H5R_OBJECT, -1));
  h5::set_attribute(list.id(), "particles_group", H5T_STD_REF_OBJ, {}, &particles);
}

std::vector<Bond> read_bond_list(hid_t file, std::size_t frame, hsize_t particles) {
  const auto ids =
      read_all_rows<std::int32_t, Two<std::uint32_t>>(file, layout::bonds, particles * particles);
  const auto limits = read_rows<double, Two<double>>(file, std::string(layout::bond_limits) + "/value",
                                                     {ids.size(), 2}, frame);
  std::vector<Bond> bonds(ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k) bonds[k] = {ids[k][0], ids[k][1], limits[k][0], limits[k][1]};
  return bonds;
}

/// How many captures the first so many frames have.
hsize_t captures_before(hid_t file, hsize_t frame) {
  return frame == 0 ? 0 : read_rows<std::int64_t>(file, layout::capture_ends, {}, frame - 1)[0];
}

std::vector<Capture> read_captures(hid_t file, std::size_t frame) {
  const hsize_t first = captures_before(file, frame);
  const hsize_t end = captures_before(file, frame + 1);
  if (end < first) throw RunError("its captures are out of order");
  if (end == first) return {};
  return read_rows<std::int32_t, Capture>(file, layout::captures, {3}, first, end - first);
}

}  // namespace

void append_captures(hid_t file, std::span<const Capture> captures) {
  h5::Series list(file, layout::captures, {3}, H5T_NATIVE_INT32, 3 << 12);
  if (!captures.empty()) list.append<std::int32_t>(captures.data(), captures.size());
  const auto end = static_cast<std::int64_t>(list.rows());
  h5::Series(file, layout::capture_ends, {}, H5T_NATIVE_INT64, 64).append<std::int64_t>(&end);
}

void keep_captures(hid_t file, hsize_t count) {
  if (!h5::exists(file, layout::capture_ends)) return;
  h5::Series(file, layout::captures, {3}).resize(captures_before(file, count));
  h5::Series(file, layout::capture_ends, {}).resize(count);
}

void write_interactions(hid_t file, const Interactions& interactions) {
  if (!interactions.pairs.empty()) write_pairs(h5::group(file, layout::pairs), interactions.pairs);
  if (!interactions.bonds.empty()) write_connectivity(file, interactions.bonds);
}

void append_bond_limits(h5::Series& limits, std::span<const Bond> bonds) {
  std::vector<Two<double>> row;
  row.reserve(bonds.size());
  for (const Bond& bond : bonds) row.push_back({bond.shortest, bond.longest});
  limits.append<double>(row.data());
}

Interactions read_interactions(hid_t file, std::size_t frame, const System& particles) {
  Interactions interactions;
  if (h5::exists(file, layout::pairs)) interactions.pairs = read_pairs(h5::open(file, layout::pairs));
  if (h5::exists(file, layout::bonds)) interactions.bonds = read_bond_list(file, frame, particles.size());
  if (interactions.is_wet()) interactions.captures = read_captures(file, frame);
  if (!are_sound(interactions, particles.species, particles.species_names.size()))
    throw RunError("its steps or bonds are impossible");
  return interactions;
}

}  // namespace carom
