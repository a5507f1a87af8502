#include <gtest/gtest.h>

#include <complex>

#include "measure/bench.hpp"
#include "measure/table_lookup.hpp"
#include "setup/geometry.hpp"

namespace carom::measure {
namespace {

using testing::entry;

/// The unit bonds from each particle of the second species to its nearest of the same.
std::vector<std::vector<Vec3>> bonds_within_b(const System& system, std::size_t neighbours) {
  std::vector<std::vector<Vec3>> all;
  for (std::size_t from = 0; from < system.size(); from += 3) {
    std::vector<Vec3>& bonds = all.emplace_back();
    for (std::size_t to = 0; to < system.size(); to += 3) {
      if (to != from) bonds.push_back(shortest_way(system, from, to));
    }
    std::ranges::sort(bonds, {}, [](Vec3 bond) { return norm(bond); });
    bonds.resize(neighbours);
    for (Vec3& bond : bonds) bond = (1 / norm(bond)) * bond;
  }
  return all;
}

/// By the addition theorem, the square of the order is the mean of `kernel` over all pairs of bonds.
template <class Kernel>
void expect_order(const Table& table, const std::vector<std::vector<Vec3>>& bonds, Kernel kernel) {
  const auto order_of = [&](const std::vector<Vec3>& some) {
    double sum = 0;
    for (const Vec3 a : some) {
      for (const Vec3 b : some) sum += kernel(std::clamp(dot(a, b), -1.0, 1.0));
    }
    return std::sqrt(sum) / static_cast<double>(some.size());
  };
  std::vector<Vec3> every;
  double local = 0;
  for (const std::vector<Vec3>& own : bonds) {
    every.insert(every.end(), own.begin(), own.end());
    local += order_of(own) / static_cast<double>(bonds.size());
  }
  EXPECT_NEAR(entry(table, table.name, 0), order_of(every), 1e-7);
  EXPECT_NEAR(entry(table, "local", 0), local, 1e-7);
}

TEST(AnyOrder, SteinhardtsFollowsLegendresPolynomials) {
  const System system = scattered({3, {5, 6, 7}, {true, true, true}}, 90, 3);
  const Bench bench(system);
  for (const unsigned l : {1, 3, 4, 6, 11, 24}) {
    SCOPED_TRACE(l);
    expect_order(bench.once(bench.make(describe_steinhardt({{}, l, 5, "B"})), system),
                 bonds_within_b(system, 5), [&](double cosine) { return std::legendre(l, cosine); });
  }
  EXPECT_NEAR(entry(bench.once(bench.make(describe_steinhardt({})), system), "Q", 0),
              entry(bench.once(bench.make(describe_q6({})), system), "Q6", 0), 1e-9);
}

TEST(AnyOrder, PsiFollowsTheAnglesOfBonds) {
  const System system = scattered({2, {9, 8, 0}, {}}, 150, 4);
  const Bench bench(system);
  for (const auto& one : {std::pair{3, 3}, {4, 4}, {12, 6}}) {
    expect_order(bench.once(bench.make(describe_psi({{}, one.first, {}, "B"})), system),
                 bonds_within_b(system, one.second),
                 [&](double cosine) { return std::cos(one.first * std::acos(cosine)); });
  }
}

}  // namespace
}  // namespace carom::measure
