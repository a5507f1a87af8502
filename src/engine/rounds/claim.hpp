#pragma once

// A plan that falls before the horizon claims its particles.

#include "engine/rounds/group.hpp"

namespace carom::rounds {

/// The least word wins a particle: the latest round's, then roughly the earliest, then by lot.
///
/// Claims only keep two events off one particle, so they need not follow the full order; `act` sees to that.
/// The lot changes every round, so the first event of all cannot lose for ever.
template <Model M>
CAROM_HD std::uint64_t claim_word(const World<M>& world, const Epoch& epoch, int slot, const Plan& plan) {
  const std::uint32_t time =
      plan.undoes() ? 0 : 1 + (bits_as<std::uint32_t>(elapsed(world, epoch, plan.time)) >> 8);
  const std::uint32_t lot =
      (static_cast<std::uint32_t>(slot) ^ epoch.salt >> 3) * (epoch.salt | 1) & 0x1FFFFFFF;
  return static_cast<std::uint64_t>(last_round - epoch.round) << 53 | std::uint64_t{time} << 29 | lot;
}

/// What a particle has still to do in this round.
enum class Next { rest, search, act };

template <Model M>
CAROM_HD Next claim_if_due(const World<M>& world, const Epoch& epoch, int slot, const Plan& plan) {
  if (plan.time >= epoch.horizon) return Next::rest;
  if (plan.partner.index() == Partner::nobody) {
    atomic_min(&world.words->signals.exit, ordered(plan.time));
    return Next::rest;
  }
  const std::uint64_t word = claim_word(world, epoch, slot, plan);
  atomic_min(&world.agendas[slot].claim, word);
  if (plan.partner.is_particle() && !plan.undoes())
    atomic_min(&world.agendas[plan.partner.index()].claim, word);
  return Next::act;
}

template <Model M>
CAROM_HD std::uint32_t due_word(const World<M>& world, const Epoch& epoch, double time) {
  return greater(bits_as<std::uint32_t>(elapsed(world, epoch, time)), due::planned);
}

/// Stores a new plan, and claims with it if it is due.
template <Model M>
CAROM_HD Next adopt(const World<M>& world, const Epoch& epoch, int slot, const Plan& plan) {
  world.agendas[slot].plan = plan;
  world.dues[slot] = due_word(world, epoch, plan.time);
  return claim_if_due(world, epoch, slot, plan);
}

/// The due word that tells a particle of an undone event at about this time, and no earlier.
template <Model M>
CAROM_HD std::uint32_t undo_notice(const World<M>& world, const Epoch& epoch, double time) {
  const std::uint32_t notice = bits_as<std::uint32_t>(elapsed(world, epoch, time)) >> 7;
  CAROM_ASSERT(notice < due::unsearched);
  return notice;
}

}  // namespace carom::rounds
