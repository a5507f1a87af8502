#include <fmt/format.h>

#include "measure/launch.hpp"
#include "measure/profiles/cell_volumes.hpp"
#include "measure/time_series.hpp"
#include "measure/work/crossings.hpp"

namespace carom::measure {
namespace {

/// The area of a plane across an axis that is inside the container, and that obstacles leave open.
double open_area(const Subject& subject, int axis, double at) {
  const Box& box = subject.box;
  const double film = 1e-6 * box.length[axis];
  ProfileOptions slice{{}, axis, box.length[axis]};
  slice.region[axis] = {at - film, at + film};
  const Layout layout = Binning{slice, Binning::densities}.layout(box, subject.stage, subject.diameter);
  // In a box that leans, the film is thinner than it is long.
  const Edges edges = box.edges();
  const Vec3 gradient{edges.fractions({1, 0, 0})[axis], edges.fractions({0, 1, 0})[axis],
                      edges.fractions({0, 0, 1})[axis]};
  const double volume = cell_volumes(layout, subject).front();
  return volume > 0 ? volume * norm(gradient) * box.length[axis] / layout.cells.first.length : 0;
}

/// The net crossings of a plane, counted exactly from where the particles are at each sample.
class Flux final : public Observable {
 public:
  Flux(const Subject& subject, const FluxOptions& options)
      : Observable(subject),
        axis_(options.axis.value()),
        at_(options.at.value_or(subject.box.length[axis_] / 2)),
        area_(open_area(subject, axis_, at_)),
        labels_(subject.species_labels()),
        masses_(*subject.device, subject.system.mass),
        reduce_(*subject.device, 2 * subject.counts.size() * exact_slots),
        at_start_(2 * subject.counts.size() * exact_slots),
        crossings_({"particles", "mass"}, labels_) {}

  void sample(const Moment& moment) override {
    const Snapshot& now = moment.snapshot;
    auto slots = reduce_(now.size, SumPlanesPassed{now.box, axis_, at_ / now.box.length[axis_],
                                                   subject_->species.data(), now.position, masses_.data()});
    if (crossings_.rows() == 0) at_start_ = slots;
    std::ranges::transform(slots, at_start_, slots.begin(), std::minus{});
    std::vector<double> particles;
    std::vector<double> mass;
    for (int own = 0; own < subject_->species_count(); ++own) {
      particles.push_back(exact_sum(slots, 2 * own));
      mass.push_back(exact_sum(slots, 2 * own + 1));
    }
    crossings_.add(moment.time, {with_total(particles), with_total(mass)});
  }

  [[nodiscard]] Table table() const override {
    const Table so_far = crossings();
    Table result = empty_table("flux", "Flux through the plane", so_far.samples);
    if (so_far.rows() < 2) return result;
    result.columns.push_back({{"xyz"[axis_]}, {}, {at_}});
    for (const auto& [name, column] : {std::pair{"particle_flux", 1}, {"mass_flux", 2}}) {
      std::vector<Estimate> fluxes;
      while (fluxes.size() < labels_.size())
        fluxes.push_back(divided(rate(so_far, column, fluxes.size()), area_));
      add_estimates(result, name, labels_, fluxes);
    }
    result.columns.push_back({"area", {}, {area_}});
    return result;
  }

  [[nodiscard]] std::vector<Table> tables() const override { return {table(), crossings()}; }

  [[nodiscard]] std::vector<Scalar> scalars() const override {
    if (crossings_.rows() < 2 || area_ == 0) return {};
    const Estimate particles = rate(crossings(), 1, 0);
    const Estimate mass = rate(crossings(), 2, 0);
    return {{"particle_flux", divided(particles, area_)},
            {"mass_flux", divided(mass, area_)},
            {"particle_flow_rate", particles},
            {"mass_flow_rate", mass}};
  }

  [[nodiscard]] std::optional<std::string> warning() const override {
    if (area_ > 0) return std::nullopt;
    return "flux: the plane has no open area in this stage's box; move it with `at`";
  }

  void transfer(Archive& archive) override {
    archive.values(std::span(at_start_));
    crossings_.transfer(archive);
  }

 private:
  [[nodiscard]] Table crossings() const {
    return crossings_.table("crossings", "Net crossings of the plane");
  }

  /// The mean slope of a column of the crossings.
  static Estimate rate(const Table& so_far, int column, std::size_t label) {
    const std::vector<double>& times = so_far.columns[0].values;
    const Column& sums = so_far.columns[column];
    const auto sum_at = [&](std::size_t row) { return sums.values[row * sums.width() + label]; };
    const double duration = times.back() - times.front();
    const double mean = sum_at(times.size() - 1) / duration;
    // The excess of each stretch over the mean, weighted as it is in the mean. More would tell no more.
    const std::size_t intervals = times.size() - 1;
    const std::size_t stretches = std::min<std::size_t>(intervals, 4096);
    std::vector<double> excess;
    for (std::size_t k = 0; k < stretches; ++k) {
      const std::size_t from = k * intervals / stretches;
      const std::size_t to = (k + 1) * intervals / stretches;
      excess.push_back((sum_at(to) - sum_at(from) - mean * (times[to] - times[from])) *
                       static_cast<double>(stretches) / duration);
    }
    return {mean, current_error(excess)};
  }

  int axis_;
  double at_;
  double area_;
  std::vector<std::string> labels_;
  /// Those of a snapshot are not the user's, if the particles are Brownian.
  Buffer<double> masses_;
  Reduction reduce_;
  std::vector<std::int64_t> at_start_;
  TimeSeries crossings_;
};

void check_plane(const FluxOptions& options, const Checker& checker) {
  const Box& box = checker.system.box;
  checker.fixed_volume();
  if (checker.stage.swap) checker.refuse("cannot follow particles that swaps exchange");
  if (!options.axis || *options.axis >= box.dimensions)
    checker.refuse(fmt::format("needs the axis that its plane lies across: {}",
                               box.dimensions == 2 ? R"("x" or "y")" : R"("x", "y" or "z")"));
  if (*options.axis == 0 && checker.stage.shear_rate != 0)
    checker.refuse("cannot be taken across x under shear; velocity_profile has that flow");
  if (options.at) checker.within_box("plane", *options.axis, *options.at);
}

}  // namespace

Descriptor describe_flux(const FluxOptions& options) {
  return {.scalars = {"particle_flux", "mass_flux", "particle_flow_rate", "mass_flow_rate"},
          .needs = {.paths = true, .no_swaps = true, .system = true},
          .check = std::bind_front(check_plane, options),
          .schedule = spaced(1),
          .make = maker<Flux>(options),
          .bytes_per_particle = sizeof(double)};
}

}  // namespace carom::measure
