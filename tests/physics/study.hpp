#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numbers>

#include "carom/simulation.hpp"
#include "io/result_reader.hpp"
#include "measure/table_lookup.hpp"
#include "support/folder.hpp"

namespace carom::testing {

using std::numbers::pi;

/// How many standard errors a result may be off. Chance alone exceeds it once in thousands of times.
inline constexpr double sigmas = 4;

/// A finished run of a config on one CPU thread, and what its last stage stored.
class Study {
 public:
  explicit Study(const Config& config, EngineKind engine = EngineKind::rounds) {
    RunOptions options;
    options.output = folder_ / "study.h5md";
    options.engine.kind = engine;
    options.device = {.name = "cpu", .threads = 1};
    summary_ = simulate(config, options);
    reader_ = std::make_unique<ResultReader>(options.output);
  }
  explicit Study(const std::string& text, EngineKind engine = EngineKind::rounds)
      : Study(parse_config({text, "study.toml", {}}), engine) {}

  [[nodiscard]] const Summary& summary() const { return summary_; }
  [[nodiscard]] const StageSummary& stage() const { return summary_.stages.back(); }
  [[nodiscard]] const ResultReader& result() const { return *reader_; }
  [[nodiscard]] Table table(const std::string& name) const {
    return reader_->measurement(stage().name, name);
  }
  [[nodiscard]] System last_frame() const { return reader_->frame(reader_->frame_count() - 1).system; }

 private:
  TemporaryFolder folder_;
  Summary summary_;
  std::unique_ptr<ResultReader> reader_;
};

/// A stage to settle in, and then one of so many collisions, which the text that follows may add to.
inline std::string settle_then(int collisions) {
  return fmt::format("\n[[stage]]\ncollisions_per_particle = 150\n[[stage]]\ncollisions = {}\n", collisions);
}

inline Estimate estimate_in(const Table& table, const std::string& name, std::size_t row,
                            const std::string& label = "all") {
  return {entry(table, name, row, label), entry(table, name + "_error", row, label)};
}

/// Whether a result is within its error, and `slack` more, of the truth. It must also be precise to the given
/// share, so that a wide error bar cannot pass.
inline ::testing::AssertionResult agrees(const std::optional<Estimate>& result, double truth,
                                         double precision, double slack = 0) {
  if (!result || !result->error) return ::testing::AssertionFailure() << "no error bar";
  const bool passes = std::abs(result->mean - truth) <= sigmas * *result->error + slack &&
                      *result->error <= precision * std::abs(truth);
  return ::testing::AssertionResult(passes)
         << result->mean << " +- " << *result->error << " against " << truth;
}

}  // namespace carom::testing
