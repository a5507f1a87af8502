// The three inner loops of `rounds`, eight neighbours at a time where the processor can. They only rule pairs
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

/// Eight floats in a form that code compiled for any instruction set may pass around; inlining makes it a
/// register.
struct alignas(32) Eight {
  std::array<float, 8> values;

  static Eight of(Floats vector) {
    Eight eight;
    hn::Store(vector, floats, eight.values.data());
    return eight;
  }
  [[nodiscard]] Floats vector() const { return hn::Load(floats, values.data()); }

  static Eight all(float value) { return of(hn::Set(floats, value)); }
  static Eight max(const Eight& a, const Eight& b) { return of(hn::Max(a.vector(), b.vector())); }
  static Eight fma(const Eight& a, const Eight& b, const Eight& c) {
    return of(hn::MulAdd(a.vector(), b.vector(), c.vector()));
  }
  Eight operator-() const { return of(hn::Neg(vector())); }
  Eight operator+(const Eight& other) const { return of(vector() + other.vector()); }
  Eight operator-(const Eight& other) const { return of(vector() - other.vector()); }
  Eight operator*(const Eight& other) const { return of(vector() * other.vector()); }
};

template <class Mask>
std::uint32_t bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(floats, hn::RebindMask(floats, mask), bytes.data());
  return bytes[0];
}

/// Turns eight records of four words into four vectors of one word each.
template <class Address>
std::array<Floats, 4> transposed(Address address) {
  constexpr hn::FixedTag<float, 4> half;
  constexpr hn::FixedTag<double, 4> pairs;
  std::array<Floats, 4> rows;
  for (int k = 0; k < 4; ++k) {
    rows[k] = hn::Combine(floats, hn::LoadU(half, reinterpret_cast<const float*>(address(k + 4))),
                          hn::LoadU(half, reinterpret_cast<const float*>(address(k))));
  }
  const auto low_01 = hn::BitCast(pairs, hn::InterleaveLower(floats, rows[0], rows[1]));
  const auto low_23 = hn::BitCast(pairs, hn::InterleaveLower(floats, rows[2], rows[3]));
  const auto high_01 = hn::BitCast(pairs, hn::InterleaveUpper(floats, rows[0], rows[1]));
  const auto high_23 = hn::BitCast(pairs, hn::InterleaveUpper(floats, rows[2], rows[3]));
  return {hn::BitCast(floats, hn::InterleaveLower(pairs, low_01, low_23)),
          hn::BitCast(floats, hn::InterleaveUpper(pairs, low_01, low_23)),
          hn::BitCast(floats, hn::InterleaveLower(pairs, high_01, high_23)),
          hn::BitCast(floats, hn::InterleaveUpper(pairs, high_01, high_23))};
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
      const auto place = transposed([&](int k) { return &world.sketches[slots[k]].position; });
      const auto motion = transposed([&](int k) { return &world.sketches[slots[k]].velocity; });
      const auto offset = [&](int axis) {
        return Eight::of(separation(world.survey, place[axis], seeker.sketch.position, axis));
      };
      const Floats radius = hn::ConvertTo(floats, hn::BitCast(ints, motion[3]) & hn::Set(ints, 0xFFFF));
      const auto prospect = rounds::prospect_of<Eight, Eight>(
          seeker, {{offset(0), offset(1), offset(2)},
                   {Eight::of(motion[0]), Eight::of(motion[1]), Eight::of(motion[2])},
                   Eight::of(place[3]),
                   Eight::of(motion[3]),
                   Eight::of(radius)});

      const Ints entries = hn::LoadU(ints, slots);
      const auto passed = hn::RebindMask(
          floats, hn::Or(entries == hn::Set(ints, seeker.slot), entries == hn::Set(ints, seeker.twin)));
      const Floats zero = hn::Zero(floats);
      const auto near = prospect.clearance.vector() <= zero;
      const auto possible = hn::AndNot(hn::Or(passed, near), hn::And(prospect.closing.vector() < zero,
                                                                     prospect.discriminant.vector() > zero));
      sifted.first |= bits_of(hn::AndNot(passed, near)) << first;
      sifted.others |= bits_of(possible) << first;

      const Floats wait = prospect.gap.vector() /
                          (hn::Sqrt(hn::Abs(prospect.discriminant.vector())) - prospect.closing.vector());
      const Floats time = hn::Min(hn::IfThenElse(possible, prospect.time.vector() + wait, none), none);
      const Floats tagged =
          hn::BitCast(floats, hn::AndNot(low_bits, hn::BitCast(ints, time)) | hn::Iota(ints, first));
      second = hn::Min(second, hn::Max(least, tagged));
      least = hn::Min(least, tagged);
    }
    const Floats likely = hn::MinOfLanes(floats, least);
    sifted.favour(hn::GetLane(likely),
                  hn::GetLane(hn::MinOfLanes(floats, hn::IfThenElse(least == likely, second, least))));
    return sifted;
  }

  /// As `rounds::RowWriter`.
  class Writer {
   public:
    Writer(rounds::Row row, const rounds::RowOwner& owner) : row_(row), owner_(owner) {}

    void add_near(const rounds::World& world, int first, int last) {
      for (; first < last; first += 8) {
        const auto words = transposed([&](int k) { return world.anchors + first + k; });
        Floats square = hn::Zero(floats);
        for (int axis = 0; axis < 3; ++axis) {
          const Floats apart = separation(world.survey, words[axis], owner_.position, axis);
          square = hn::MulAdd(apart, apart, square);
        }
        const Floats range = words[3] + hn::Set(floats, owner_.reach);
        const Ints slots = hn::Iota(ints, first);
        const auto wanted = hn::AndNot(slots == hn::Set(ints, owner_.slot), slots < hn::Set(ints, last));
        add(slots, hn::And(wanted, hn::RebindMask(ints, square < range * range)));
      }
    }

    int finish() {
      const int length = length_;
      add(hn::Set(ints, owner_.slot), hn::FirstN(ints, -length & (rounds::row_padding - 1)));
      return length;
    }

   private:
    void add(Ints slots, hn::Mask<decltype(ints)> chosen) {
      const auto count = static_cast<int>(hn::CountTrue(ints, chosen));
      // The plain store writes all eight lanes, so near the row's end it would spill into the next one.
      if (length_ + 8 <= row_.capacity) {
        hn::CompressStore(slots, chosen, ints, row_.entries + length_);
      } else if (length_ + count <= row_.capacity) {
        hn::CompressBlendedStore(slots, chosen, ints, row_.entries + length_);
      }
      length_ += count;
    }

    rounds::Row row_;
    rounds::RowOwner owner_;
    int length_ = 0;
  };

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
        const int slot = first + rounds::lowest_bit(due);
        visit(slot, dues[slot]);
      }
    }
  }
};

#else

struct VectorLoops {
  using Writer = rounds::RowWriter;

  static rounds::Sifted sift(const rounds::World& world, const rounds::Seeker& seeker, rounds::RowShare& row,
                             int first, int count) {
    return rounds::sift(world, seeker, row, first, count);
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
