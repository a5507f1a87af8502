#include "carom/config.hpp"

#include <gmock/gmock.h>

#include "formats/refusal.hpp"
#include "setup/config/sections.hpp"
#include "support/folder.hpp"

namespace carom {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

const std::string least = "[system]\nparticles = 4000\npacking_fraction = 0.45\n[[stage]]\ntime = 100\n";

Config parse(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return parse_config({text, "c.toml", overrides});
}

Config every_key() { return load_config(testing::source_folder() / "tests/fuzz/seeds/every_key.toml"); }

TEST(Config, AStageCanBeParsedOnItsOwn) {
  Config config = parse_config({"[system]\nparticles = 4\nbox = [9, 9]\n", "c.toml", {}, false});
  EXPECT_TRUE(config.stages.empty());
  config.stages.push_back(parse_stage(config, "time = 100"));
  EXPECT_TRUE(config.stages == parse(least).stages);
  const StageConfig full = every_key().stages[1];
  EXPECT_TRUE(parse_stage(config, stage_keys(full)) == full);
  config.stages[0].restitution = 0.5;
  std::vector<std::string> warnings;
  EXPECT_EQ(parse_stage(config, "time = 1", &warnings).name, "stage1");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("restitution lapses")));
  EXPECT_THAT(refusal([&] { parse_stage(config, "time = -1"); }), HasSubstr("run: stage.1.time"));
}

TEST(Config, ReadsEveryKindOfKey) {
  const Config config = every_key();
  EXPECT_EQ(config.seed, 7U);
  EXPECT_EQ(config.system.start, Start::fcc);
  EXPECT_THAT(config.system.cells, ElementsAre(2, 2, 4));
  EXPECT_THAT(config.system.walled, ElementsAre(false, false, true));
  EXPECT_TRUE((config.species[0].sizes == Sizes{Sizes::Kind::lognormal, 0.1, ""}));
  EXPECT_EQ(config.species[1].name, "B");
  EXPECT_EQ(config.path_of(config.species[1].sizes.file),
            testing::source_folder() / "tests/fuzz/seeds/d.txt");
  EXPECT_EQ(config.stages[0].name, "stage0");
  EXPECT_TRUE((config.stages[0].compress == Compression{0.58, 1e9, 0.001, Compression::By::diameters}));
  const StageConfig& stage = config.stages[1];
  EXPECT_TRUE((stage.gravity == Vec3{0, 0, -1} && stage.thermostat == Thermostat{1, 0.1}));
  EXPECT_THAT(stage.wall_temperature, ElementsAre(0, 0, 0, 0, 2, 0));
  EXPECT_TRUE((stage.measure.rdf == RdfOptions{Schedule{0.5, 0, 0, {}}, 0.01, 4}));
  EXPECT_EQ(stage.measure.density_profile->axis, 2);
  EXPECT_FALSE(stage.measure.psi6);
  EXPECT_THAT(config.where("stage.1.measure.rdf.range"), ::testing::EndsWith("every_key.toml:29"));
  EXPECT_THAT(config.where("stage.1.contact_time"), ::testing::EndsWith("every_key.toml:19"));
}

TEST(Config, ResolvedTextParsesBackToTheSameSettings) {
  const Config from_file = parse(
      "[system]\nfile = 'a \"b\"\\c.xyz'\nframe = 2\nvelocities = 'draw'\n[[stage]]\ncollisions_per_particle "
      "= 1e-3\n",
      {"stage.0.frames={at=[0]}", "stage.0.contact_time=0",
       "stage.0.measure.structure_factor={q_max=0.1,bin_width=1e-20}",
       "stage.0.measure.self_scattering.q=7"});
  for (const Config& config : {every_key(), from_file, parse(least)}) {
    const Config again = parse(resolved_text(config));
    EXPECT_TRUE(again.seed == config.seed && again.system == config.system &&
                again.species == config.species && again.stages == config.stages &&
                again.output == config.output && again.sweep == config.sweep)
        << resolved_text(config);
  }
}

TEST(Config, SpellingDoesNotMatter) {
  EXPECT_EQ(resolved_text(parse("\uFEFFstage = { time = 1e2, restitution = 1 }\r\n[system]\r\nstart = ' "
                                "Random'\r\npacking_fraction = 45e-2\r\nparticles = 4e3")),
            resolved_text(parse(least)));
}

