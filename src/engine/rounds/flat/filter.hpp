#pragma once

// The steps of a flat round that go by due words and sketches.

#include "engine/rounds/flat/lists.hpp"

namespace carom::rounds::flat {

/// For an undo notice or a limit exit.
template <Model M>
CAROM_COLD Next triage_rarely(const World<M>& world, const Epoch& epoch, int slot) {
  return triage<false>(world, epoch, slot, *own(world.dues, slot), own(world.agendas, slot)->plan);
}

/// Lists a particle as a searcher or a claimant, if it is due.
template <Model M>
CAROM_HD void open_search(const World<M>& world, const Epoch& epoch, const Lists& lists, int slot) {
  Agenda& agenda = *own(world.agendas, slot);
  const std::uint32_t state = *own(world.dues, slot);
  const Plan plan = fetch(&agenda.plan);
  const bool opens = epoch.round == 1;
  const int length = opens ? static_cast<int>(state - due::opening) : agenda.list_length;
  const bool has_plan = state >= due::planned;
  const bool is_due = state <= due_word(world, epoch, epoch.horizon);
  const bool is_before_horizon = plan.time < epoch.horizon;
  const int changed = is_due && has_plan ? world.agendas[second_party(slot, plan)].history.changed : 0;
  const float planned = elapsed(world, epoch, plan.time);

  bool searches = is_due && (!has_plan || (plan.partner.is_particle() && changed >= plan.round()));
  bool claims = is_due && !searches && is_before_horizon;
  if (state < due::unsearched || (claims && plan.partner.index() == Partner::nobody)) {
    const Next next = triage_rarely(world, epoch, slot);
    searches = next == Next::search;
    claims = next == Next::act;
  } else if (claims) {
    const ClaimWord<M> word = claim_word(world, epoch, slot, plan);
    atomic_min(claim_on(world, slot), word);
    atomic_min(claim_on(world, second_party(slot, plan)), word);
  }
  if (!claims && !searches) return;
  const int place = atomic_increment(claims ? lists.claimants.size : lists.searchers.size);
  if (claims) {
    lists.claimants.items[place] = slot;
  } else {
    lists.searchers.items[place] = {static_cast<std::uint16_t>(slot),
                                    static_cast<std::uint16_t>(opens ? slot : twin_of(slot, state)),
                                    static_cast<std::uint16_t>(length), has_plan && plan.is_refuted()};
    agenda.search = {resumes_search(state) ? planned : 0, no_time, no_time, -1};
  }
}

/// Two words in one read.
template <class Word>
CAROM_HD std::array<Word, 2> two_from(const Word* words) {
#ifdef __CUDA_ARCH__
  return bits_as<std::array<Word, 2>>(*reinterpret_cast<const uint2*>(words));
#else
  return {words[0], words[1]};
#endif
}

/// One of the lanes that share a searcher's list. They take its entries in turn, two at a time.
template <Model M>
class ListFilter {
 public:
  static constexpr int batch = 4;

  CAROM_HD ListFilter(const World<M>& world, const Epoch& epoch, Searcher searcher, int lanes)
      : world_(world),
        searcher_(searcher),
        lanes_(lanes),
        entries_(in_main_memory(world.list(searcher.slot).entries)),
        search_(own(world.agendas, searcher.slot)->search),
        self_(self_from(world, epoch, searcher, search_.from)) {}

