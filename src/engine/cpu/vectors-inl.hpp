// The inner loops of a round, eight neighbours at a time where the processor can. They only rule pairs
// out, so every version gives the same trajectory. Part of kernels.cpp, and compiled once for each
// instruction set.

#if defined(CAROM_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_VECTORS_INL
#undef CAROM_CPU_VECTORS_INL
#else
#define CAROM_CPU_VECTORS_INL
#endif

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX2

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::FixedTag<float, 8> floats;
constexpr hn::FixedTag<std::int32_t, 8> ints;
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;

/// A vector as `assess` takes it. That is compiled for no particular instruction set, and so cannot call
/// Highway's own operators, which insist on being inlined on the spot.
struct Eight {
  Floats lanes;

  static Eight all(float value) { return {hn::Set(floats, value)}; }
  static Eight max(const Eight& a, const Eight& b) { return {hn::Max(a.lanes, b.lanes)}; }
  static Eight fma(const Eight& a, const Eight& b, const Eight& c) {
    return {hn::MulAdd(a.lanes, b.lanes, c.lanes)};
  }
  Eight operator-() const { return {hn::Neg(lanes)}; }
  Eight operator+(const Eight& other) const { return {lanes + other.lanes}; }
  Eight operator-(const Eight& other) const { return {lanes - other.lanes}; }
  Eight operator*(const Eight& other) const { return {lanes * other.lanes}; }
};

template <class Mask>
std::uint32_t bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(floats, hn::RebindMask(floats, mask), bytes.data());
  return bytes[0];
}

/// For each set of eight bits, the numbers of the bits that are set. Highway's own table is copied at every
/// use.
constexpr auto set_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (std::uint8_t number = 0, count = 0; number < 8; ++number) {
      if ((bits >> number & 1) != 0) table[bits][count++] = number;
    }
  }
  return table;
}();

inline Ints numbers_of(std::uint32_t bits) {
  return hn::PromoteTo(ints, hn::LoadU(hn::FixedTag<std::uint8_t, 8>(), set_bits[bits].data()));
}

/// Turns eight records of four words into four vectors of one word each.
template <class Address>
void transpose(Address address, Floats& x, Floats& y, Floats& z, Floats& w) {
  constexpr hn::FixedTag<float, 4> half;
  constexpr hn::FixedTag<double, 4> pairs;
  const auto two_records = [&](int k) {
    return hn::Combine(floats, hn::LoadU(half, reinterpret_cast<const float*>(address(k + 4))),
                       hn::LoadU(half, reinterpret_cast<const float*>(address(k))));
  };
  const Floats first = two_records(0);
  const Floats second = two_records(1);
  const Floats third = two_records(2);
  const Floats fourth = two_records(3);
  const auto low_12 = hn::BitCast(pairs, hn::InterleaveLower(floats, first, second));
  const auto low_34 = hn::BitCast(pairs, hn::InterleaveLower(floats, third, fourth));
  const auto high_12 = hn::BitCast(pairs, hn::InterleaveUpper(floats, first, second));
  const auto high_34 = hn::BitCast(pairs, hn::InterleaveUpper(floats, third, fourth));
  x = hn::BitCast(floats, hn::InterleaveLower(pairs, low_12, low_34));
  y = hn::BitCast(floats, hn::InterleaveUpper(pairs, low_12, low_34));
  z = hn::BitCast(floats, hn::InterleaveLower(pairs, high_12, high_34));
  w = hn::BitCast(floats, hn::InterleaveUpper(pairs, high_12, high_34));
}

inline Floats separation(const rounds::Survey& survey, Floats turns, const rounds::Turns& from, int axis) {
  const Ints apart = hn::BitCast(ints, turns) - hn::Set(ints, static_cast<std::int32_t>(from[axis]));
  return hn::ConvertTo(floats, apart) * hn::Set(floats, survey.units_per_turn[axis]);
}

