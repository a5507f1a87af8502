// Small tools on top of Highway. Part of rounds_kernels.cpp, and compiled once for each instruction set that
// has vectors.

#if defined(CAROM_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_VECTORS_INL
#undef CAROM_CPU_VECTORS_INL
#else
#define CAROM_CPU_VECTORS_INL
#endif

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
/// Sixteen lanes gain nothing on lists of some tens of entries, and slow the scalar code around them.
constexpr hn::CappedTag<float, 8> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;
constexpr int width = static_cast<int>(hn::MaxLanes(floats));
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;
using Mask = hn::Mask<decltype(floats)>;

/// A vector as `bound_pair` takes it. That is compiled for no particular instruction set, and so cannot call
/// Highway's own operators, which insist on being inlined on the spot.
struct Wide {
  Floats lanes;

  // GCC compiles an implicit constructor for no particular set either, and Arm's vectors have one to call.
  Wide() : lanes(hn::Zero(floats)) {}
  Wide(Floats values) : lanes(values) {}

  static Wide all(float value) { return {hn::Set(floats, value)}; }
  static Wide max(const Wide& a, const Wide& b) { return {hn::Max(a.lanes, b.lanes)}; }
  static Wide fma(const Wide& a, const Wide& b, const Wide& c) {
    return {hn::MulAdd(a.lanes, b.lanes, c.lanes)};
  }
  static Wide min(const Wide& a, const Wide& b) { return {hn::Min(a.lanes, b.lanes)}; }
  static Wide if_negative(const Wide& test, const Wide& a, const Wide& b) {
    return {hn::IfThenElse(test.lanes < hn::Zero(floats), a.lanes, b.lanes)};
  }
#if HWY_ARCH_X86
  /// Here the estimates are good to 11 bits, and the quotient's last factor makes up for both.
  static Wide root(const Wide& square) {
    const Floats positive = hn::Max(square.lanes, hn::Set(floats, 1e-37F));
    return {positive * hn::ApproximateReciprocalSqrt(positive)};
  }
  static Wide quotient(const Wide& a, const Wide& b) {
    return {a.lanes * hn::ApproximateReciprocal(b.lanes) * hn::Set(floats, 1 - 0x1p-9F)};
  }
#else
  static Wide root(const Wide& square) { return {hn::Sqrt(hn::Max(square.lanes, hn::Set(floats, 1e-37F)))}; }
  static Wide quotient(const Wide& a, const Wide& b) { return {a.lanes / b.lanes}; }
#endif
  Wide operator-() const { return {hn::Neg(lanes)}; }
  Wide operator+(const Wide& other) const { return {lanes + other.lanes}; }
  Wide operator-(const Wide& other) const { return {lanes - other.lanes}; }
  Wide operator*(const Wide& other) const { return {lanes * other.lanes}; }
};

template <class Tag>
std::uint32_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return bytes[0];
}

inline Mask equals(Ints values, int value) { return hn::RebindMask(floats, values == hn::Set(ints, value)); }

constexpr std::array<std::int32_t, 8> lane_numbers{0, 1, 2, 3, 4, 5, 6, 7};

inline Ints numbers_from(int first) { return hn::LoadU(ints, lane_numbers.data()) + hn::Set(ints, first); }
inline Mask first_lanes(int count) { return hn::RebindMask(floats, numbers_from(0) < hn::Set(ints, count)); }

/// Moves the lanes that a mask picks to the front of a vector.
class Packer {
 public:
  explicit Packer(Mask mask) : mask_(mask), bits_(bits_of(floats, mask)) {}

  [[nodiscard]] int count() const { return std::popcount(bits_); }

  template <class Tag>
  [[nodiscard]] hn::Vec<Tag> pack(Tag tag, hn::Vec<Tag> values) const {
#if HWY_TARGET == HWY_AVX2
    // Highway's own table is copied at every use.
    static constexpr auto set_bits = [] {
      std::array<std::array<std::uint8_t, 8>, 256> table{};
      for (unsigned bits = 0; bits < table.size(); ++bits) {
        for (std::uint8_t number = 0, count = 0; number < 8; ++number) {
          if ((bits >> number & 1) != 0) table[bits][count++] = number;
        }
      }
      return table;
    }();
    const Ints numbers =
        hn::PromoteTo(ints, hn::LoadU(hn::FixedTag<std::uint8_t, 8>(), set_bits[bits_].data()));
    return hn::TableLookupLanes(values, hn::IndicesFromVec(tag, numbers));
#else
    return hn::Compress(values, hn::RebindMask(tag, mask_));
#endif
  }

 private:
  [[maybe_unused]] Mask mask_;
  std::uint32_t bits_;
};

/// Records `first`, `first` + 4 and so on, of four words each, side by side.
template <class Tag, class Address>
hn::Vec<Tag> every_fourth_record(Tag tag, Address address, int first) {
  constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag{}));
  if constexpr (lanes == 4) {
    return hn::LoadU(tag, reinterpret_cast<const float*>(address(first)));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, every_fourth_record(half, address, first + lanes / 2),
                       every_fourth_record(half, address, first));
  }
}

/// Turns `width` records of four words into four vectors of one word each.
template <class Address>
void transpose(Address address, Floats& x, Floats& y, Floats& z, Floats& w) {
  constexpr hn::Repartition<double, decltype(floats)> pairs;
  const Floats first = every_fourth_record(floats, address, 0);
  const Floats second = every_fourth_record(floats, address, 1);
  const Floats third = every_fourth_record(floats, address, 2);
  const Floats fourth = every_fourth_record(floats, address, 3);
  const auto low_12 = hn::BitCast(pairs, hn::InterleaveLower(floats, first, second));
  const auto low_34 = hn::BitCast(pairs, hn::InterleaveLower(floats, third, fourth));
  const auto high_12 = hn::BitCast(pairs, hn::InterleaveUpper(floats, first, second));
  const auto high_34 = hn::BitCast(pairs, hn::InterleaveUpper(floats, third, fourth));
  x = hn::BitCast(floats, hn::InterleaveLower(pairs, low_12, low_34));
  y = hn::BitCast(floats, hn::InterleaveUpper(pairs, low_12, low_34));
  z = hn::BitCast(floats, hn::InterleaveLower(pairs, high_12, high_34));
  w = hn::BitCast(floats, hn::InterleaveUpper(pairs, high_12, high_34));
}

/// As `rounds::separation`, along one axis. `positions` holds fixed-point words.
inline Floats separation(const rounds::FloatFrame& frame, Floats positions, const rounds::FixedPosition& from,
                         int axis) {
  const Ints apart = hn::BitCast(ints, positions) - hn::Set(ints, static_cast<std::int32_t>(from[axis]));
  return hn::ConvertTo(floats, apart) * hn::Set(floats, frame.units_per_lsb[axis]);
}

/// The radius steps in the lower halves of these words.
inline Floats radius_steps_in(Floats words) {
  return hn::ConvertTo(floats, hn::BitCast(ints, words) & hn::Set(ints, 0xFFFF));
}

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
