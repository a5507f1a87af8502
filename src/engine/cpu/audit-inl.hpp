// The audit's search for a stray's pairs, a vector of anchors at a time. Part of rounds_kernels.cpp.

#if defined(CAROM_CPU_AUDIT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_AUDIT_INL
#undef CAROM_CPU_AUDIT_INL
#else
#define CAROM_CPU_AUDIT_INL
#endif

#include "engine/cpu/vectors-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

/// Lists the same pairs as the phase that it wraps.
struct ListPairsByVector {
  rounds::ListPairs<1> pairs;

  template <Model M>
  void operator()(const rounds::World<M>& world, int index) const {
    const rounds::FloatFrame& frame = world.frame;
    const rounds::Epoch& epoch = pairs.epoch;
    const int slot = rounds::strays_of(world)[index];
    const rounds::Anchor own = world.anchors[slot];
    const auto reach = [&](float gap) { return rounds::ListOwner::of(epoch, slot, own, gap).reach; };
    const float strayed = rounds::strayed(frame, own);
    const Floats step = hn::Set(floats, epoch.radius_step);
    const rounds::Skew metric = rounds::list_metric(frame.deformation, epoch.middle_share);

    rounds::for_slots_within<1>(
        world, epoch, {own.position}, reach(2 * strayed), 0, [&](int first, int last) {
          for (; first < last; first += width) {
            std::array<Wide, 3> offset;
            Floats words;
            auto& [x, y, z] = offset;
            transpose([&](int k) { return world.anchors + first + k; }, x.lanes, y.lanes, z.lanes, words);
            CAROM_UNROLL
            for (int axis = 0; axis < 3; ++axis)
              offset[axis].lanes = separation(frame, offset[axis].lanes, own.position, axis);
            if (world.rules.uses(Feature::deformation)) rounds::apply_skew<Wide>(metric, offset);
            const Floats square = Wide::fma(x, x, Wide::fma(y, y, z * z)).lanes;

            const Floats excursion =
                hn::BitCast(floats, hn::AndNot(hn::Set(ints, 0xFFFF), hn::BitCast(ints, words)));
            const Floats own_part = hn::Set(floats, strayed);
            const Floats gap = own_part + hn::Min(own_part, excursion + hn::Set(floats, frame.margin));
            const Floats own_steps = hn::Set(floats, static_cast<float>(own.radius_steps));
            const Floats steps = radius_steps_in(words);
            const Floats listed = hn::MulAdd(steps, step, hn::Set(floats, reach(2 * frame.half_skin)));
            const Floats met = hn::MulAdd(steps, step, hn::MulAdd(own_steps, step, gap));
            const Mask suspect = hn::And(square >= listed * listed, square < met * met);
            for (std::uint32_t bits = bits_of(floats, hn::And(suspect, first_lanes(last - first))); bits != 0;
                 bits &= bits - 1)
              pairs.add(world, slot, first + lowest_bit(bits));
          }
        });
  }
};

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