struct VectorLoops {
  static rounds::Sifted sift(const rounds::World& world, const rounds::Seeker& seeker,
                             const rounds::RowShare& row, int start, int count) {
    const Floats none = hn::Set(floats, rounds::far_future);
    const Ints low_bits = hn::Set(ints, 31);
    // The two least times of each lane, with the entry's number in their low bits.
    Floats least = none;
    Floats second = none;
    rounds::Sifted sifted;
    for (int first = 0; first < std::min(count - start, 32); first += 8) {
      const int* slots = row.entries + start + first;
      rounds::Sighting<Eight> other;
      auto& [x, y, z] = other.offset;
      auto& [vx, vy, vz] = other.velocity;
      transpose([&](int k) { return &world.sketches[slots[k]].position; }, x.lanes, y.lanes, z.lanes,
                other.time.lanes);
      transpose([&](int k) { return &world.sketches[slots[k]].velocity; }, vx.lanes, vy.lanes, vz.lanes,
                other.top_speed.lanes);
      x.lanes = separation(world.survey, x.lanes, seeker.sketch.position, 0);
      y.lanes = separation(world.survey, y.lanes, seeker.sketch.position, 1);
      z.lanes = separation(world.survey, z.lanes, seeker.sketch.position, 2);
      other.radius_steps.lanes =
          hn::ConvertTo(floats, hn::BitCast(ints, other.top_speed.lanes) & hn::Set(ints, 0xFFFF));
      rounds::Prospect<Eight> prospect;
      rounds::assess<Eight>(seeker, other, prospect);

      const Ints entries = hn::LoadU(ints, slots);
      const auto passed = hn::RebindMask(
          floats, hn::Or(entries == hn::Set(ints, seeker.slot), entries == hn::Set(ints, seeker.twin)));
      const Floats zero = hn::Zero(floats);
      const auto near = prospect.clearance.lanes <= zero;
      const auto possible = hn::AndNot(
          hn::Or(passed, near), hn::And(prospect.closing.lanes<zero, prospect.discriminant.lanes> zero));
      sifted.near |= bits_of(hn::AndNot(passed, near)) << first;
      sifted.possible |= bits_of(possible) << first;

      // Both estimates are good to 12 bits, and the last factor keeps the result below the true wait.
      const Floats root =
          prospect.discriminant.lanes *
          hn::ApproximateReciprocalSqrt(hn::Max(prospect.discriminant.lanes, hn::Set(floats, 1e-37F)));
      const Floats wait = prospect.gap.lanes * hn::ApproximateReciprocal(root - prospect.closing.lanes) *
                          hn::Set(floats, 1 - 0x1p-9F);
      const Floats time = hn::Min(hn::IfThenElse(possible, prospect.time.lanes + wait, none), none);
      const Floats tagged = hn::BitCast(
          floats, hn::AndNot(low_bits, hn::BitCast(ints, time)) | (numbers_of(0xFF) + hn::Set(ints, first)));
      second = hn::Min(second, hn::Max(least, tagged));
      least = hn::Min(least, tagged);
    }
    const Floats likely = hn::MinOfLanes(floats, least);
    sifted.least = hn::GetLane(likely);
    sifted.second = hn::GetLane(hn::MinOfLanes(floats, hn::IfThenElse(least == likely, second, least)));
    return sifted;
  }

  template <class Visit>
  static void for_each_due(const std::uint32_t* dues, const rounds::Tile& tile, std::uint32_t limit,
                           Visit visit) {
    for (int first = tile.first; first < tile.last; first += 32) {
      std::uint32_t due = 0;
      const int count = std::min(tile.last - first, 32);
      for (int k = 0; k < count; k += 8) {
        // Due words are the bits of positive floats, so they compare as signed numbers too.
        const Ints words = hn::MaskedLoad(hn::FirstN(ints, count - k), ints,
                                          reinterpret_cast<const std::int32_t*>(dues + first + k));
        due |= bits_of(words < hn::Set(ints, static_cast<std::int32_t>(limit + 1))) << k;
      }
      for (due &= ~0U >> (32 - count); due != 0; due &= due - 1) {
        const int slot = first + lowest_bit(due);
        visit(slot, dues[slot]);
      }
    }
  }
};

#else

struct VectorLoops {
  static rounds::Sifted sift(const rounds::World& world, const rounds::Seeker& seeker, rounds::RowShare& row,
                             int first, int count) {
    return rounds::sift<rounds::usual_batch>(world, seeker, row, first, count);
  }

  template <class Visit>
  static void for_each_due(const std::uint32_t* dues, const rounds::Tile& tile, std::uint32_t limit,
                           Visit visit) {
    for (int slot = tile.first; slot < tile.last; ++slot) {
      if (dues[slot] <= limit) visit(slot, dues[slot]);
    }
  }
};

#endif

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
