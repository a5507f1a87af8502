#include "measure/thermal_motion.hpp"

#include "engine/mobile_momentum.hpp"
#include "measure/launch.hpp"
#include "measure/work/displacements.hpp"
#include "measure/work/heat.hpp"

namespace carom::measure {
namespace {

/// So that their sums fit a GPU block's shared memory.
constexpr double most_layers = 600;

bool goes_by_species(const Subject& subject, const FittedFlow& flow) {
  return flow.shape == Flow::uniform && subject.kind.sorts != Axes{} && subject.species_count() > 1;
}

Bins flow_layers(const Subject& subject, const FittedFlow& flow) {
  if (goes_by_species(subject, flow)) return {0, subject.species_count(), 1, 1};
  const int axis = flow.coordinate;
  const Box& box = subject.box;
  const double length = axis == Bins::radial ? box.container.diameter / 2 : box.length[axis];
  const double count =
      flow.shape == Flow::layered ? std::min(std::ceil(4 * length / subject.diameter), most_layers) : 1;
  return {axis, static_cast<int>(count), length / count, length};
}

/// A longer run has less noise, and misses more of the flow's curvature.
double fewest_in_run(const Subject& subject) {
  return std::max(12.0, std::sqrt(static_cast<double>(subject.size)));
}

/// The sums of `SumLayers` over a run of bins, with s counted from the first.
struct Run {
  double count = 0, mass = 0, first_moment = 0, second_moment = 0;
  Vec3 momentum, weighted;

  void add(std::span<const std::int64_t> slots, double shift) {
    const auto at = [&](int slot) { return static_cast<double>(slots[slot]); };
    const Vec3 own{at(4), at(5), at(6)};
    count += at(0);
    mass += at(1);
    first_moment += at(2) + shift * at(1);
    second_moment += at(3) + shift * (2 * at(2) + shift * at(1));
    momentum = momentum + own;
    weighted = weighted + Vec3{at(7), at(8), at(9)} + shift * own;
  }
};

}  // namespace

class ThermalMotion::Passes {
 public:
  Passes(const Subject& subject, const FittedFlow& flow);
  Heat of(const Snapshot& snapshot);

 private:
  Tensor tensor_of(const Vec3* velocity, const Body* bodies, Vec3 frame);
  [[nodiscard]] std::vector<FlowFit> fit(const Layered& layers);

