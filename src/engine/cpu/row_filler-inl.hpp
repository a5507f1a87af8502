// Builds rows for a batch of consecutive slots at a time. They lie close together, so they can share one walk
// through the cells. Part of kernels.cpp, and compiled once for each instruction set.

#if defined(CAROM_CPU_ROW_FILLER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_ROW_FILLER_INL
#undef CAROM_CPU_ROW_FILLER_INL
#else
#define CAROM_CPU_ROW_FILLER_INL
#endif

#include "engine/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX2

class RowFiller {
 public:
  /// A batch lasts while each owner follows the one before, which the first of an epoch never does.
  rounds::RowSize fill(const rounds::World& world, const rounds::Epoch& epoch, int slot) {
    const rounds::RowOwner owner = rounds::owner_of_row(world, epoch, slot);
    const rounds::Row row = world.row(slot);
    if (owner.slot != next_slot_ || owner.slot == batch_end_) {
      gather(world, epoch, open_batch(world, epoch, owner));
    }
    next_slot_ = owner.slot + 1;
    const int length = choose(rounds::separation(world.survey, owner.position, place_.centre), owner);
    if (length > row.capacity) return {length, 0};

    const Ints own = hn::Set(ints, owner.slot);
    hn::StoreU(own, ints, chosen_.data() + length);
    int lower = 0;
    for (int first = 0; first < length; first += 8) {
      const Ints entries = hn::LoadU(ints, chosen_.data() + first);
      hn::StoreU(entries, ints, row.entries + first);
      lower = bits_of(entries < own) != 0 ? first + 8 : lower;
    }
    return {length, std::min(lower, length)};
  }

 private:
  static constexpr int longest_batch = 16;

