#include <gmock/gmock.h>

#include "carom/config.hpp"
#include "formats/refusal.hpp"

namespace carom {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

/// The text begins on line 2.
Config parse_stages(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return parse_config({"system = { particles = 100, packing_fraction = 0.2 }\n" + text, "c.toml", overrides});
}

const std::string three_stages = R"([every_stage]
time = 2
gravity = [0, 0, -1]
thermostat = { temperature = 2, kick_rate = 1 }
measure.rdf = { every = 1, range = 3 }
measure.structure_factor = { grid = true }
[[stage]]
[[stage]]
name = "b"
time = 3
thermostat.kick_rate = 0.5
measure = { rdf = { first = 0.5 }, structure_factor = { grid = false }, msd = {} }
[[stage]]
gravity = false
thermostat = false
barostat = false
measure = { rdf.range = false, structure_factor = false }
)";

TEST(EveryStage, GivesTheConfigThatSpellsItsStagesOut) {
  const Config spelled_out = parse_stages(R"([[stage]]
    time = 2
    gravity = [0, 0, -1]
    thermostat = { temperature = 2, kick_rate = 1 }
    measure = { rdf = { every = 1, range = 3 }, structure_factor = { grid = true } }
    [[stage]]
    name = "b"
    time = 3
    gravity = [0, 0, -1]
    thermostat = { temperature = 2, kick_rate = 0.5 }
    measure = { rdf = { first = 0.5, range = 3 }, structure_factor = { grid = false }, msd = {} }
    [[stage]]
    time = 2
    measure.rdf = { every = 1 })");
  EXPECT_EQ(resolved_text(parse_stages(three_stages)), resolved_text(spelled_out));
  EXPECT_THAT(parse_stages(three_stages).warnings, ElementsAre());
}

TEST(EveryStage, CanBeSetAndReachesAddedStages) {
  const Config config =
      parse_stages(three_stages, {"every_stage.thermostat.temperature=5", "stage.b.gravity=false"});
  EXPECT_EQ(config.stages[1].thermostat.value().temperature, 5);
  EXPECT_EQ(config.stages[1].gravity, Vec3{});
  EXPECT_FALSE(config.stages[2].thermostat);
  EXPECT_EQ(parse_stage(config, "time = 9").thermostat, config.stages[0].thermostat);
  EXPECT_FALSE(parse_stage(config, "thermostat = false").thermostat);
  EXPECT_EQ(parse_stages("[[stage]]\ntime = 1", {"every_stage.restitution=0.5"}).stages[0].restitution, 0.5);
}

TEST(EveryStage, ErrorsPointAtTheLineWhereTheKeyWasTyped) {
  const std::string stage = "\n[[stage]]\ntime = 1\n";
  for (const auto& one : std::vector<std::pair<std::string, std::string>>{
           {"[every_stage]\nrestitution = 2" + stage, "c.toml:3: stage.0.restitution must be"},
           {"[every_stage]\ngravty = 1" + stage, "c.toml:3: unknown key 'gravty' in every_stage; did you"},
           {"[every_stage]\nname = 'a'" + stage, "c.toml:3: every_stage.name cannot be shared"},
           {"[[every_stage]]\ntime = 1" + stage, "c.toml:2: every_stage must be a table"},
           {"[every_stage]\ngravity = [0, 0, 1]" + stage + "gravty = false",
            "c.toml:6: unknown key 'gravty'"},
           {"[every_stage]\nthermostat.kick_rate = 1" + stage + "thermostat.temperature = -1", "c.toml:6: "},
           {"[every_stage]\nbarostat.pressure = 1" + stage + "compress.until_Z = 9",
            "c.toml:6: stage.0.compress contradicts barostat (c.toml:3)"}})
    EXPECT_THAT(refusal([&] { parse_stages(one.first); }), HasSubstr(one.second));
  EXPECT_EQ(parse_stages(three_stages).where("stage.1.thermostat.temperature"), "c.toml:5");
  EXPECT_EQ(parse_stages(three_stages).where("stage.1.thermostat.kick_rate"), "c.toml:12");
}

TEST(EveryStage, WarnsOfAValueThatNoStageTakes) {
  EXPECT_THAT(parse_stages(three_stages, {"stage.0.thermostat.kick_rate=3"}).warnings,
              ElementsAre(HasSubstr("c.toml:5: every_stage.thermostat.kick_rate has no effect")));
}

TEST(EveryStage, TheResolvedTextOfASweepGivesTheSameMembers) {
  const Config config = parse_stages(three_stages + R"([sweep]
    "every_stage.thermostat.kick_rate" = [3, 4]
    "every_stage.time" = [5, 6]
    together = [["every_stage.thermostat.kick_rate", "every_stage.time"]])");
  const Config again = parse_config({resolved_text(config), "c.toml", {}});
  EXPECT_EQ(resolved_text(again), resolved_text(config));
  EXPECT_TRUE(again.sweep == config.sweep);
  const Config member = with_overrides(again, {"every_stage.thermostat.kick_rate=4"});
  EXPECT_TRUE(member.stages == with_overrides(config, {"every_stage.thermostat.kick_rate=4"}).stages);
  EXPECT_EQ(member.stages[0].thermostat.value().kick_rate, 4);
  EXPECT_EQ(member.stages[1].thermostat.value().kick_rate, 0.5);
}

}  // namespace
}  // namespace carom
