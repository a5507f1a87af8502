#pragma once

// Most plans never fire, so it pays to make them from the sketches alone. Such a draft names the likeliest
// partner, a time no later than their contact, and a time before which nothing else can happen. `act` works
// the contact out if the draft's claim wins.

#include "carom/rounds/search.hpp"

namespace carom::rounds {

/// Sketches know nothing of walls and kicks.
CAROM_HD bool may_draft(const World& world) { return !world.survey.cramped && !world.rules.has_solo_events; }

/// The two earliest times that the sketches give, and the partner at the first.
struct Lead {
  float first = far_future;
  float second = far_future;
  int partner = 0;
  /// The neighbours that are too near for the sketches to tell: a bit for their places in the row, modulo 32.
  std::uint32_t suspects = 0;

  CAROM_HD void join(const Lead& other) {
    second = lesser(lesser(second, other.second), greater(first, other.first));
    if (other.first < first) partner = other.partner;
    first = lesser(first, other.first);
    suspects |= other.suspects;
  }
};

/// A plan that takes no account of the suspects.
struct Draft {
  Plan plan;
  std::uint32_t suspects = 0;
  /// As in `Quest`.
  double from = 0;
};

/// The plan is a draft, or the leash exit, or refuted if only an exact search will do.
template <class Group>
CAROM_HD Draft draft(Group& group, const World& world, const Epoch& epoch, int slot, int lane,
                     int lane_bits) {
  // The number in its low bits may have lowered the far future.
  constexpr float unreachable = 0.5F * far_future;
  Quest quest = open_quest<usual_batch>(world, epoch, slot, lane, lane_bits);
  Lead lead;
  for (int first = 0; first < quest.count; first += 32) {
    const Sifted sifted = Group::sift(world, quest.seeker, quest.row, first, quest.count);
    std::uint32_t suspects = 0;
    for (std::uint32_t near = sifted.near; near != 0; near &= near - 1)
      suspects |= 1U << ((lowest_bit(near) << lane_bits | lane) & 31);
    lead.join({sifted.least, sifted.second,
               sifted.least < unreachable ? quest.row[first + sifted.favourite()] : slot, suspects});
  }
  lead = group.joined(lead, lane_bits);
  if (quest.refuted) return {{never, {}, Plan::refuted}};

  const double time = clock_at(world, epoch, surely_before(lead.first));
  if (lead.first >= unreachable || quest.exit <= time)
    return {Plan::exact({quest.exit, {}}, epoch.round), lead.suspects, quest.from};
  const float rival = surely_before(lesser(lead.second, elapsed(world, epoch, quest.exit)));
  return {{time, Partner::of(lead.partner), Plan::mark_of(rival, epoch.round)}, lead.suspects, quest.from};
}

/// Completes a draft with an exact search of its suspects alone.
CAROM_HD Plan vetted(const World& world, const Epoch& epoch, int slot, const Draft& draft) {
  const int* row = world.row(slot).entries;
  const int length = fetch(&world.agendas[slot].row_length);
  Plan plan = draft.plan;
  Encounter found;
  PathSearch<false> paths(world, slot, draft.from, found);
  for (int first = 0; first < length; first += 32) {
    // One loop over all flights of all suspects keeps the lanes of a warp together.
    for (std::uint32_t waiting = draft.suspects & ~0U >> greater(first + 32 - length, 0);
         waiting != 0 || paths.walking();) {
      if (!paths.walking()) {
        const int neighbour = row[first + lowest_bit(waiting)];
        waiting &= waiting - 1;
        // The draft's partner may share a suspect's bit, and must not become its own rival.
        if (neighbour == static_cast<int>(plan.partner.index())) continue;
        paths.begin(neighbour);
      }
      paths.step();
    }
  }
  if (found.time < plan.time) return Plan::exact(found, epoch.round);
  if (plan.is_draft())
    plan.mark = Plan::mark_of(lesser(plan.rival(), elapsed(world, epoch, found.time)), epoch.round);
  return plan;
}

}  // namespace carom::rounds
