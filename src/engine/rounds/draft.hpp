#pragma once

// Most plans never fire, so it pays to make them from the sketches alone. Such a draft names the likeliest
// partner, a time no later than their contact, and a time before which nothing else can happen. `act` works
// the contact out if the draft's claim wins.

#include "engine/rounds/search.hpp"

namespace carom::rounds {

template <Model M>
CAROM_HD bool may_draft(const World<M>& world) {
  return !world.is_multi_image(0);
}

/// Makes a hit or kick a suspect. Neighbours that share the bit are searched too, which does no harm.
inline constexpr std::uint32_t solo_suspect = 1U << 31;

/// A plan that takes no account of the suspects.
struct Draft {
  Plan plan;
  std::uint32_t suspects = 0;
  /// As in `SearchInput`.
  double from = 0;
};

/// The plan is a draft, or the limit exit, or refuted if only an exact search will do.
template <Model M, Group<M> G>
CAROM_HD Draft draft(G& group, const World<M>& world, const Epoch& epoch, int slot, int lane, int lane_bits) {
  // The number in its low bits may have lowered the far future.
  constexpr float unreachable = 0.5F * far_future;
  SearchInput input = read_search_input<usual_batch>(world, epoch, slot, lane, lane_bits);
  const float solo = solo_time(world, slot);
  TwoEarliest earliest;
  for (int first = 0; first < input.count; first += 32) {
    const Filtered filtered = G::filter(world, input.self, input.list, first, input.count);
    std::uint32_t suspects = 0;
    for (std::uint32_t near = filtered.near; near != 0; near &= near - 1)
      suspects |= 1U << ((lowest_bit(near) << lane_bits | lane) & 31);
    earliest.join({filtered.least, filtered.second,
                   filtered.least < unreachable ? input.list[first + filtered.likeliest()] : slot, suspects});
  }
  earliest = group.joined(earliest, lane_bits);
  if (input.refuted || world.is_multi_image(slot)) return {{never, {}, Plan::refuted}};

  const double time = clock_at(world, epoch, surely_before(earliest.first));
  const bool exits = earliest.first >= unreachable || input.exit <= time;
  const bool solo_is_suspect = solo_may_lead(world, epoch, solo, exits ? input.exit : time);
  if (solo_is_suspect) earliest.suspects |= solo_suspect;
  if (exits) return {Plan::exact({input.exit, {}}, epoch.round), earliest.suspects, input.from};
  float valid_until = lesser(earliest.second, elapsed(world, epoch, input.exit));
  if (world.rules.may_use(Feature::solo_events) && !solo_is_suspect) valid_until = lesser(valid_until, solo);
  return {{time, Partner::of(earliest.partner), Plan::mark_of(surely_before(valid_until), epoch.round)},
          earliest.suspects,
          input.from};
}

/// Completes a draft with an exact search of its suspects alone.
template <Model M>
CAROM_HD Plan vetted(const World<M>& world, const Epoch& epoch, int slot, const Draft& draft) {
  const ListShare list{world.list(slot).entries, 1};
  const int length = fetch(&world.agendas[slot].list_length);
  const float solo = solo_time(world, slot);
  Plan plan = draft.plan;
  Encounter found;
  PathSearch<M, false> paths(world, slot, draft.from, found);
  for (int first = 0; first < length; first += 32) {
    std::uint32_t waiting = draft.suspects & ~0U >> greater(first + 32 - length, 0);
    // In a long list the draft's partner may share a suspect's bit. It must not cut its own validity short.
    for (std::uint32_t left = length >= 32 ? waiting : 0; left != 0; left &= left - 1) {
      if (list[first + lowest_bit(left)] == static_cast<int>(plan.partner.index()))
        waiting ^= 1U << lowest_bit(left);
    }
    if (waiting != 0) paths.walk(list, first, waiting, waiting);
  }
  if (world.rules.uses(Feature::solo_events) && (draft.suspects & solo_suspect) != 0) {
    const double valid_until = plan.is_draft() ? clock_at(world, epoch, 1.001F * plan.valid_until()) : 0;
    found = with_solo_events(world, slot, found, clock_at(world, epoch, solo),
                             lesser(greater(valid_until, plan.time), epoch.end));
  }
  if (found.time < plan.time) return Plan::exact(found, epoch.round);
  if (plan.is_draft())
    plan.mark = Plan::mark_of(lesser(plan.valid_until(), elapsed(world, epoch, found.time)), epoch.round);
  return plan;
}

}  // namespace carom::rounds
