#pragma once

#include "carom/dynamics/portable.hpp"

namespace carom {

/// A particle's number in its `State`. Its slot is an `int`, and every sort changes that. Neither converts to
/// the other, so an array can be indexed only by its own kind.
enum class Id : std::uint32_t {};

CAROM_HD std::uint32_t number_of(Id id) { return static_cast<std::uint32_t>(id); }

/// An array in the order of the ids. It is null where the stage has no use for it.
template <class Item>
struct ById {
  Item* items = nullptr;

  CAROM_HD Item& operator[](Id id) const { return items[number_of(id)]; }
  [[nodiscard]] CAROM_HD Item* find(Id id) const {
    return items != nullptr ? items + number_of(id) : nullptr;
  }
};

}  // namespace carom
