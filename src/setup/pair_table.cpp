#include "setup/pair_table.hpp"

#include <algorithm>

#include "base/interruption.hpp"

namespace carom {

PairTable::PairTable(const std::vector<PairPotential>& pairs, std::size_t species)
    : species_(std::max<std::size_t>(species, 1)), entries_(species_ * species_) {
  const auto span_of = [&](std::int32_t index) {
    using Span = std::pair<std::size_t, std::size_t>;
    return index == PairPotential::any_species ? Span{0, species_}
                                               : Span{index, std::min<std::size_t>(index + 1, species_)};
  };
  for (const PairPotential& pair : pairs) {
    allow_interruption();
    const Entry entry{pair.core, pair.steps.empty() ? pair.core : pair.steps.back().distance};
    for (auto [a, a_end] = span_of(pair.first); a < a_end; ++a) {
      for (auto [b, b_end] = span_of(pair.second); b < b_end; ++b)
        entries_[a * species_ + b] = entries_[b * species_ + a] = entry;
    }
  }
  for (const Entry& entry : entries_) {
    narrowest_core_ = std::min(narrowest_core_, entry.core);
    widest_core_ = std::max(widest_core_, entry.core);
  }
}

std::vector<double> PairTable::core_radii(const System& system) const {
  // A search needs positive radii, even for particles that touch nothing.
  std::vector<double> widest(species_, 1e-3);
  for (std::size_t k = 0; k < entries_.size(); ++k)
    widest[k / species_] = std::max(widest[k / species_], entries_[k].core);
  std::vector<double> radii;
  radii.reserve(system.radius.size());
  for (std::size_t id = 0; id < system.radius.size(); ++id) {
    allow_interruption(id);
    radii.push_back(system.radius[id] * widest[species_of(system, id)]);
  }
  return radii;
}

}  // namespace carom
