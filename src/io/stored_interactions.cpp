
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
  for (const PairPotential& pair : pairs) {
    species.push_back({pair.first, pair.second});
    cores.push_back(pair.core);
    counts.push_back(static_cast<std::int32_t>(pair.steps.size()));
    steps.insert(steps.end(), pair.steps.begin(), pair.steps.end());
  }
  write_rows<std::int32_t>(group, "species", species);
  write_rows<double>(group, "core", cores);
  write_rows<std::int32_t>(group, "step_count", counts);
  write_rows<double>(group, "steps", steps);
}

std::vector<PairPotential> read_pairs(hid_t group) {
  const auto cores = read_all_rows<double>(group, "core", max_particles);
  const auto species = read_rows<std::int32_t, Two<std::int32_t>>(group, "species", {2}, 0, cores.size());
  const auto counts = read_rows<std::int32_t>(group, "step_count", {}, 0, cores.size());
  const auto steps = read_all_rows<double, Step>(group, "steps", cores.size() * max_steps);
  std::vector<PairPotential> pairs;
  auto next = steps.begin();
  for (std::size_t k = 0; k < cores.size(); ++k) {
    if (counts[k] < 0 || counts[k] > steps.end() - next) throw RunError("a pair potential lacks its steps");
    pairs.push_back({species[k][0], species[k][1], cores[k], {next, next + counts[k]}});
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

}  // namespace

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
  if (!are_sound(interactions, particles.species, particles.species_names.size()))
    throw RunError("its steps or bonds are impossible");
  return interactions;
}

}  // namespace carom
