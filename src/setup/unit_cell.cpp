#include "setup/unit_cell.hpp"

#include "setup/config/overrides.hpp"
#include "setup/config/sections.hpp"
#include "setup/config_interactions.hpp"

namespace carom {
namespace {

void add_site(UnitCell& cell, std::int32_t species, Vec3 site) {
  for (int axis = 0; axis < 3; ++axis) site[axis] -= std::floor(site[axis]);
  cell.sites.push_back(site);
  cell.species.push_back(species);
}

/// A site along the two hexagonal axes, 120 degrees apart, and c. The rectangular cell holds it twice.
void add_hexagonal_site(UnitCell& cell, std::int32_t species, Vec3 site) {
  for (const double shift : {0.0, 0.5})
    add_site(cell, species, {site.x - site.y / 2 + shift, site.y / 2 + shift, site.z});
}

UnitCell rock_salt_cell() {
  UnitCell cell{{{1, 1, 1}, {}}};
  for (const Vec3 site : {Vec3{}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}) {
    add_site(cell, 0, site);
    add_site(cell, 1, site + Vec3{0.5, 0, 0});
  }
  return cell;
}

/// Hexagonal layers of large spheres, with honeycombs of small ones between. c / a is that of the densest
/// packing at these diameters.
UnitCell alb2_cell(double large, double small) {
  const double a = std::max(large, std::sqrt(3.0) * small);
  const double c = std::sqrt(std::max(large * large, (large + small) * (large + small) - 4 * a * a / 3));
  UnitCell cell{{{1, std::sqrt(3.0), c / a}, {}}};
  add_hexagonal_site(cell, 0, {});
  add_hexagonal_site(cell, 1, {1.0 / 3, 2.0 / 3, 0.5});
  add_hexagonal_site(cell, 1, {2.0 / 3, 1.0 / 3, 0.5});
  return cell;
}

/// The ideal Laves phase, in which like spheres touch at the size ratio sqrt(2 / 3).
UnitCell mgzn2_cell() {
  UnitCell cell{{{1, std::sqrt(3.0), std::sqrt(8.0 / 3)}, {}}};
  for (const double sign : {1.0, -1.0}) {
    for (const double z : {1.0 / 16, 7.0 / 16}) add_hexagonal_site(cell, 0, sign * Vec3{1.0 / 3, 2.0 / 3, z});
    add_hexagonal_site(cell, 1, {0, 0, (1 - sign) / 4});
    for (const Vec3 sixths : {Vec3{-1, -2, 1.5}, {2, 1, 1.5}, {-1, 1, 1.5}})
      add_hexagonal_site(cell, 1, (sign / 6) * sixths);
  }
  return cell;
}

/// Eight cubes of large spheres. Each holds a filled icosahedron of small ones, at right angles to the next.
UnitCell nazn13_cell() {
  UnitCell cell{{{1, 1, 1}, {}}};
  for (int cube = 0; cube < 8; ++cube) {
    const std::array place{cube % 2, cube / 2 % 2, cube / 4};
    const Vec3 centre{0.5 * place[0], 0.5 * place[1], 0.5 * place[2]};
    const int turn = (place[0] + place[1] + place[2]) % 2;
    add_site(cell, 0, centre + Vec3{0.25, 0.25, 0.25});
    add_site(cell, 1, centre);
    for (int vertex = 0; vertex < 12; ++vertex) {
      Vec3 site = centre;
      site[(vertex / 4 + 1 + turn) % 3] += vertex % 2 == 0 ? 0.18 : -0.18;
      site[(vertex / 4 + 2 - turn) % 3] += vertex / 2 % 2 == 0 ? 0.1155 : -0.1155;
      add_site(cell, 1, site);
    }
  }
  return cell;
}

/// The cell, turned so that its first edge lies along x and its second in the xy plane.
Edges upright_edges(const Config& config, const std::vector<Vec3>& cell) {
  const Vec3 a = cell[0];
  const Vec3 b = cell[1];
  const Vec3 c = cell.size() == 3 ? cell[2] : Vec3{0, 0, 1};
  const Vec3 normal = cross(a, b);
  if (!(std::abs(dot(normal, c)) > 1e-6 * norm(a) * norm(b) * norm(c)))
    refuse(config.where("system.basis.cell"), "the edges of system.basis.cell enclose no volume");
  const double length = norm(a);
  const double area = norm(normal);
  return {{length, area / length, std::abs(dot(normal, c)) / area},
          {dot(a, b) / length, dot(a, c) / length, dot(cross(normal, a), c) / (area * length)}};
}

UnitCell cell_of_basis(const Config& config, const Basis& basis) {
  std::vector<std::string> names;
  for (const SpeciesConfig& one : config.species) names.push_back(one.name);
  if (names.empty()) names.push_back(default_name("species", 0));
  UnitCell cell{upright_edges(config, basis.cell)};
  for (const BasisSite& site : basis.sites)
    add_site(cell, species_index(config, "system.basis.sites", site.species, names), site.place);
  return cell;
}

}  // namespace

bool is_binary_crystal(Start start) { return start >= Start::nacl && start <= Start::nazn13; }

std::optional<UnitCell> ordered_cell(const Config& config) {
  const Start start = config.system.start;
  if (start == Start::basis) return cell_of_basis(config, config.system.basis.value());
  if (!is_binary_crystal(start)) return std::nullopt;
  if (config.species.size() < 2)
    refuse(config.where("system.start"), "the {} lattice needs two [[species]], the large one first",
           start_words[static_cast<int>(start)]);
  if (start == Start::nacl) return rock_salt_cell();
  if (start == Start::cscl) return UnitCell{{{1, 1, 1}, {}}, {{}, {0.5, 0.5, 0.5}}, {0, 1}};
  if (start == Start::alb2)
    return alb2_cell(config.species[0].diameter.value_or(1), config.species[1].diameter.value_or(1));
  return start == Start::mgzn2 ? mgzn2_cell() : nazn13_cell();
}

}  // namespace carom
