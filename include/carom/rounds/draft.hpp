#pragma once

// Most plans never fire, so it pays to make them from the sketches alone. Such a draft names the likeliest
// partner, a time no later than their contact, and a time before which nothing else can happen. `act` works
// the contact out if the draft's claim wins.

#include "carom/rounds/quest.hpp"

namespace carom::rounds {

/// Sketches know nothing of walls and kicks.
CAROM_HD bool may_draft(const World& world) { return !world.survey.cramped && !world.rules.has_solo_events; }

/// The two earliest times that the sketches give, and the partner at the first.
struct Lead {
  /// Negative if some neighbour is too near for the sketches to tell.
  float first = far_future;
  float second = far_future;
  int partner = 0;

  CAROM_HD void join(const Lead& other) {
    second = lesser(lesser(second, other.second), greater(first, other.first));
    if (other.first < first) partner = other.partner;
    first = lesser(first, other.first);
  }
};

/// A draft, or the leash exit, or a refuted plan if only an exact search will do.
template <class Group>
CAROM_HD Plan draft(Group& group, const World& world, const Epoch& epoch, int slot, int lane, int lane_bits) {
  // The number in its low bits may have lowered the far future.
  constexpr float unreachable = 0.5F * far_future;
  Quest quest = open_quest(world, epoch, slot, lane, lane_bits);
  Lead lead{quest.refuted ? -1 : far_future};
  for (int first = 0; first < quest.count && lead.first >= 0; first += 32) {
    const Sifted sifted = Group::sift(world, quest.seeker, quest.row, first, quest.count);
    lead.join({sifted.near != 0 ? -1 : sifted.least, sifted.second,
               sifted.least < unreachable ? quest.row[first + sifted.favourite()] : slot});
  }
  lead = group.joined(lead, lane_bits);
  if (lead.first < 0) return {never, {}, Plan::refuted};

  const double time =
      std::fma(static_cast<double>(surely_before(lead.first)), world.rules.lap_length, epoch.start);
  if (lead.first >= unreachable || quest.exit <= time) return Plan::exact({quest.exit, {}}, epoch.round);
  const float rival = surely_before(lesser(lead.second, elapsed(world, epoch, quest.exit)));
  return {time, Partner::of(lead.partner), Plan::mark_of(rival, epoch.round)};
}

}  // namespace carom::rounds
