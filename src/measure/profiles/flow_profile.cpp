#include <utility>

#include "measure/profiles/binned.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

constexpr int flux_trace = SumFlow::slots;
constexpr int first_stress = flux_trace + 1;
constexpr int flow_slots = first_stress + 6;

/// The profiles of velocity and of stress.
class FlowProfile final : public Binned {
 public:
  enum class Kind : std::uint8_t { velocity, stress };

  FlowProfile(const Subject& subject, const Layout& layout, Kind kind)
      : Binned(subject, layout, subject.species_labels().size() * flow_slots * layout.cells.count() + 1),
        kind_(kind),
        quantum_(0x1p-26 * subject.total_mass / static_cast<double>(subject.size) * subject.diameter *
                 subject.diameter / subject.unit),
        reduce_(*subject.device, SumFlow::slots * subject.counts.size() * cells_.count()),
        last_time_(subject.start_time),
        virial_(kind == Kind::stress ? 6 * static_cast<std::size_t>(cells_.count()) : 0) {}

  /// A stress profile takes its collisions from the engine.
  void prepare(EngineOptions& options) const override {
    if (kind_ != Kind::stress) return;
    options.virial_bins = cells_.first;
    options.virial_quantum = quantum_;
  }

  void collect(Engine& engine) override {
    if (kind_ != Kind::stress) return;
    const std::vector<std::int64_t> latest = engine.take_binned_virial();
    for (std::size_t k = 0; k < latest.size(); ++k) virial_[k] += latest[k];
  }

  [[nodiscard]] Parts parts() const override { return {.totals = true, .heat = kind_ == Kind::stress}; }
  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    const std::vector<double> sums =
        flow_sums(reduce_, now, kind_ == Kind::stress ? moment.heat.velocity : now.velocity,
                  2 * moment.totals.kinetic_energy);

    const double weight = kind_ == Kind::stress ? (moment.time - last_time_) : 1;
    const double squeeze = subject_->box.volume() / now.box.volume();
    std::vector<double> values(place(cells_.count(), 0, 0) + 1);
    values.back() = weight;
    auto sum = sums.begin();
    for (int bin = 0; bin < cells_.count(); ++bin) {
      for (std::size_t label = 0; label < labels_.size(); ++label) {
        for (int slot = 0; slot < SumFlow::slots; ++slot)
          values[place(bin, label, slot)] = weight * squeeze * *sum++;
        for (int axis = 0; axis < 3; ++axis)
          values[place(bin, label, flux_trace)] += values[place(bin, label, SumFlow::flux + axis)];
      }
      for (int k = 0; k < 6 && !virial_.empty(); ++k) {
        values[place(bin, 0, first_stress + k)] =
            values[place(bin, 0, SumFlow::flux + k)] +
            squeeze * quantum_ * static_cast<double>(std::exchange(virial_[6 * bin + k], 0));
      }
    }
    last_time_ = moment.time;
    if (weight > 0) add(moment, values);
  }

  [[nodiscard]] Table table() const override {
    Table result = kind_ == Kind::velocity ? begin_table("velocity_profile", "Velocity profile")
                                           : begin_table("stress_profile", "Profile of the pressure tensor");
    if (samples() == 0) {
      result.columns.clear();
    } else if (kind_ == Kind::velocity) {
      add_velocities(result, [&](int bin, std::size_t label) { return place(bin, label, SumFlow::mass); });
    } else {
      add_stresses(result);
    }
    return result;
  }

  void transfer(Archive& archive) override {
    Binned::transfer(archive);
    archive.value(last_time_);
    archive.value(quantum_);
    archive.values(std::span(virial_));
  }

 private:
  /// A sample has the slots of `SumFlow`, the trace of the flux, and the stress, as [bin, label, slot]. For a
  /// stress it is weighted by the time since the last, and that time comes last.
  [[nodiscard]] std::size_t place(int bin, std::size_t label, int slot) const {
    return (bin * labels_.size() + label) * flow_slots + slot;
  }

  [[nodiscard]] Vec3 mean_velocity(const BlockAverage& average, int bin) const {
    Vec3 velocity;
    const double mass = average.sum(place(bin, 0, SumFlow::mass));
    for (int axis = 0; axis < 3 && mass != 0; ++axis)
      velocity[axis] = average.sum(place(bin, 0, SumFlow::momentum + axis)) / mass;
    return velocity;
  }

  [[nodiscard]] Estimate stress(const BlockAverage& average, int bin, int k) const {
    // The kinetic part would count a flow that varies within the layer.
    if (subject_->kind.flow == Flow::general) return {std::nan(""), {}};
    const std::size_t time = place(cells_.count(), 0, 0);
    const auto [a, b] = tensor_axes[k];
    Estimate sum = average.ratio(place(bin, 0, first_stress + k), time);
    const Vec3 flow = mean_velocity(average, bin);
    sum.mean -= average.ratio(place(bin, 0, SumFlow::mass), time).mean * flow[a] * flow[b];
    // The motion of a few visitors passes for the layer's flow, and cancels in the mean but not in the error.
    if (flow != Vec3{} && average.is_sparse(place(bin, 0, SumFlow::mass))) sum.error.reset();
    return divided(sum, volumes_[bin]);
  }

  void add_stresses(Table& table) const {
    const std::vector<std::string> names = component_names();
    for (int k = 0; k < 6; ++k) {
      const auto [a, b] = tensor_axes[k];
      if (b >= subject_->box.dimensions) continue;
      add_column(table, "pressure_" + names[a] + (cells_.round.exists() ? "_" : "") + names[b], {},
                 [&](const BlockAverage& average, int bin, std::size_t /*label*/) {
                   return stress(average, bin, k);
                 });
    }
  }

  Kind kind_;
  double quantum_;
  Reduction reduce_;
  double last_time_;
  /// Since the last sample, in quanta.
  std::vector<std::int64_t> virial_;
};

}  // namespace

Descriptor describe_velocity_profile(const ProfileOptions& options) {
  return describe_profile<FlowProfile>({.needs = {.velocities = true}, .schedule = spaced(1)},
                                       {options, Binning::velocities}, FlowProfile::Kind::velocity);
}

Descriptor describe_stress_profile(const ProfileOptions& options) {
  return describe_profile<FlowProfile>(
      {.needs = {.events = true, .velocities = true, .heat = true, .stresses = true},
       .check = std::bind_front(refuse_cuts, options),
       .caveat = volume_caveat,
       .schedule = spaced(1)},
      {options, Binning::velocities}, FlowProfile::Kind::stress);
}

}  // namespace carom::measure
