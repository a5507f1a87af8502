#pragma once

// A plan that falls before the horizon claims its particles.

#include "engine/rounds/group.hpp"

namespace carom::rounds {

/// Shared memory has an atomic minimum only of 32 bits, and holds few enough particles for that.
template <Model M>
using ClaimWord = std::conditional_t<is_in_shared_memory<M>, std::uint32_t, std::uint64_t>;

template <Model M>
CAROM_HD ClaimWord<M>* claim_on(const World<M>& world, int slot) {
  return reinterpret_cast<ClaimWord<M>*>(&world.agendas[slot].claim);
}

/// How many bits the slots of a flat round take at most. What they leave of a word is for a time.
template <Model M>
inline constexpr int slot_bits = 13;

/// No two slots draw the same, in any number of low bits that can tell them apart.
CAROM_HD std::uint32_t lot_of(const Epoch& epoch, int slot) {
  return (static_cast<std::uint32_t>(slot) ^ epoch.salt >> 3) * (epoch.salt | 1);
}

/// The least word wins a particle: the latest round's, then roughly the earliest, then by lot.
///
/// Claims only keep two events off one particle, so they need not follow the full order; `act` sees to that.
/// The lot changes every round, so the first event of all cannot lose for ever.
template <Model M>
CAROM_HD ClaimWord<M> claim_word(const World<M>& world, const Epoch& epoch, int slot, const Plan& plan) {
  const auto round = static_cast<std::uint32_t>(last_round - epoch.round) << 21;
  const std::uint32_t lot = lot_of(epoch, slot);
  if constexpr (is_in_shared_memory<M>) {
    // What the slots leave is for the time: the logarithm of how many steps it lies behind the horizon, in 16
    // octaves.
    constexpr int octave_bits = 17 - slot_bits<M>;
    const auto behind = static_cast<int>(
        static_cast<std::int64_t>(ordered(epoch.horizon - plan.time) - ordered(world.step)) >>
        (52 - octave_bits));
    const int time =
        lesser(greater(1, (6 << octave_bits) - behind), plan.undoes() ? 0 : (16 << octave_bits) - 1);
    return round | time << slot_bits<M> | (lot & ((1U << slot_bits<M>)-1));
  } else {
    const std::uint32_t time =
        plan.undoes() ? 0 : 1 + (bits_as<std::uint32_t>(elapsed(world, epoch, plan.time)) >> 8);
    // By halves, since CUDA 13.0 can mistime a choice of 64 bits that may be zero: see scripts/check-kernels.
    return std::uint64_t{round | time >> 3} << 32 | (time << 29 | (lot & 0x1FFFFFFF));
  }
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
  const ClaimWord<M> word = claim_word(world, epoch, slot, plan);
  atomic_min(claim_on(world, slot), word);
  if (plan.partner.is_particle() && !plan.undoes())
    atomic_min(claim_on(world, static_cast<int>(plan.partner.index())), word);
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
