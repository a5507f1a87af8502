#include "report/plot.hpp"
#include "report/stage_lead.hpp"

#include <cmath>
#include <numeric>

#include "carom/config.hpp"
#include "setup/geometry.hpp"
#include "setup/stage_physics.hpp"

namespace carom::report {
namespace {

/// The packing fraction from which a first stage compressed. A result stores it only if there is a frame at
/// time 0, so it is worked back from the first frame, which is of that stage, by the rate of growth.
std::optional<double> first_packing_fraction(const ResultReader& reader) {
  const Config config = config_of(reader);
  if (config.system.packing_fraction) return config.system.packing_fraction;
  const StageConfig& stage = config.stages.front();
  if (reader.frame_count() == 0 || !stage.compress) return std::nullopt;

  const StoredFrame frame = reader.frame(0);
  const System& system = frame.system;
  const auto count = static_cast<double>(system.size());
  const double temperature = 2 * kinetic_energy(system) / kind_of(system, stage_physics(stage)).freedom;
  const double mass = std::accumulate(system.mass.begin(), system.mass.end(), 0.0) / count;
  const double diameter = 2 * std::accumulate(system.radius.begin(), system.radius.end(), 0.0) / count;
  const double growth = stage.compress->rate * std::sqrt(temperature / mass) * frame.time / diameter;
  // Where the diameters grow, the frame has the grown ones.
  const double shrinkage = stage.compress->by == Compression::By::box ? 1 / (1 + growth) : 1 - growth;
  return packing_fraction(system) * std::pow(shrinkage, system.box.dimensions);
}

}  // namespace

Plot compression_plot(const ResultReader& reader, const Summary& summary) {
  Plot plot{"Z against packing fraction", "packing fraction", {}, false, true};
  const double dimensions = summary.dimensions;
  for (std::size_t index = 0; index < summary.stages.size(); ++index) {
    const StageSummary& stage = summary.stages[index];
    // Every stage has a series, so that it has the colour that it has over time.
    Series& series = plot.series.emplace_back(Series{stage.name, Series::Style::curve, {}});
    if (!stage.final_compressibility) continue;
    const std::optional<double> start =
        index > 0 ? summary.stages[index - 1].packing_fraction : first_packing_fraction(reader);
    const Table blocks = reader.measurement(stage.name, "thermodynamics");
    const Column* times = find_column(blocks, "time");
    const Column* values = find_column(blocks, "Z");
    // The last block's mean may span many decades, so the final Z takes its place.
    for (std::size_t row = 0; start && times != nullptr && values != nullptr && row + 1 < blocks.rows();
         ++row) {
      // Diameters grow evenly in time.
      const double diameter =
          std::lerp(std::pow(*start, 1 / dimensions), std::pow(stage.packing_fraction, 1 / dimensions),
                    times->values[row] / stage.time);
      series.samples.push_back({std::pow(diameter, dimensions), values->values[row]});
    }
    series.samples.push_back({stage.packing_fraction, *stage.final_compressibility});
  }
  return plot;
}

}  // namespace carom::report
