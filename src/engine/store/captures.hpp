#pragma once

// Which shell each pair is in, by id. Pairs that are not listed are beyond their last step.

#include "dynamics/pairs/steps.hpp"
#include "engine/store/atomics.hpp"
#include "engine/store/id.hpp"

namespace carom {

struct alignas(8) CaptureEntry {
  Id other{Partner::nobody};
  std::uint32_t shell = 0;

  [[nodiscard]] CAROM_HD bool is_free() const { return other == Id{Partner::nobody}; }
  [[nodiscard]] CAROM_HD ShellIndex shell_or(ShellIndex outermost) const {
    return is_free() ? outermost : static_cast<ShellIndex>(shell);
  }
};

/// One particle's captured and tethered partners, as a hash table that always has a free entry.
struct CaptureRow {
  CaptureEntry* entries = nullptr;
  int size = 0;

  CAROM_HD static int size_for(int partners) { return 2 * partners + 1; }

  [[nodiscard]] CAROM_HD int first_try(Id other) const {
    const std::uint32_t hash = number_of(other) * 0x9E3779B9U;
    return static_cast<int>(std::uint64_t{hash} * static_cast<std::uint32_t>(size) >> 32);
  }
  [[nodiscard]] CAROM_HD int next_try(int index) const { return index + 1 < size ? index + 1 : 0; }

  /// The entry that holds a partner, or else the free one where it belongs.
  [[nodiscard]] CAROM_HD CaptureEntry& place_of(Id other) const {
    int index = first_try(other);
    while (entries[index].other != other && !entries[index].is_free()) index = next_try(index);
    return entries[index];
  }
  /// The same for several partners, whose reads a GPU then has under way at once.
  template <std::size_t Count>
  [[nodiscard]] CAROM_HD std::array<CaptureEntry, Count> entries_of(
      const std::array<Id, Count>& others) const {
    std::array<int, Count> tries{};
    CAROM_UNROLL
    for (std::size_t k = 0; k < Count; ++k) tries[k] = first_try(others[k]);
    std::array<CaptureEntry, Count> found;
    for (bool misses_any = true; misses_any;) {
      CAROM_UNROLL
      for (std::size_t k = 0; k < Count; ++k) found[k] = in_main_memory(entries)[tries[k]];
      misses_any = false;
      CAROM_UNROLL
      for (std::size_t k = 0; k < Count; ++k) {
        const bool misses = found[k].other != others[k] && !found[k].is_free();
        tries[k] = misses ? next_try(tries[k]) : tries[k];
        misses_any = misses_any || misses;
      }
    }
    return found;
  }
  /// Adds a new partner, while other threads may do the same.
  CAROM_HD void add_atomically(CaptureEntry entry) const {
    const auto free = bits_as<std::uint64_t>(CaptureEntry{});
    auto* words = reinterpret_cast<std::uint64_t*>(entries);
    for (int index = first_try(entry.other);
         exchange_if(words + index, free, bits_as<std::uint64_t>(entry)) != free;)
      index = next_try(index);
  }
  CAROM_HD void set(Id other, ShellIndex shell) const { place_of(other) = {other, shell}; }

  [[nodiscard]] CAROM_HD bool is_full() const {
    int free = 0;
    for (int index = 0; index < size && free < 2; ++index) free += entries[index].is_free() ? 1 : 0;
    return free < 2;
  }
};

/// Both particles of a pair list it.
struct Captures {
  /// By id, and one more.
  int* starts = nullptr;
  CaptureEntry* entries = nullptr;
  int capacity = 0;

  [[nodiscard]] CAROM_HD CaptureRow row(Id id) const {
    const int* start = starts + number_of(id);
    return {entries + start[0], start[1] - start[0]};
  }
};

}  // namespace carom
