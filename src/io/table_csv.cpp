#include "io/table_csv.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/interruption.hpp"
#include "formats/text.hpp"
#include "measure/distinct_names.hpp"

namespace carom {
namespace {

std::vector<std::string> header_of(const Table& table) {
  // Each column's first series is Carom's own, and keeps its name whatever the species are called.
  std::vector<std::string> ranked;
  for (const Column& column : table.columns)
    ranked.push_back(column.series.empty() ? column.name : column.name + "_" + column.series.front());
  for (const Column& column : table.columns) {
    for (std::size_t k = 1; k < column.width(); ++k) ranked.push_back(column.name + "_" + column.series[k]);
  }
  ranked = distinct_names(std::move(ranked));

  std::vector<std::string> header;
  std::size_t later = table.columns.size();
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    header.push_back(ranked[index]);
    for (std::size_t k = 1; k < table.columns[index].width(); ++k) header.push_back(ranked[later++]);
  }
  return header;
}

}  // namespace

void write_csv(std::ostream& out, const Table& table) {
  const char* separator = "";
  for (const std::string& name : header_of(table)) out << std::exchange(separator, ",") << csv_cell(name);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    separator = "\n";
    for (const Column& column : table.columns) {
      for (std::size_t k = 0; k < column.width(); ++k) {
        const double value = column.values[row * column.width() + k];
        out << std::exchange(separator, ",") << (std::isnan(value) ? "" : fmt::to_string(value));
      }
    }
  }
  out << '\n';
}

void write_events_csv(std::ostream& out, const ResultReader& result, const std::string& stage) {
  constexpr std::size_t batch = 1 << 16;
  constexpr std::array passages{"collision", "rebound", "inwards", "outwards", "bridging"};
  const bool has_passages = result.has_passages(stage);
  out << "time,first,second,first_vx,first_vy,first_vz,second_vx,second_vy,second_vz"
      << (has_passages ? ",passage\n" : "\n");
  const std::size_t count = result.event_count(stage).value_or(0);
  for (std::size_t done = 0; done < count && out; done += batch) {
    allow_interruption();
    for (const EventRecord& event : result.events(stage, done, std::min(batch, count - done))) {
      const Vec3 a = event.first_velocity;
      const Vec3 b = event.second_velocity;
      out << fmt::format("{},{},{},{},{},{},", event.time, event.first, event.second, a.x, a.y, a.z)
          << (event.second < 0 ? ",," : fmt::format("{},{},{}", b.x, b.y, b.z));
      if (has_passages) out << ',' << (event.second < 0 ? "" : passages[static_cast<int>(event.passage)]);
      out << '\n';
    }
  }
}

}  // namespace carom
