#include "formats/molecules.hpp"

#include <algorithm>
#include <numeric>

namespace carom {

std::vector<std::uint32_t> molecule_numbers(const System& system) {
  // Each particle points to an earlier one of its molecule, and the first to itself.
  std::vector<std::uint32_t> earlier(system.size());
  std::iota(earlier.begin(), earlier.end(), 0);
  const auto first_of = [&](std::uint32_t id) {
    while (earlier[id] != id) id = earlier[id] = earlier[earlier[id]];
    return id;
  };
  std::vector<std::uint32_t> numbers(system.size());
  for (const Bond& bond : system.interactions.bonds) {
    const auto [low, high] = std::minmax({first_of(bond.first), first_of(bond.second)});
    earlier[high] = low;
    numbers[low] = 1;
  }
  std::uint32_t count = 0;
  for (std::uint32_t id = 0; id < system.size(); ++id) {
    if (earlier[id] != id) {
      numbers[id] = numbers[earlier[id]];
    } else if (numbers[id] != 0) {
      numbers[id] = ++count;
    }
  }
  return numbers;
}

}  // namespace carom
