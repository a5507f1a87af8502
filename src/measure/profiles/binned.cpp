#include "measure/profiles/binned.hpp"

#include "measure/work/slabs.hpp"

namespace carom::measure {

Binned::Binned(const Subject& subject, const Layout& layout, std::size_t quantities)
    : Observable(subject),
      cells_(layout.cells),
      volumes_(cell_volumes(layout, subject)),
      labels_(subject.species_labels()),
      is_by_phase_(layout.phases.has_value()),
      averages_(layout.phases.value_or(1),
                BlockAverage(quantities, subject.kind.shaker_period > 0 && layout.phases.value_or(1) == 1)) {}

std::optional<std::string> Binned::warning() const {
  const auto is_unseen = [](const BlockAverage& average) { return average.samples() == 0; };
  if (samples() > 0 && std::ranges::any_of(averages_, is_unseen))
    return table().name +
           ": no sample fell in some of the phases; sample for longer, and out of step with the shaker";
  if (volume_caveat(*subject_, {}) == nullptr && std::ranges::max(volumes_) == 0)
    return table().name + ": its region has no open volume in this stage's box; move the region";
  return std::nullopt;
}

void Binned::transfer(Archive& archive) {
  for (BlockAverage& average : averages_) average.transfer(archive);
  if (subject_->kind.holds_pressure) archive.value(sides_);
}

void Binned::add(const Moment& moment, std::span<const double> sample) {
  // Each part of the cycle lies evenly about its phase, so that samples at those very phases are on no edge.
  const auto nearest =
      static_cast<std::size_t>(std::rint(moment.phase * static_cast<double>(averages_.size())));
  averages_[nearest % averages_.size()].add(sample);
  sides_ = sides_ + moment.snapshot.box.length;
}

double Binned::stretch(int coordinate) const {
  if (!subject_->kind.holds_pressure || samples() == 0) return 1;
  const int axis =
      coordinate == Bins::radial ? (cells_.round.axis + 1) % subject_->box.dimensions : coordinate;
  return sides_[axis] / static_cast<double>(samples()) / subject_->box.length[axis];
}

std::int64_t Binned::samples() const {
  std::int64_t all = 0;
  for (const BlockAverage& average : averages_) all += average.samples();
  return all;
}

std::vector<double> Binned::flow_sums(Reduction& reduce, const Snapshot& now, const Vec3* velocity,
                                      double twice_energy) const {
  // In these units no sum is above 2^60.
  const double mass = 0x1p-60 * subject_->total_mass;
  const double speed = twice_energy > 0 ? std::sqrt(twice_energy / subject_->total_mass) : 1;
  const auto sums = reduce(now.size, SumFlow{now.box, cells_, subject_->species_count(), 1 / mass, 1 / speed,
                                             subject_->species.data(), now.position, velocity, now.bodies});
  std::vector<double> values(labels_.size() * SumFlow::slots * cells_.count());
  auto sum = sums.begin();
  for (std::size_t all = 0; all < values.size(); all += labels_.size() * SumFlow::slots) {
    for (std::size_t kind = 1; kind <= subject_->counts.size(); ++kind) {
      for (int slot = 0; slot < SumFlow::slots; ++slot) {
        const double unit = slot >= SumFlow::flux       ? mass * speed * speed
                            : slot >= SumFlow::momentum ? mass * speed
                            : slot == SumFlow::mass     ? mass
                                                        : 1;
        const double value = unit * static_cast<double>(*sum++);
        values[all + slot] += value;
        if (labels_.size() > 1) values[all + kind * SumFlow::slots + slot] = value;
      }
    }
  }
  return values;
}

double Binned::middle(const Bins& bins, int cell) const {
  const int bin = bins.axis == cells_.first.axis ? cell % bins.count : cell / cells_.first.count;
  return cells_.low[bins.axis] +
         (bin * bins.width + std::min(bins.width, bins.length - bin * bins.width) / 2);
}

Table Binned::begin_table(std::string name, std::string title) const {
  Table table = empty_table(std::move(name), std::move(title), samples());
  const auto add_coordinate = [&](std::string its_name, const auto& value_at) {
    Column& column = table.columns.emplace_back(Column{std::move(its_name), {}, {}});
    for (std::size_t phase = 0; phase < averages_.size(); ++phase) {
      for (int cell = 0; cell < cells_.count(); ++cell) column.values.push_back(value_at(phase, cell));
    }
  };
  for (const Bins& bins : {cells_.first, cells_.second}) {
    if (bins.axis >= 0)
      add_coordinate({"xyzr"[bins.axis]}, [&](std::size_t /*phase*/, int cell) {
        return stretch(bins.axis) * middle(bins, cell);
      });
  }
  if (is_by_phase_)
    add_coordinate("phase", [&](std::size_t phase, int /*cell*/) {
      return static_cast<double>(phase) / static_cast<double>(averages_.size());
    });
  return table;
}

std::vector<std::string> Binned::component_names() const {
  if (!cells_.round.exists()) return {"x", "y", "z"};
  return {"r", "phi", cells_.round.shape == Shape::cylinder ? "a" : "theta"};
}

void Binned::add_velocities(Table& table, const std::function<std::size_t(int, std::size_t)>& mass_at) const {
  const Bins& across = cells_.first.axis == 1 ? cells_.first : cells_.second;
  for (int axis = 0; axis < subject_->box.dimensions; ++axis) {
    add_column(table, "velocity_" + component_names()[axis], labels_,
               [&](const BlockAverage& average, int cell, std::size_t label) {
                 Estimate velocity = average.ratio(mass_at(cell, label) + 1 + axis, mass_at(cell, label));
                 if (axis == 0 && across.axis == 1)
                   velocity.mean += subject_->stage.shear_rate * (middle(across, cell) - cells_.sides.y / 2);
                 return velocity;
               });
  }
}

}  // namespace carom::measure