TEST(Config, OverridesGoByIndexOrNameAndMayAddOrRemove) {
  const Config config = parse(least + "[[stage]]\nname = 'a.b'\ntime = 1\n",
                              {"stage.stage0.time=5", "stage.'a.b'.measure.rdf={}", "stage.1.time = 7",
                               "system.start=fcc", "system.packing_fraction=", "system.box=[20, 20, 20]",
                               "system.box.2=10", "species.A.mass=2", "output.file=2026-01-01"});
  EXPECT_EQ(config.stages[0].time, 5);
  EXPECT_EQ(config.stages[1].time, 7);
  EXPECT_TRUE(config.stages[1].measure.rdf);
  EXPECT_EQ(config.system.start, Start::fcc);
  EXPECT_THAT(config.system.box, ElementsAre(20, 20, 10));
  EXPECT_EQ(config.species.at(0).mass, 2);
  EXPECT_EQ(config.output.file, "2026-01-01");
}

TEST(Config, ASweepMemberIsTheFilePlusOverrides) {
  const Config config = parse(
      "[system]\nparticles = 9\n[[stage]]\nname = 'run'\ntime = 1\n[sweep]\nreplicas = 4\n"
      "'system.packing_fraction' = [0.10, 2e-1]\nstage.run.gravity = [[0, 0, -1.0], [0, 0, -2]]\n");
  EXPECT_TRUE((config.sweep == SweepConfig{4,
                                           {{"system.packing_fraction", {"0.1", "0.2"}},
                                            {"stage.run.gravity", {"[0, 0, -1]", "[0, 0, -2]"}}}}));
  EXPECT_EQ(config.system.packing_fraction, 0.1);
  const Config member = with_overrides(config, {"system.packing_fraction=0.2", "stage.0.gravity=[0, 0, -2]"});
  EXPECT_EQ(member.stages[0].gravity.z, -2);
  EXPECT_TRUE(member.sweep->axes.empty());
  EXPECT_THAT(with_overrides(config, {"sweep.system.packing_fraction=[0.3]"}).sweep->axes[0].values,
              ElementsAre("0.3"));
}

