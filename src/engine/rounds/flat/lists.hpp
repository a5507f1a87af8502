#pragma once

// A flat round is one of short steps, with a barrier after each. It suits a small system, whose round lasts
// as long as its slowest lane. Each step does one kind of work, on a packed list of it:
//
//   open_search     a lane to a particle   triage
//   filter_share    several to a search    the sketches name the likeliest partner, and the suspects
//   try_suspect     a lane to a suspect    its exact contacts
//   try_likeliest   a lane to a search     runs beside that
//   settle          a lane to a search     the earliest of those is the plan
//   act             a lane to a claim
//
// A branch costs such a lane as much as ten instructions, so the steps read first and decide once.

#include "engine/rounds/act.hpp"

namespace carom::rounds::flat {

/// The steps name a neighbour by its slot or, where there is a shell to look up, by its entry in the list.
/// The name fills the low bits of a time in `Search`.
template <Model M>
inline constexpr std::uint32_t name_mask = (1U << slot_bits<M>)-1;
/// The bits of a float just below `far_future`.
inline constexpr std::uint32_t no_time = 0x71000000;

/// An item of one of the group's own particles. A cluster's block reaches those sooner than any item.
template <class Array>
CAROM_HD auto* own(const Array& array, int slot) {
  if constexpr (std::is_pointer_v<Array>) {
    return array + slot;
  } else {
    return array.in_own_block(slot);
  }
}

struct alignas(8) Searcher {
  std::uint16_t slot;
  /// As in `Self`.
  std::uint16_t twin;
  /// How many entries of its list to search.
  std::uint16_t length;
  /// Its last search was refuted, so every neighbour that it may meet is a suspect.
  bool is_thorough;
};

/// A neighbour whose whole path must be tried.
struct alignas(16) Suspect {
  struct Pair {
    int searcher;
    int name;
  };
  /// The pair, until it has been tried. Then its first contact.
  union {
    Pair pair;
    double time;
  };
  Partner partner;
  /// The same search's suspect before this one, or -1.
  int previous;
};

template <class Item>
struct List {
  Item* items;
  int* size;

  CAROM_HD void push(Item item) const { items[atomic_increment(size)] = item; }
};

/// The work of one group's round. The lists start empty.
struct Lists {
  List<Searcher> searchers;
  List<int> claimants;
  /// Its size counts on past its capacity.
  List<Suspect> suspects;
  int suspect_capacity;

  [[nodiscard]] CAROM_HD int suspect_count() const { return lesser(*suspects.size, suspect_capacity); }
};

}  // namespace carom::rounds::flat
