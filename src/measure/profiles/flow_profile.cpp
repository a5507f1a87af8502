#include <utility>

#include "measure/block_average.hpp"
#include "measure/launch.hpp"
#include "measure/profiles/profile_bins.hpp"
#include "measure/work/slabs.hpp"

namespace carom::measure {
namespace {

constexpr int flux_trace = SumFlow::slots;
constexpr int first_stress = flux_trace + 1;
constexpr int flow_slots = first_stress + 6;

/// The profiles of velocity and of stress.
class FlowProfile final : public Observable {
 public:
  enum class Kind : std::uint8_t { velocity, stress };

  FlowProfile(const Subject& subject, const Bins& bins, Kind kind)
      : Observable(subject),
        kind_(kind),
        bins_(bins),
        volumes_(bin_volumes(bins, subject)),
        quantum_(0x1p-26 * subject.total_mass / static_cast<double>(subject.size) * subject.diameter *
                 subject.diameter / subject.unit),
        labels_(subject.species_labels()),
        reduce_(*subject.device, SumFlow::slots * subject.counts.size() * bins.count),
        average_(place(bins.count, 0, 0) + 1, subject.kind.shaker_period > 0),
        last_time_(subject.start_time),
        virial_(kind == Kind::stress ? 6 * static_cast<std::size_t>(bins.count) : 0) {}

  /// A stress profile takes its collisions from the engine.
  void prepare(EngineOptions& options) const override {
    if (kind_ != Kind::stress) return;
    options.virial_bins = bins_;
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
    // In these units no sum is above 2^60.
    const double mass = 0x1p-60 * subject_->total_mass;
    const double speed = moment.totals.kinetic_energy > 0
                             ? std::sqrt(2 * moment.totals.kinetic_energy / subject_->total_mass)
                             : 1;
    const auto sums =
        reduce_(now.size, SumFlow{now.box, bins_, subject_->species_count(), 1 / mass, 1 / speed,
                                  subject_->species.data(), now.position,
                                  kind_ == Kind::stress ? moment.heat.velocity : now.velocity, now.bodies});

    const double weight = kind_ == Kind::stress ? (moment.time - last_time_) : 1;
    const double squeeze = subject_->box.volume() / now.box.volume();
    std::vector<double> values(place(bins_.count, 0, 0) + 1);
    values.back() = weight;
    auto sum = sums.begin();
    for (int bin = 0; bin < bins_.count; ++bin) {
      for (int kind = 0; kind < subject_->species_count(); ++kind) {
        for (int slot = 0; slot < SumFlow::slots; ++slot) {
          const double unit = slot >= SumFlow::flux       ? mass * speed * speed
                              : slot >= SumFlow::momentum ? mass * speed
                              : slot == SumFlow::mass     ? mass
                                                          : 1;
          const double value = weight * squeeze * unit * static_cast<double>(*sum++);
          values[place(bin, 0, slot)] += value;
          if (labels_.size() > 1) values[place(bin, kind + 1, slot)] = value;
        }
      }
      for (std::size_t label = 0; label < labels_.size(); ++label) {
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
    if (weight > 0) average_.add(values);
  }

  [[nodiscard]] Table table() const override {
    Table result = kind_ == Kind::velocity
                       ? empty_table("velocity_profile", "Velocity profile", average_.samples())
                       : empty_table("stress_profile", "Profile of the pressure tensor", average_.samples());
    if (average_.samples() == 0) return result;
    result.columns.push_back(bin_column(bins_));
    if (kind_ == Kind::velocity) add_velocities(result);
    if (kind_ == Kind::stress) add_stresses(result);
    return result;
  }

  void transfer(Archive& archive) override {
    average_.transfer(archive);
    archive.value(last_time_);
    archive.value(quantum_);
    archive.values(std::span(virial_));
  }

 private:
  /// Where a slot of `SumFlow` is in the average.
  [[nodiscard]] std::size_t place(int bin, std::size_t label, int slot) const {
    return (bin * labels_.size() + label) * flow_slots + slot;
  }

  [[nodiscard]] Vec3 mean_velocity(int bin) const {
    Vec3 velocity;
    if (average_.mean(place(bin, 0, SumFlow::mass)).mean == 0) return velocity;
    for (int axis = 0; axis < 3; ++axis)
      velocity[axis] =
          average_.ratio(place(bin, 0, SumFlow::momentum + axis), place(bin, 0, SumFlow::mass)).mean;
    return velocity;
  }

  [[nodiscard]] std::vector<std::string> component_names() const {
    if (bins_.axis != Bins::radial) return {"x", "y", "z"};
    return {"r", "phi", subject_->box.container.shape == Shape::cylinder ? "a" : "theta"};
  }

  void add_velocities(Table& table) const {
    for (int axis = 0; axis < subject_->box.dimensions; ++axis) {
      std::vector<Estimate> estimates;
      for (int bin = 0; bin < bins_.count; ++bin) {
        for (std::size_t label = 0; label < labels_.size(); ++label) {
          estimates.push_back(
              average_.ratio(place(bin, label, SumFlow::momentum + axis), place(bin, label, SumFlow::mass)));
          if (axis == 0 && bins_.axis == 1)
            estimates.back().mean +=
                subject_->stage.shear_rate * (table.columns[0].values[bin] - bins_.length / 2);
        }
      }
      add_estimates(table, "velocity_" + component_names()[axis], labels_, estimates);
    }
  }

  void add_stresses(Table& table) const {
    const std::size_t time = place(bins_.count, 0, 0);
    const std::vector<std::string> names = component_names();
    for (int k = 0; k < 6; ++k) {
      const auto [a, b] = tensor_axes[k];
      if (b >= subject_->box.dimensions) continue;
      std::vector<Estimate> estimates;
      for (int bin = 0; bin < bins_.count; ++bin) {
        Estimate stress = average_.ratio(place(bin, 0, first_stress + k), time);
        const Vec3 flow = mean_velocity(bin);
        stress.mean -= average_.ratio(place(bin, 0, SumFlow::mass), time).mean * flow[a] * flow[b];
        // The motion of a few visitors passes for the layer's flow, and cancels in the mean but not in the
        // error.
        if (flow != Vec3{} && average_.is_sparse(place(bin, 0, SumFlow::mass))) stress.error.reset();
        // The kinetic part would count a flow that varies within the layer.
        if (subject_->kind.flow == Flow::general) stress = {std::nan(""), {}};
        estimates.push_back(divided(stress, volumes_[bin]));
      }
      add_estimates(table, "pressure_" + names[a] + (bins_.axis == Bins::radial ? "_" : "") + names[b], {},
                    estimates);
    }
  }

  Kind kind_;
  Bins bins_;
  std::vector<double> volumes_;
  double quantum_;
  std::vector<std::string> labels_;
  Reduction reduce_;
  /// The slots of `SumFlow`, the trace of the flux, and the stress, as [bin, label, slot]. For a stress,
  /// samples are weighted by the time since the last, and that time comes last.
  BlockAverage average_;
  double last_time_;
  /// Since then, in quanta.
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
       .caveat = volume_caveat,
       .schedule = spaced(1)},
      {options, Binning::velocities}, FlowProfile::Kind::stress);
}

}  // namespace carom::measure
