#include <algorithm>

#include "measure/descriptor.hpp"
#include "measure/motion/origin.hpp"
#include "measure/motion/windows.hpp"

namespace carom::measure {
namespace {

class SelfDiffusion final : public Observable {
 public:
  // Each level holds a copy of the positions, so they are a factor of 4 apart.
  SelfDiffusion(const Subject& subject, double interval)
      : Observable(subject), tracker_(subject), windows_(interval, 4, subject.species_labels().size()) {}

  void sample(const Moment& moment) override {
    const Positions now = tracker_.locate(moment);
    if (origins_.empty()) origins_.emplace_back(*subject_).set(now);
    windows_.advance([&](std::size_t level) { return free_mean_squares(origins_[level].to(now)); },
                     [&](std::size_t level) {
                       // The last origin is always the stage's start, and passes to the level above.
                       if (level + 1 == origins_.size()) {
                         origins_.emplace_back(*subject_);
                         std::swap(origins_[level], origins_.back());
                       }
                       origins_[level].set(now);
                     });
  }

  [[nodiscard]] Table table() const override {
    const std::vector<std::string> labels = subject_->species_labels();
    std::vector<std::vector<Windows::Slope>> by_label(labels.size());
    for (std::size_t k = 0; k < labels.size(); ++k) by_label[k] = windows_.slopes(k);
    Column lag{"lag", {}, {}};
    std::vector<Estimate> coefficient;
    std::vector<Estimate> squared;
    for (std::size_t level = 0; level < by_label[0].size(); ++level) {
      lag.values.push_back(by_label[0][level].lag);
      for (const auto& slopes : by_label) {
        coefficient.push_back(divided(slopes[level].slope, twice_dimensions()));
        squared.push_back(slopes[level].squared);
      }
    }
    Table result =
        empty_table("self_diffusion", "Self-diffusion coefficient against lag", windows_.samples());
    result.log_x = true;
    result.columns.push_back(std::move(lag));
    add_estimates(result, "D", labels, coefficient);
    add_estimates(result, "msd", labels, squared);
    return result;
  }

  [[nodiscard]] std::optional<Estimate> scalar() const override {
    const std::optional<Estimate> slope = plateau(windows_.slopes(0), 0);
    if (!slope) return std::nullopt;
    return divided(*slope, twice_dimensions() * subject_->kept_diffusion);
  }

  void transfer(Archive& archive) override {
    windows_.transfer(archive);
    const std::size_t count = archive.count(origins_.size());
    Archive::require(count == (windows_.samples() == 0 ? 0 : windows_.slopes(0).size() + 1));
    while (origins_.size() < count) origins_.emplace_back(*subject_);
    for (Origin& origin : origins_) origin.transfer(archive);
  }

 private:
  [[nodiscard]] double twice_dimensions() const {
    return 2 * static_cast<double>(std::ranges::count(subject_->diffusive_axes(), true));
  }

  std::vector<double> free_mean_squares(const Displacements& moved) {
    const auto along = tracker_.mean_squares(moved);
    std::vector<double> total(along[0].size());
    for (int axis = 0; axis < 3; ++axis)
      if (subject_->diffusive_axes()[axis])
        for (std::size_t k = 0; k < total.size(); ++k) total[k] += along[axis][k];
    return total;
  }

  Tracker tracker_;
  Windows windows_;
  std::vector<Origin> origins_;
};

}  // namespace

Descriptor describe_self_diffusion() {
  const auto make = [](const Subject& subject, const Schedule& schedule) {
    const auto& tether = subject.stage.tether;
    const bool ties_all = tether && tether->species.empty() && tether->particles.empty();
    const bool diffuses = !ties_all && subject.diffusive_axes() != Axes{} && !subject.kind.cools_freely();
    return diffuses ? std::make_unique<SelfDiffusion>(subject, schedule.every) : nullptr;
  };
  return {.name = "self_diffusion",
          .scalars = {"self_diffusion"},
          .is_transport = true,
          .schedule = each_unit,
          .make = make,
          .bytes_per_particle = usual_origins * sizeof(Vec3)};
}

}  // namespace carom::measure
