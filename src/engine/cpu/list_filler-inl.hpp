// Builds neighbour lists for a batch of consecutive slots at a time. They lie close together, so they can
// share one walk through the cells, which takes half the time of `rounds::fill_list` in a dilute gas. Part of
// rounds_kernels.cpp.

#if defined(CAROM_CPU_LIST_FILLER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_LIST_FILLER_INL
#undef CAROM_CPU_LIST_FILLER_INL
#else
#define CAROM_CPU_LIST_FILLER_INL
#endif

#include "engine/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR

/// The particles that a batch may reach: x, y, z and radius, and their slots; and those that one owner does.
struct Gathered {
  std::array<std::vector<float>, 4> fields;
  std::vector<int> slots;
  std::vector<int> chosen;

  /// It outlives the jobs, so that none of them allocates.
  static Gathered& of_this_thread() {
    static thread_local Gathered gathered;
    return gathered;
  }

  /// Vectors are stored whole, so they run past the last particle.
  void make_room(int count) {
    if (static_cast<std::size_t>(count) + width > slots.size())
      grow(2 * static_cast<std::size_t>(count) + width);
  }
  HWY_NOINLINE void grow(std::size_t size) {
    for (std::vector<float>& field : fields) field.resize(size);
    slots.resize(size);
    chosen.resize(size);
  }
};

template <Model M>
class ListFiller {
 public:
  /// A batch lasts while each owner follows the one before, which the first of an epoch never does.
  rounds::ListSize fill(const rounds::World<M>& world, const rounds::Epoch& epoch, int slot) {
    const rounds::ListOwner owner = rounds::owner_of_list(world, epoch, slot);
    const rounds::NeighbourList list = world.list(slot);
    if (owner.slot != next_slot_ || owner.slot == batch_end_) {
      gather(world, epoch, open_batch(world, epoch, owner));
    }
    next_slot_ = owner.slot + 1;
    rounds::Float3 at = rounds::separation(world.frame, owner.position, place_.centre);
    if (world.rules.uses(Feature::deformation)) rounds::apply_skew<rounds::FloatMath>(metric_, at);
    const int length = choose(at, owner);
    if (length > list.capacity) return {length, 0};

    static_assert(rounds::list_padding % width == 0);
    const Ints own = hn::Set(ints, owner.slot);
    hn::StoreU(own, ints, gathered_.chosen.data() + length);
    int lower = 0;
    for (int first = 0; first < length; first += width) {
      const Ints entries = hn::LoadU(ints, gathered_.chosen.data() + first);
      hn::StoreU(entries, ints, list.entries + first);
      lower = hn::AllFalse(ints, entries < own) ? lower : first + width;
    }
    return {length, std::min(lower, length)};
  }

 private:
  static constexpr int longest_batch = 16;

  /// Takes the slots after the owner's while they stay close to it. Returns their longest reach.
  float open_batch(const rounds::World<M>& world, const rounds::Epoch& epoch,
                   const rounds::ListOwner& owner) {
    const rounds::FloatFrame& frame = world.frame;
    const auto largest = [&](int size_class) {
      return static_cast<float>(world.size_classes[size_class].radius_bound) * epoch.radius_step;
    };
    const int size_class = world.class_of(owner.slot);
    const float range = owner.reach + largest(size_class);
    rounds::Float3 room{};
    for (int axis = 0; axis < 3; ++axis) {
      // The image that is nearest to the centre must be the nearest to every owner.
      const float half_period = 0x1.fp30F * frame.units_per_lsb[axis];
      room[axis] = std::clamp(half_period - range - largest(world.class_count - 1), 0.0F, 2 * range);
    }
    const int limit = std::min(owner.slot + longest_batch, world.size_classes[size_class].end_slot);
    rounds::Float3 low{};
    rounds::Float3 high{};
    float reach = owner.reach;
    for (batch_end_ = owner.slot + 1; batch_end_ < limit; ++batch_end_) {
      const rounds::ListOwner next = rounds::owner_of_list(world, epoch, batch_end_);
      const rounds::Float3 offset = rounds::separation(frame, next.position, owner.position);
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
          owner.position[axis] + static_cast<std::int32_t>(middle * frame.lsb_per_unit[axis]);
      place_.half_sides[axis] = high[axis] - middle + frame.margin;
    }
    return reach;
  }