  /// Takes the slots after the owner's while they stay close to it. Returns their longest reach.
  float open_batch(const rounds::World& world, const rounds::Epoch& epoch, const rounds::RowOwner& owner) {
    const rounds::Survey& survey = world.survey;
    const auto largest = [&](int level) {
      return static_cast<float>(world.levels[level].radius_bound) * epoch.radius_step;
    };
    const int level = world.level_of(owner.slot);
    const float range = owner.reach + largest(level);
    rounds::Float3 room{};
    for (int axis = 0; axis < 3; ++axis) {
      // The image that is nearest to the centre must be the nearest to every owner.
      const float half_period = 0x1.fp30F * survey.units_per_turn[axis];
      room[axis] = std::clamp(half_period - range - largest(world.level_count - 1), 0.0F, 2 * range);
    }
    const int limit =
        std::min(owner.slot + longest_batch,
                 level + 1 < world.level_count ? world.levels[level + 1].first_slot : world.particles.count);
    rounds::Float3 low{};
    rounds::Float3 high{};
    float reach = owner.reach;
    for (batch_end_ = owner.slot + 1; batch_end_ < limit; ++batch_end_) {
      const rounds::RowOwner next = rounds::owner_of_row(world, epoch, batch_end_);
      const rounds::Float3 offset = rounds::separation(survey, next.position, owner.position);
      if (std::fabs(offset[0]) > room[0] || std::fabs(offset[1]) > room[1] || std::fabs(offset[2]) > room[2])
        break;
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], offset[axis]);
        high[axis] = std::max(high[axis], offset[axis]);
      }
      reach = std::max(reach, next.reach);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const float middle = 0.5F * (low[axis] + high[axis]);
      place_.centre[axis] =
          owner.position[axis] + static_cast<std::int32_t>(middle * survey.turns_per_unit[axis]);
      place_.half_sides[axis] = high[axis] - middle + survey.margin;
    }
    return reach;
  }

  /// Copies every particle that the batch may reach into one array a coordinate, placed from its centre.
  void gather(const rounds::World& world, const rounds::Epoch& epoch, float reach) {
    int count = 0;
    rounds::for_slots_within<1>(world, epoch, place_, reach, 0, [&](int first, int last) {
      make_room(count + last - first);
      for (; first < last; first += 8) {
        std::array<Floats, 4> fields;
        auto& [x, y, z, radius] = fields;
        transpose([&](int k) { return world.anchors + first + k; }, x, y, z, radius);
        radius = hn::ConvertTo(floats, hn::BitCast(ints, radius) & hn::Set(ints, 0xFFFF)) *
                 hn::Set(floats, epoch.radius_step);
        Floats square = hn::Zero(floats);
        CAROM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          fields[axis] = separation(world.survey, fields[axis], place_.centre, axis);
          const Floats outside =
              hn::Max(hn::Abs(fields[axis]) - hn::Set(floats, place_.half_sides[axis]), hn::Zero(floats));
          square = hn::MulAdd(outside, outside, square);
        }
        const Floats range = radius + hn::Set(floats, reach);
        const std::uint32_t near = bits_of(square < range * range) & 0xFFU >> std::max(first + 8 - last, 0);
        const Ints numbers = numbers_of(near);
        CAROM_UNROLL
        for (int field = 0; field < 4; ++field) {
          hn::StoreU(hn::TableLookupLanes(fields[field], hn::IndicesFromVec(floats, numbers)), floats,
                     fields_[field].data() + count);
        }
        hn::StoreU(numbers + hn::Set(ints, first), ints, slots_.data() + count);
        count += std::popcount(near);
      }
    });
    make_room(count);
    hn::StoreU(hn::Set(floats, std::numeric_limits<float>::infinity()), floats, fields_[0].data() + count);
    count_ = count;
  }

  /// Lists those of the gathered particles that the owner reaches, and returns how many.
  int choose(const rounds::Float3& at, const rounds::RowOwner& owner) {
    const auto [x, y, z, radius] =
        std::array{fields_[0].data(), fields_[1].data(), fields_[2].data(), fields_[3].data()};
    const int* gathered = slots_.data();
    int* chosen = chosen_.data();
    int length = 0;
    for (int first = 0, count = count_; first < count; first += 8) {
      const Floats dx = hn::LoadU(floats, x + first) - hn::Set(floats, at[0]);
      const Floats dy = hn::LoadU(floats, y + first) - hn::Set(floats, at[1]);
      const Floats dz = hn::LoadU(floats, z + first) - hn::Set(floats, at[2]);
      const Floats range = hn::LoadU(floats, radius + first) + hn::Set(floats, owner.reach);
      const Ints slots = hn::LoadU(ints, gathered + first);
      const std::uint32_t near =
          bits_of(hn::AndNot(hn::RebindMask(floats, slots == hn::Set(ints, owner.slot)),
                             hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, dz * dz)) < range * range));
      hn::StoreU(hn::TableLookupLanes(slots, hn::IndicesFromVec(ints, numbers_of(near))), ints,
                 chosen + length);
      length += std::popcount(near);
    }
    return length;
  }

  /// Vectors are stored whole, so they run past the last particle.
  void make_room(int count) {
    if (static_cast<std::size_t>(count) + 8 > slots_.size()) grow(2 * static_cast<std::size_t>(count) + 8);
  }
  HWY_NOINLINE void grow(std::size_t size) {
    for (std::vector<float>& field : fields_) field.resize(size);
    slots_.resize(size);
    chosen_.resize(size);
  }

  int next_slot_ = -1;
  int batch_end_ = 0;
  rounds::Place place_;
  /// The gathered particles: x, y, z and radius, and their slots.
  int count_ = 0;
  std::array<std::vector<float>, 4> fields_;
  std::vector<int> slots_;
  std::vector<int> chosen_;
};

#else

struct RowFiller {
  static rounds::RowSize fill(const rounds::World& world, const rounds::Epoch& epoch, int slot) {
    return rounds::fill_row(world, epoch, slot);
  }
};

#endif

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
