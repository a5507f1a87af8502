#include "measure/motion/lags.hpp"

#include <algorithm>

namespace carom::measure {

Lags::Lags(const Subject& subject, const Schedule& schedule, std::size_t quantities, std::size_t most_levels)
    : subject_(&subject),
      schedule_(schedule),
      block_length_(schedule.every > 0 || schedule.repeat > 0 ? block_length(schedule)
                                                              : std::numeric_limits<std::int64_t>::max()),
      quantities_(quantities),
      most_levels_(most_levels) {}

void Lags::add(double lag, const std::vector<double>& values) {
  auto row = std::partition_point(rows_.begin(), rows_.end(), [&](const Row& one) { return one.lag < lag; });
  if (row == rows_.end() || row->lag != lag) row = rows_.insert(row, {lag, BlockAverage(quantities_)});
  row->average.add(values);
}

void Lags::sample(const Positions& now, const Compare& compare) {
  const std::int64_t within = samples_ % block_length_;
  const std::int64_t blocks = samples_++ / block_length_;
  if (within > 0) return add(schedule_time(schedule_, within), compare(origins_[0].to(now)));
  while (origins_.size() < 2) origins_.emplace_back(*subject_).set(now);
  origins_[0].set(now);
  add(0, compare(origins_[0].to(now)));

  std::int64_t step = 1;
  for (std::size_t level = 1; blocks > 0 && level < origins_.size() && blocks % step == 0;
       ++level, step *= 4) {
    const std::int64_t steps = (blocks / step - 1) % 4 + 1;
    // A level's first step is the last of the level below, which has four times as many of them.
    if (steps > 1 || level == 1)
      add(schedule_time(schedule_, steps * step * block_length_), compare(origins_[level].to(now)));
    if (steps < 4) continue;
    if (level + 1 == origins_.size() && level < most_levels_) {
      origins_.emplace_back(*subject_);
      std::swap(origins_[level], origins_.back());
    }
    origins_[level].set(now);
  }
}

void Lags::transfer(Archive& archive) {
  archive.value(samples_);
  const std::size_t origins = archive.count(origins_.size());
  Archive::require(origins <= most_levels_ + 1 && samples_ >= 0 && (samples_ == 0 || origins >= 2));
  while (origins_.size() < origins) origins_.emplace_back(*subject_);
  for (Origin& origin : origins_) origin.transfer(archive);
  rows_.resize(archive.count(rows_.size()), {0, BlockAverage(quantities_)});
  for (Row& row : rows_) {
    archive.value(row.lag);
    row.average.transfer(archive);
  }
}

}  // namespace carom::measure