TEST(Config, RefusalsNameTheFileLineAndCause) {
  std::string deep_key;
  for (int level = 0; level < 100'000; ++level) deep_key += "a.";
  const std::vector<std::pair<std::string, const char*>> texts{
      {"", "c.toml: the table [system] is missing"},
      {"[system]\nbox = [9, 9]\n", "c.toml: there is nothing to run"},
      {"[system]\npartcles = 1\n", "c.toml:2: unknown key 'partcles' in system; did you mean 'particles'?"},
      {"[system]\nparticles = 1\n", "c.toml:1: system needs one of packing_fraction"},
      {"[system]\npacking_fraction = 0,45\n", "c.toml:2: 'packing_fraction = 0,45' is not valid TOML"},
      {"[system]\npacking_fraction = nan\n", "c.toml:2: system.packing_fraction must be a finite number"},
      {"[system]\npacking_fraction = 45\n", "c.toml:2: system.packing_fraction must be above 0 and below 1"},
      {"[system]\nparticles = '40'\n",
       "c.toml:2: system.particles must be a whole number, but is the text '40'"},
      {"[system]\nparticles = 1e30\n", "c.toml:2: system.particles must be from 1 to 500000000"},
      {"[system]\nbox = [9, 9]\nnumber_density = 1\n",
       "c.toml:3: system.number_density contradicts box (c.toml:2)"},
      {"[system]\nbox = [9, 9]\nstart = 'fcc'\n",
       "c.toml:2: system.box is for 2 dimensions, but system.start is for 3"},
      {"[system]\nbox = [9, 9]\nstart = 'hexx'\n",
       "c.toml:3: system.start cannot be 'hexx'; did you mean 'hex'?"},
      {"[system]\nbox = [9, 9]\ncells = [2, 2]\n", "c.toml:3: system.cells needs a lattice"},
      {"[system]\nfile = 'a'\npacking_fraction = 0.1\n",
       "c.toml:3: system.packing_fraction contradicts system.file"},
      {least + "seed = 3\n", "c.toml:6: unknown key 'seed' in stage.0"},
      {least + "measure.q6 = {}\n", "did you mean 'Q6'?"},
      {least + "measure.msd = { range = 1 }\n", "c.toml:6: unknown key 'range' in stage.0.measure.msd"},
      {least + "restitution = 1.1\n", "c.toml:6: stage.0.restitution must be from 0 to 1"},
      {least + "frames = { every = 1, at = [1] }\n", "c.toml:6: stage.0.frames.at contradicts every"},
      {least + "frames = { first = 1, factor = 1 }\n", "c.toml:6: stage.0.frames.factor must be above 1"},
      {least + "frames = 1\n", "c.toml:6: stage.0.frames must be a table with keys among every"},
      {least + "compress = { rate = 0.1 }\n", "c.toml:6: stage.0.compress needs a target"},
      {least + "name = 'a/b'\n", "c.toml:6: stage.0.name must be"},
      {least + "[[stage]]\nname = 'b'\n", "c.toml:6: stage.1 needs an end"},
      {least + "[[stage]]\nname = 'stage0'\ntime = 1\n", "c.toml:7: stage.1.name repeats the name 'stage0'"},
      {least + "[sweep]\n'system.partcles' = [1]\n", "c.toml:7: unknown key 'partcles'"},
      {least + "[sweep]\n'system.particles' = [1, 1.0]\n",
       "c.toml:7: sweep.\"system.particles\" lists 1 twice"},
      {least + "[sweep]\nreplica = 2\n", "did you mean 'replicas'?"},
      {least + "a = " + std::string(100'000, '['),
       "c.toml:6: tables and arrays are nested deeper than the limit of 32"},
      {least + "b = '''it's # \"'''' # '\n" + deep_key + "a = 1",
       "c.toml:7: tables and arrays are nested deeper"},
      {least + std::string(1 << 20, ' '), "and the limit is 1048576"},
  };
  for (const auto& text : texts) EXPECT_THAT(refusal([&] { parse(text.first); }), HasSubstr(text.second));

  const std::vector<std::pair<const char*, const char*>> overrides{
      {"stage.0.time", "--set stage.0.time: expected KEY=VALUE"},
      {"stage.0.time=soon", "--set stage.0.time=soon: stage.0.time must be a number, but is the text 'soon'"},
      {"stage.1.time=1", "stage has no entry '1'; it has 0 or 'stage0'"},
      {"system..box=1", "is not a dotted key"},
      {"system.box=[1,", "is not valid TOML"},
      {"seed=1\nx=2", "must be a whole number"},
      {"seed=", "there is no such key to remove"}};
  for (const auto& one : overrides)
    EXPECT_THAT(refusal([&] { parse(least, {one.first}); }), HasSubstr(one.second));
}

TEST(Config, WarnsWhenGravityOrRestitutionLapses) {
  const std::string falling = least + "gravity = [0, 0, -1]\nrestitution = 0.9\n[[stage]]\ntime = 1\n";
  EXPECT_THAT(parse(falling).warnings,
              ElementsAre(HasSubstr("c.toml:8: gravity lapses"), HasSubstr("restitution lapses")));
  EXPECT_THAT(parse(falling + "gravity = [0, 0, 0]\nrestitution = 1\n").warnings, ElementsAre());
  EXPECT_THAT(parse(least + "frames.at = [101]").warnings,
              ElementsAre(HasSubstr("frames lists the time 101")));
}

TEST(Schedule, TimesAreExact) {
  const auto frames = [](const std::string& text) {
    return parse(least + "frames = " + text).stages[0].frames.value();
  };
  EXPECT_EQ(schedule_time(frames("{ every = 0.1 }"), 3), 0.3);
  EXPECT_EQ(schedule_time(frames("{ every = 0.1 }"), 123'456'789), 12'345'678.9);
  const Schedule doubling = frames("{ first = 0.01, factor = 2 }");
  EXPECT_EQ(schedule_time(doubling, 0), 0);
  for (int k = 1; k < 60; ++k) EXPECT_EQ(schedule_time(doubling, k), std::ldexp(0.01, k - 1));
  const Schedule listed = frames("{ at = [3, 0, 0.5, 3] }");
  EXPECT_THAT((std::array{schedule_time(listed, 0), schedule_time(listed, 1), schedule_time(listed, 2),
                          schedule_time(listed, 3)}),
              ElementsAre(0, 0.5, 3, never));
}

}  // namespace
}  // namespace carom
