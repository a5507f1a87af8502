#pragma once

// A plan that falls before the horizon claims its particles.

#include "carom/rounds/sketch.hpp"

namespace carom::rounds {

/// The least word wins a particle: the latest round's, then roughly the earliest, then by lot.
///
/// Claims only keep two events off one particle, so they need not follow the full order; `act` sees to that.
/// The lot changes every round, so the first event of all cannot lose for ever.
CAROM_HD std::uint64_t claim_word(const World& world, const Epoch& epoch, int slot, const Plan& plan) {
  const std::uint32_t time =
      plan.undoes() ? 0 : 1 + (bits_as<std::uint32_t>(elapsed(world, epoch, plan.time)) >> 8);
  const std::uint32_t lot =
      (static_cast<std::uint32_t>(slot) ^ epoch.salt >> 3) * (epoch.salt | 1) & 0x1FFFFFFF;
  return static_cast<std::uint64_t>(last_round - epoch.round) << 53 | std::uint64_t{time} << 29 | lot;
}

enum class Next { rest, search, act };

CAROM_HD Next stake(const World& world, const Epoch& epoch, int slot, const Plan& plan) {
  if (plan.time >= epoch.horizon) return Next::rest;
  if (plan.partner.index() == Partner::nobody) {
    atomic_min(&world.ledger->signals.exit, ordered(plan.time));
    return Next::rest;
  }
  const std::uint64_t word = claim_word(world, epoch, slot, plan);
  atomic_min(&world.agendas[slot].claim, word);
  if (plan.partner.is_particle() && !plan.undoes())
    atomic_min(&world.agendas[plan.partner.index()].claim, word);
  return Next::act;
}

CAROM_HD std::uint32_t due_word(const World& world, const Epoch& epoch, double time) {
  return greater(bits_as<std::uint32_t>(elapsed(world, epoch, time)), due::planned);
}

CAROM_HD Next adopt(const World& world, const Epoch& epoch, int slot, const Plan& plan) {
  world.agendas[slot].plan = plan;
  world.dues[slot] = due_word(world, epoch, plan.time);
  return stake(world, epoch, slot, plan);
}

CAROM_HD std::uint32_t doubt_word(const World& world, const Epoch& epoch, double time) {
  return bits_as<std::uint32_t>(elapsed(world, epoch, time)) >> 7;
}

}  // namespace carom::rounds
