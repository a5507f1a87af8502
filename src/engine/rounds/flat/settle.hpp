#pragma once

// The steps of a flat round that work out exact contacts, and make plans of them.

#include "engine/rounds/flat/filter.hpp"

namespace carom::rounds::flat {

/// A searcher's first contact with a neighbour: along that one's whole path, or else with its latest flight.
template <bool WholePath, Model M>
CAROM_HD Encounter first_contact(const World<M>& world, const Epoch& epoch, int slot, int name) {
  const Particles<M>& particles = world.particles;
  const int* entry = has_shells<M> ? in_main_memory(world.list(slot).entries + name) : nullptr;
  const int neighbour = has_shells<M> ? *entry : name;
  const double from = greater(clock_at(world, epoch, own(world.agendas, slot)->search.from),
                              own(particles.flights, slot)->time);
  const auto pair = world.pair_in(shell_at(world, entry), particles.body(slot), particles.body(neighbour));
  Encounter first;
  Encounter ended;
  for (Flight flight = fetch(particles.flights + neighbour);; forget_memory()) {
    // Reading it again takes fewer registers than keeping it.
    const Flight searchers = fetch(own(particles.flights, slot));
    const bool has_earlier = WholePath && goes_back<M>(searchers, flight, from);
    const Encounter birth{flight.time, flight.partner};
    const Approach approach = approach_of(world.rules, searchers, slot, flight, neighbour);
    // The flight before arrives while this contact is worked out.
    if (has_earlier) flight = fetch(in_main_memory(world.log.flights + flight.previous));
    const Vec3 image = image_at(world.rules, approach, from);
    const Encounter contact = WholePath && world.is_multi_image(slot) && world.is_multi_image(neighbour)
                                  ? next_around_image(world.rules, pair, approach, image, neighbour)
                                  : next_in_image(world.rules, pair, approach, image, neighbour);
    if (!WholePath) return contact;
    if (improves_on(particles, slot, contact, first, ended)) first = contact;
    if (!has_earlier) return first;
    ended = birth;
  }
}

template <Model M>
CAROM_HD void try_suspect(const World<M>& world, const Epoch& epoch, const Lists& lists, int index) {
  Suspect& suspect = lists.suspects.items[index];
  const Encounter contact = first_contact<true>(world, epoch, suspect.pair.searcher, suspect.pair.name);
  suspect.time = contact.time;
  suspect.partner = contact.partner;
}

/// The earlier of a searcher's limit exit and its contact with the likeliest partner. Every flight is
/// searched, so this is also where a particle's excursion is kept up.
template <Model M>
CAROM_HD Encounter try_likeliest(const World<M>& world, const Epoch& epoch, const Lists& lists, int index) {
  const int slot = lists.searchers.items[index].slot;
  const std::uint32_t least = own(world.agendas, slot)->search.least;
  const Sketch sketch = fetch(own(world.sketches, slot));
  const Anchor anchor = fetch(own(world.anchors, slot));
  const UpperBound excursion = excursion_at(world, epoch, sketch, anchor, sketch.time);
  const double exit = limit_exit(world, epoch, sketch, anchor);
  // Without a partner this tries slot 0, which costs less than a branch. But a list may have no entry 0.
  const Encounter contact =
      has_shells<M> && least >= no_time
          ? Encounter{}
          : first_contact<false>(world, epoch, slot, static_cast<int>(least & name_mask<M>));
  own(world.anchors, slot)->excursion = greater(excursion, anchor.excursion);
  return least < no_time && contact.time < exit ? contact : Encounter{exit, {}};
}

template <Model M>
CAROM_HD Encounter earlier_of(const World<M>& world, int slot, Encounter contact, Encounter best) {
  return contact.time < never && world.particles.before(slot, contact, slot, best) ? contact : best;
}

/// For a thorough search whose suspects found no room.
template <Model M>
CAROM_COLD Encounter try_all(const World<M>& world, const Epoch& epoch, Searcher searcher, Encounter best) {
  for (int entry = 0; entry < searcher.length; ++entry) {
    const int name = has_shells<M> ? entry : world.list(searcher.slot).entries[entry];
    best = earlier_of(world, searcher.slot, first_contact<true>(world, epoch, searcher.slot, name), best);
  }
  return best;
}

/// Makes a search's plan, and claims with it if it is due. `best` is what `try_likeliest` gave.
template <Model M>
CAROM_HD void settle(const World<M>& world, const Epoch& epoch, const Lists& lists, int index,
                     Encounter best) {
  const Searcher searcher = fetch(lists.searchers.items + index);
  const int slot = searcher.slot;
  const float solo = solo_time(world, slot);
  const Search search = fetch(&own(world.agendas, slot)->search);
  for (int next = search.last_suspect; next >= 0;) {
    const Suspect suspect = fetch(lists.suspects.items + next);
    best = earlier_of(world, slot, {suspect.time, suspect.partner}, best);
    next = suspect.previous;
  }

  const float second = surely_before(bits_as<float>(search.second & ~name_mask<M>));
  const bool is_refuted = second <= elapsed(world, epoch, best.time);
  if (is_refuted && search.second < no_time) {
    if (!searcher.is_thorough) {
      // A neighbour that was not tried may come first. That is rare, so it is left to a later search.
      const double time = clock_at(world, epoch, greater(search.from, lesser(second, solo)));
      own(world.agendas, slot)->plan = {time, Partner::of(slot), Plan::refuted};
      *own(world.dues, slot) = due_word(world, epoch, time);
      // It claims nothing, but the rounds must not end.
      if (time < epoch.horizon) lists.claimants.push(slot);
      return;
    }
    best = try_all(world, epoch, searcher, best);
  }
  if (solo_may_lead(world, epoch, solo, best.time))
    best = search_solo_events(world, slot, best, clock_at(world, epoch, solo), epoch.end);
  if (adopt(world, epoch, slot, Plan::exact(best, epoch.round)) == Next::act) lists.claimants.push(slot);
}

}  // namespace carom::rounds::flat
