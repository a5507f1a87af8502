#pragma once

// A small sweep, run through the program.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "support/program.hpp"

namespace carom::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using ::testing::HasSubstr;

inline constexpr std::string_view study = R"(
[system]
particles = 108
packing_fraction = 0.3

[[stage]]
name = "melt"
time = 1

[[stage]]
name = "measure"
collisions = 6000

[sweep]
replicas = 3
"system.packing_fraction" = [0.1, 0.3]
)";

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Everything about a member or run that must not depend on how it was computed.
inline Json physics_of(const Json& run) {
  Json stages = run.at("stages");
  for (Json& stage : stages) {
    stage.erase("seconds");
    stage.erase("collisions_per_second");
    stage.erase("events_per_second");
  }
  return {run.at("seed"), run.at("digest"), stages};
}

class Sweep : public ::testing::Test {
 protected:
  Sweep() { folder.write("study.toml", study); }

  static Words command(const std::string& output, const Words& more = {}) {
    return Words{program(), "sweep", "study.toml", "--json", "--output", output} + more;
  }

  Finished run(const Words& words, int status = 0) {
    Finished finished = Process(words, folder.path()).wait();
    EXPECT_EQ(finished.status, status) << finished.err;
    return finished;
  }

  Json sweep(const std::string& output, const Words& more = {}) {
    return Json::parse(run(command(output, more + on_cpu)).out);
  }

  Json stored(const std::string& output) { return Json::parse(read_file(folder / output / "sweep.json")); }

  std::vector<Json> members(const std::string& output) {
    const Json whole = stored(output);
    std::vector<Json> all;
    for (const Json& member : whole.at("members")) all.push_back(physics_of(member));
    return all;
  }

  /// Rows by column name, for tables without quotes.
  std::vector<std::map<std::string, std::string>> csv(const std::string& file) {
    std::istringstream lines(read_file(folder / file));
    std::vector<std::map<std::string, std::string>> rows;
    Words header;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line + ",");
      Words cells;
      for (std::string cell; std::getline(fields, cell, ',');) cells.push_back(cell);
      if (header.empty()) {
        header = cells;
        continue;
      }
      EXPECT_EQ(cells.size(), header.size());
      auto& row = rows.emplace_back();
      for (std::size_t k = 0; k < cells.size(); ++k) row[header.at(k)] = cells[k];
    }
    return rows;
  }

  /// Sends the signal once a member has ended, then continues.
  void interrupt_and_continue(int signal, int status) {
    const Words longer{"--set", "stage.measure.collisions=40000", "--threads", "1"};
    const Json unbroken = sweep("unbroken", longer);
    Process process(command("broken", longer + on_cpu), folder.path());
    const auto journal = folder / "broken/sweep.journal";
    while (process.running() && (!exists(journal) || is_empty(journal))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    process.signal(signal);
    ASSERT_EQ(process.wait().status, status);

    const Json rest = sweep("broken", longer + Words{"--continue"});
    EXPECT_EQ(members("broken"), members("unbroken"));
    EXPECT_GT(rest.at("collisions"), 0);
    EXPECT_LE(rest.at("collisions"), unbroken.at("collisions").get<int>() - 40000);
    EXPECT_EQ(sweep("broken", longer + Words{"--continue"}).at("collisions"), 0);
  }

  const Words on_cpu{"--device", "cpu"};
  TemporaryFolder folder;
};

}  // namespace carom::testing