  /// Judges a batch of entries, from `first` on.
  CAROM_HD void judge_batch(const Lists& lists, int first) {
    const auto entry = [&](int k) { return first + k / 2 * 2 * lanes_ + k % 2; };
    const auto is_listed = [&](int k) { return entry(k) < searcher_.length; };
    std::array<int, batch> others{};
    std::array<Surfaces, batch> surfaces{};
    const auto name_of = [&](int k) { return has_shells<M> ? entry(k) : others[k]; };
    CAROM_UNROLL
    for (int k = 0; k < batch; k += 2) {
      const int* listed = entries_ + static_cast<unsigned>(entry(k));
      const auto [one, next] = two_from(listed);
      // The twin is passed over anyway.
      others[k] = is_listed(k) ? one : searcher_.twin;
      others[k + 1] = is_listed(k + 1) ? next : searcher_.twin;
      if constexpr (has_shells<M>) {
        const auto [ones, nexts] =
            two_from(in_main_memory(world_.list_surfaces + (listed - world_.neighbours)));
        surfaces[k] = ones;
        surfaces[k + 1] = nexts;
      }
    }
    std::uint32_t suspects = 0;
    CAROM_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (k == batch / 2 && !is_listed(k)) break;
      suspects |= is_suspect(others[k], surfaces[k], name_of(k), is_listed(k)) ? 1U << k : 0;
    }
    for (; suspects != 0; suspects &= suspects - 1) {
      // Constant indices keep the array in registers.
      int name = 0;
      CAROM_UNROLL
      for (int k = batch - 1; k >= 0; --k) name = (suspects >> k & 1) != 0 ? name_of(k) : name;
      add_suspect(lists, name);
    }
  }

  /// Merges its two earliest times with those of the other lanes.
  CAROM_HD void finish() const {
    const std::uint32_t least = searcher_.is_thorough ? no_time : least_;
    const std::uint32_t second = is_complete_ ? searcher_.is_thorough ? no_time : second_ : 0;
    if (lesser(least, second) < no_time)
      atomic_min(&search_.second, lesser(second, greater(least, fetch_min(&search_.least, least))));
  }

 private:
  CAROM_HD static Self self_from(const World<M>& world, const Epoch& epoch, Searcher searcher, float from) {
    const Sketch sketch = fetch(own(world.sketches, searcher.slot));
    return self_of(world, epoch, sketch, greater(sketch.time, from), searcher.slot, searcher.twin);
  }

  /// Also ranks the neighbour by its time.
  CAROM_HD bool is_suspect(int other, Surfaces surfaces, int name, bool is_listed) {
    Verdict verdict = judge(world_, self_, fetch(world_.sketches + other), surfaces, other == searcher_.twin);
    if (world_.is_multi_image(searcher_.slot) && world_.is_multi_image(other))
      verdict = {is_listed, false, 0};
    const bool is_possible = verdict.possible && (!has_shells<M> || is_listed);
    const std::uint32_t time =
        is_possible ? (bits_as<std::uint32_t>(verdict.time) & ~name_mask<M>) | name : no_time;
    second_ = lesser(second_, greater(least_, time));
    least_ = lesser(least_, time);
    return verdict.near || (is_possible && searcher_.is_thorough);
  }

  CAROM_HD void add_suspect(const Lists& lists, int name) {
    const int place = atomic_increment(lists.suspects.size);
    if (place < lists.suspect_capacity) {
      lists.suspects.items[place] = {
          {{searcher_.slot, name}}, {}, atomic_exchange(&search_.last_suspect, place)};
    } else {
      is_complete_ = false;
    }
  }

  const World<M>& world_;
  Searcher searcher_;
  int lanes_;
  const int* entries_;
  Search& search_;
  Self self_;
  std::uint32_t least_ = no_time;
  std::uint32_t second_ = no_time;
  /// Whether all its suspects have found room.
  bool is_complete_ = true;
};

template <Model M>
CAROM_HD void filter_share(const World<M>& world, const Epoch& epoch, const Lists& lists, int index, int lane,
                           int lanes) {
  const Searcher searcher = fetch(lists.searchers.items + index);
  ListFilter<M> filter(world, epoch, searcher, lanes);
  int first = 2 * lane;
  do {
    filter.judge_batch(lists, first);
    first += ListFilter<M>::batch * lanes;
  } while (first < searcher.length);
  filter.finish();
}

}  // namespace carom::rounds::flat