  const Subject* subject_;
  FittedFlow flow_;
  Bins bins_;
  Reduction moments_, tensors_, layers_;
  Buffer<FlowFit> fits_;
  Buffer<Vec3> thermal_;
};

ThermalMotion::ThermalMotion(const Subject& subject)
    : ThermalMotion(subject, {subject.kind.flow, subject.kind.flows, subject.kind.flow_coordinate}) {}
ThermalMotion::ThermalMotion(const Subject& subject, const FittedFlow& flow)
    : passes_(std::make_unique<Passes>(subject, flow)) {}
ThermalMotion::~ThermalMotion() = default;
Heat ThermalMotion::of(const Snapshot& snapshot) { return passes_->of(snapshot); }

ThermalMotion::Passes::Passes(const Subject& subject, const FittedFlow& flow)
    : subject_(&subject),
      flow_(flow),
      bins_(flow_layers(subject, flow)),
      moments_(*subject.device, std::size_t{3} * exact_slots),
      tensors_(*subject.device, std::size_t{6} * exact_slots),
      layers_(*subject.device, static_cast<std::size_t>(SumLayers::slots) * bins_.count),
      fits_(*subject.device, bins_.count),
      thermal_(*subject.device, subject.size) {}

Tensor ThermalMotion::Passes::tensor_of(const Vec3* velocity, const Body* bodies, Vec3 frame) {
  const auto slots = tensors_(subject_->size, SumKinetic{velocity, bodies, frame});
  Tensor tensor{};
  for (int k = 0; k < 6; ++k) tensor[k] = exact_sum(slots, k);
  return tensor;
}

std::vector<FlowFit> ThermalMotion::Passes::fit(const Layered& layers) {
  const double total_mass = subject_->total_mass;
  const double twice_energy = trace(tensor_of(layers.velocity, layers.bodies, layers.frame));
  // In these units no sum is above 2^60.
  const double per_mass = 0x1p48 / total_mass;
  const double speed = twice_energy > 0 ? std::sqrt(twice_energy / total_mass) : 1;
  const auto sums = layers_(subject_->size, SumLayers{layers, per_mass, 1 / speed});
  const auto sums_of = [&](int bin) {
    return std::span(sums).subspan(static_cast<std::size_t>(bin) * SumLayers::slots);
  };

  std::vector<FlowFit> fits(bins_.count);
  Run run;
  if (layers.species != nullptr) {
    for (int species = 0; species < bins_.count; ++species) run.add(sums_of(species), 0);
    for (int species = 0; species < bins_.count; ++species) {
      Run own;
      own.add(sums_of(species), 0);
      // One particle's drift cannot be told from its heat.
      if (own.count < 2) own = run;
      fits[species] = {0, speed / own.mass * own.momentum, {}, per_mass / own.mass, 0};
    }
    return fits;
  }
  const double fewest = fewest_in_run(*subject_);
  auto left = static_cast<double>(subject_->size);
  for (int first = 0, bin = 0; bin < bins_.count; ++bin) {
    run.add(sums_of(bin), bin - first);
    if (bin + 1 < bins_.count && (run.count < fewest || left - run.count < fewest)) continue;
    if (run.mass > 0) {
      const double middle = run.first_moment / run.mass;
      const double spread = run.second_moment - middle * run.first_moment;
      const bool slopes = flow_.shape == Flow::layered && run.count >= 6 && spread > 1e-6 * run.mass;
      const Vec3 slope = slopes ? speed / spread * (run.weighted - middle * run.momentum) : Vec3{};
      for (int member = first; member <= bin; ++member)
        fits[member] = {middle - (member - first), speed / run.mass * run.momentum, slope,
                        per_mass / run.mass, slopes ? per_mass / spread : 0};
    }
    left -= run.count;
    run = {};
    first = bin + 1;
  }
  return fits;
}

Heat ThermalMotion::Passes::of(const Snapshot& snapshot) {
  const StageKind& kind = subject_->kind;
  const auto mean_of = [&](const Vec3* velocity) {
    const auto slots = moments_(subject_->size, SumMoments{velocity, snapshot.bodies});
    return 1 / subject_->total_mass * Vec3{exact_sum(slots, 0), exact_sum(slots, 1), exact_sum(slots, 2)};
  };
  const Vec3 mean = mean_of(snapshot.velocity);
  const Layered layers{snapshot.box,
                       bins_,
                       mean,
                       snapshot.position,
                       snapshot.velocity,
                       snapshot.bodies,
                       goes_by_species(*subject_, flow_) ? subject_->species.data() : nullptr};
  const bool fits =
      (flow_.shape == Flow::uniform || flow_.shape == Flow::layered) && flow_.components != Axes{};
  if (fits) fits_.upload(fit(layers));
  const Vec3 drift = kind.drift_of(mean);
  for_each(*subject_->device, subject_->size,
           TakeFlowOff{layers, drift, flow_.components, fits ? fits_.data() : nullptr, thermal_.data()});
  Tensor tensor = tensor_of(thermal_.data(), snapshot.bodies, {});
  // The rounding of a fast drift may itself exceed the thermal speed.
  if (subject_->total_mass * dot(drift, drift) > 1e12 * trace(tensor))
    tensor = tensor_of(thermal_.data(), snapshot.bodies, kind.drift_of(mean_of(thermal_.data())));
  return {thermal_.data(), tensor};
}

double mean_leverage(const Subject& subject) {
  return subject.kind.flow == Flow::layered ? 2 / fewest_in_run(subject)
                                            : 1 / static_cast<double>(subject.size);
}

double temperature_of(const StageKind& kind, const Tensor& heat) {
  return kind.flow == Flow::general || kind.is_brownian ? std::nan("") : trace(heat) / kind.freedom;
}

double temperature_of(const StageKind& kind, const System& system) {
  const auto [momentum, mass] = mobile_momentum(system);
  double twice_energy = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    twice_energy += system.is_fixed(id) ? 0 : system.mass[id] * square(system.velocity[id]);
  // A difference is accurate only while the drift is the smaller part.
  const double of_drift = square(kind.drift_of(momentum)) / mass;
  if (kind.flow == Flow::general || kind.is_brownian ||
      (kind.flow == Flow::none && 2 * of_drift <= twice_energy))
    return temperature_of(kind, Tensor{twice_energy - of_drift});

  const System mobile = mobile_part(system);
  std::vector<Body> bodies(mobile.size());
  for (std::size_t id = 0; id < bodies.size(); ++id) bodies[id] = {mobile.radius[id], mobile.mass[id]};
  const std::shared_ptr<Device> host = open_device({.name = "cpu", .threads = 1}, mobile.size());
  const Subject subject(mobile, *host, kind);
  const Snapshot snapshot{
      host.get(), mobile.box, mobile.size(), mobile.position.data(), mobile.velocity.data(), bodies.data()};
  return temperature_of(kind, ThermalMotion(subject).of(snapshot).tensor);
}

Tensor carried_by_drift(const StageKind& kind, double mass, Vec3 velocity, double duration) {
  const Vec3 change = duration * kind.drift_of(kind.fall);
  const Vec3 mean = velocity + 0.5 * change;
  Tensor carried{};
  for (int k = 0; k < 6; ++k) {
    const auto [a, b] = tensor_axes[k];
    carried[k] = mass * duration * (mean[a] * mean[b] + change[a] * change[b] / 12);
  }
  return carried;
}

bool needs_heat_samples(const StageKind& kind, int dimensions) {
  return std::ranges::any_of(
      tensor_axes, [&](auto axes) { return axes[1] < dimensions && kind.is_sampled(axes[0], axes[1]); });
}

}  // namespace carom::measure
