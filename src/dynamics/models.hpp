#pragma once

// The models that are built, and the choice among them. src/engine/CMakeLists.txt compiles each one's code.

#include "dynamics/pairs/steps.hpp"

namespace carom {

template <Model First, Model... Rest>
struct ModelList {
  static_assert(PairRule<typename First::Pair, First>);

  /// Returns `visit(model)` for the first model that has all these features.
  template <class Visit>
  static decltype(auto) choose(Features needed, Visit visit) {
    if constexpr (sizeof...(Rest) > 0) {
      if (!First::features().covers(needed)) return ModelList<Rest...>::choose(needed, visit);
    }
    return visit(First{});
  }
};

/// The fastest first.
using Models = ModelList<PlainModel, GeneralModel, SteppedModel, DrivenModel, DrivenSteppedModel>;
/// For large systems on a GPU, where `DrivenModel` spills registers. Elsewhere the two further ones would
/// gain too little for the time they take to compile.
using PhasedModels = ModelList<PlainModel, GeneralModel, SteppedModel, BulkGrainModel, SurfaceModel,
                               DrivenModel, DrivenSteppedModel>;
/// For `argmin`. On a CPU, where it is only a check, it does without the first.
using GpuArgminModels = ModelList<PeriodicModel, GeneralModel, DrivenModel, DrivenSteppedModel>;
using CpuArgminModels = ModelList<GeneralModel, DrivenModel, DrivenSteppedModel>;

}  // namespace carom
