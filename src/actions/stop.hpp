#pragma once

// A stage's `stop` changes no trajectory, so the stage runs it between the engine's strides, and it is not in
// the list of actions.

#include <memory>
#include <string>

#include "actions/rest.hpp"
#include "carom/config.hpp"

namespace carom {

class Device;
class Engine;
struct SetupHooks;
struct StageKind;
struct System;
struct SystemOutline;

struct StopLedger {
  std::int64_t tests = 0;
  /// Nonzero once a test has succeeded.
  std::int64_t is_met = 0;
  RestLedger rest{};
};

constexpr auto sections_of(const StopLedger*) {
  return std::tuple{Section("stop_tests", &StopLedger::tests), Section("has_met_stop", &StopLedger::is_met),
                    Section("rest", &StopLedger::rest)};
}

/// The most solid particles that a test has found, and the number of tests up to then.
struct SolidRecord {
  std::int64_t most = 0;
  std::int64_t tests = 0;
};

constexpr auto sections_of(const SolidRecord*) {
  return std::tuple{Section("most_solid", &SolidRecord::most),
                    Section("tests_at_record", &SolidRecord::tests)};
}

StopConfig read_stop(const Value& table);
std::string stop_text(const StopConfig& stop);

/// Refuses a `stop` that would leave its stage without an end. `key` is the stage's.
void check_stop_keys(const Config& config, const std::string& key, const StageConfig& stage,
                     const SystemOutline& outline, const SetupHooks& hooks);

/// Tests a stage's `stop`, if it has one.
class StopTest {
 public:
  /// All of these must outlive it.
  StopTest(const StageConfig& stage, const StageKind& kind, const System& start, double contact_time,
           Device& device, StopLedger& ledger, SolidRecord& record);
  ~StopTest();

  [[nodiscard]] double next_time() const;
  /// Returns the cause if the stop is out of reach and nothing else will end the stage.
  std::string test(Engine& engine);
  /// For the summary of a stage that has ended.
  [[nodiscard]] std::optional<std::string> last_warning() const;
  /// Why the stage will be needlessly slow, if it will.
  [[nodiscard]] std::optional<std::string> first_warning() const;

 private:
  struct Search;

  std::string test_rest(Engine& engine);
  std::string test_crystal(Engine& engine);
  [[nodiscard]] std::string why_out_of_reach(double collisions_each) const;

  const StageConfig& stage_;
  const StageKind& kind_;
  const System& start_;
  StopLedger& ledger_;
  SolidRecord& record_;
  /// The stop has one of these two.
  std::unique_ptr<Search> search_;
  std::optional<RestTest> rest_;
};

}  // namespace carom