  /// Copies every particle that the batch may reach into one array a coordinate, placed from its centre.
  void gather(const rounds::World<M>& world, const rounds::Epoch& epoch, float reach) {
    int count = 0;
    rounds::for_slots_within<1>(world, epoch, place_, reach, 0, [&](int first, int last) {
      gathered_.make_room(count + last - first);
      for (; first < last; first += width) {
        std::array<Floats, 4> fields{};
        auto& [x, y, z, radius] = fields;
        transpose([&](int k) { return world.anchors + first + k; }, x, y, z, radius);
        radius = radius_steps_in(radius) * hn::Set(floats, epoch.radius_step);
        Floats square = hn::Zero(floats);
        CAROM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          fields[axis] = separation(world.frame, fields[axis], place_.centre, axis);
          const Floats outside =
              hn::Max(hn::Abs(fields[axis]) - hn::Set(floats, place_.half_sides[axis]), hn::Zero(floats));
          square = hn::MulAdd(outside, outside, square);
        }
        const Floats range = radius + hn::Set(floats, reach);
        const Packer near(hn::And(square < range * range, first_lanes(last - first)));
        CAROM_UNROLL
        for (int field = 0; field < 4; ++field)
          hn::StoreU(near.pack(floats, fields[field]), floats, gathered_.fields[field].data() + count);
        hn::StoreU(near.pack(ints, numbers_from(first)), ints, gathered_.slots.data() + count);
        count += near.count();
      }
    });
    gathered_.make_room(count);
    if (world.rules.uses(Feature::deformation))
      skew_gathered(rounds::list_metric(world.frame.deformation, epoch.middle_share), count);
    hn::StoreU(hn::Set(floats, std::numeric_limits<float>::infinity()), floats,
               gathered_.fields[0].data() + count);
    count_ = count;
  }

  void skew_gathered(const rounds::Skew& metric, int count) {
    metric_ = metric;
    for (int first = 0; first < count; first += width) {
      std::array<Wide, 3> offsets;
      for (int axis = 0; axis < 3; ++axis)
        offsets[axis].lanes = hn::LoadU(floats, gathered_.fields[axis].data() + first);
      rounds::apply_skew<Wide>(metric, offsets);
      for (int axis = 0; axis < 3; ++axis)
        hn::StoreU(offsets[axis].lanes, floats, gathered_.fields[axis].data() + first);
    }
  }

  /// Lists those of the gathered particles that the owner reaches, and returns how many.
  int choose(const rounds::Float3& at, const rounds::ListOwner& owner) {
    const auto [x, y, z, radius] = std::array{gathered_.fields[0].data(), gathered_.fields[1].data(),
                                              gathered_.fields[2].data(), gathered_.fields[3].data()};
    const int* gathered = gathered_.slots.data();
    int* chosen = gathered_.chosen.data();
    int length = 0;
    for (int first = 0, count = count_; first < count; first += width) {
      const Floats dx = hn::LoadU(floats, x + first) - hn::Set(floats, at[0]);
      const Floats dy = hn::LoadU(floats, y + first) - hn::Set(floats, at[1]);
      const Floats dz = hn::LoadU(floats, z + first) - hn::Set(floats, at[2]);
      const Floats range = hn::LoadU(floats, radius + first) + hn::Set(floats, owner.reach);
      const Ints slots = hn::LoadU(ints, gathered + first);
      const Packer near(hn::AndNot(equals(slots, owner.slot),
                                   hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, dz * dz)) < range * range));
      hn::StoreU(near.pack(ints, slots), ints, chosen + length);
      length += near.count();
    }
    return length;
  }

  int next_slot_ = -1;
  int batch_end_ = 0;
  rounds::Place place_;
  rounds::Skew metric_{};
  int count_ = 0;
  Gathered& gathered_ = Gathered::of_this_thread();
};

#else

template <Model M>
struct ListFiller {
  static rounds::ListSize fill(const rounds::World<M>& world, const rounds::Epoch& epoch, int slot) {
    return rounds::fill_list(world, epoch, slot);
  }
};

#endif

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
