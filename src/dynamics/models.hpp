#pragma once

// The models that are built, and the choice among them.

#include "dynamics/pairs/steps.hpp"

namespace carom {

/// Where a model's code can run. The last four are ways to run `rounds` on a GPU.
enum class Place { cpu_argmin, gpu_argmin, cpu, resident, merged, cluster, phased };

template <Model M, Place... Places>
struct Built {
  static_assert(PairRule<typename M::Pair, M>);
  using Type = M;
  static constexpr bool is_at(Place place) { return ((place == Places) || ...); }
};

template <class First, class... Rest>
struct ModelList {
  /// Returns `visit(model)` for the first model that is built for a place and has all these features.
  template <Place Where, class Visit>
  static decltype(auto) choose(Features needed, Visit visit) {
    if constexpr (!First::is_at(Where)) {
      return ModelList<Rest...>::template choose<Where>(needed, visit);
    } else {
      if constexpr ((Rest::is_at(Where) || ...)) {
        if (!First::Type::features().covers(needed))
          return ModelList<Rest...>::template choose<Where>(needed, visit);
      }
      return visit(typename First::Type{});
    }
  }
};

/// The fastest first. A lean model is built only where it gains enough for the time that it takes to compile.
/// src/engine/CMakeLists.txt reads this list.
using Models =
    ModelList<Built<PlainModel, Place::cpu, Place::resident, Place::merged, Place::cluster, Place::phased>,
              Built<PeriodicModel, Place::gpu_argmin>,
              Built<GeneralModel, Place::cpu, Place::resident, Place::merged, Place::cluster, Place::phased>,
              Built<SteppedModel, Place::cpu, Place::resident, Place::merged, Place::phased>,
              Built<BulkGrainModel, Place::resident, Place::phased>, Built<SurfaceModel, Place::phased>,
              Built<DrivenModel, Place::cpu_argmin, Place::gpu_argmin, Place::cpu, Place::resident,
                    Place::merged, Place::phased>,
              Built<DrivenSteppedModel, Place::cpu_argmin, Place::gpu_argmin, Place::cpu, Place::resident,
                    Place::merged, Place::phased>>;

}  // namespace carom
