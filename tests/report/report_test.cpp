#include <gmock/gmock.h>

#include <cmath>

#include "report/equation_of_state.hpp"
#include "report/occurrences.hpp"
#include "support/program.hpp"

namespace carom::report {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Report : public ::testing::Test {
 protected:
  std::string carom(const std::vector<std::string>& arguments, int status = 0) {
    const testing::Finished finished = testing::run_carom(arguments, folder.path());
    EXPECT_EQ(finished.status, status) << finished.err;
    return finished.out + finished.err;
  }

  /// Also checks what every page promises: it loads nothing, and users' markup is only text.
  std::string page(const std::string& path, const std::string& default_output) {
    carom({"report", path});
    std::string html = testing::read_file(folder / default_output);
    // The viewer's data and its code.
    EXPECT_EQ(occurrences(html, "<script"), path.ends_with(".h5md") ? 2 : 0);
    for (const char* banned : {"<link", "<img", "<u>", " src=", "href=\"http", "href='http"}) {
      EXPECT_THAT(html, Not(HasSubstr(banned)));
    }
    return html;
  }

  testing::TemporaryFolder folder;
};

TEST_F(Report, DrawsMapsOfARunAndOfASweep) {
  const std::string config = R"(
system = { dimensions = 2, box = [9, 12], boundary = ["periodic", "wall"] }
species = [{ name = "<u>A", count = 10 }, { name = "B", count = 10 }]
[[stage]]
time = 20
wall.y_low.vibration = { amplitude = 0.1, frequency = 0.7 }
measure.map = { bin_width = 10 }
measure.density_profile = { phases = 3, every = 0.1 }
)";
  folder.write("one.toml", config);
  carom({"run", "one.toml"});
  const std::string run = page("one.h5md", "one.html");
  // Six columns of the map, for all and for each species; and the profile of each species.
  EXPECT_EQ(occurrences(run, "<image"), 6 * 3 + 2);
  EXPECT_THAT(run, HasSubstr("img-src data:"));
  EXPECT_THAT(run, HasSubstr("phase 0.333"));

  folder.write("many.toml", config + "[sweep]\nreplicas = 2\n'stage.0.restitution' = [0.9, 1]");
  const std::string shown = carom({"sweep", "many.toml"});
  EXPECT_THAT(shown, ::testing::AllOf(HasSubstr("map: density"), Not(HasSubstr("map: temperature")),
                                      ::testing::ContainsRegex("highest at x = 4.5, y = [0-9]")));
  const std::string sweep = page("many", "many/report.html");
  EXPECT_EQ(occurrences(sweep, "<image"), 2 * 2);
  EXPECT_EQ(occurrences(sweep, "Map: density"), 2);
  EXPECT_EQ(occurrences(sweep, "phase across, y up"), 2);
}

TEST_F(Report, OfASweepPlotsTheProfileOfEachSpecies) {
  folder.write("study.toml", R"(
    system = { particles = 60, packing_fraction = 0.1, boundary = ["periodic", "periodic", "wall"] }
    species = [{ name = "light", number_fraction = 0.5 }, { name = "heavy", number_fraction = 0.5, mass = 3 }]
    stage = [{ time = 10, gravity = [0, 0, -1], measure.density_profile = {} }]
    sweep = { replicas = 2 })");
  carom({"sweep", "study.toml"});
  const std::string sweep = page("study", "study/report.html");
  for (const char* name : {"light", "heavy"})
    EXPECT_THAT(sweep, HasSubstr(std::string("density profile: density[") + name + "]"));
}

TEST_F(Report, OfASweepPlotsAFluxOnceAndTrustsItsReplicasForErrorBars) {
  folder.write("study.toml", R"(
    system = { dimensions = 2, particles = 20, box = [10, 10] }
    stage = [{ time = 3, gravity = [1, 0], langevin = { temperature = 1, damping_rate = 1 }, measure.flux.axis = "x" }]
    sweep = { replicas = 3, "stage.0.gravity" = [[1, 0], [2, 0]] })");
  const std::string warning = "too short for an error bar on";
  EXPECT_THAT(carom({"sweep", "study.toml", "--threads", "1"}), Not(HasSubstr(warning)));
  EXPECT_THAT(testing::read_file(folder / "study/sweep.json"), HasSubstr(warning));
  const std::string html = page("study", "study/report.html");
  EXPECT_EQ(occurrences(html, "<figcaption>particle flux<"), 1);
  for (const std::string& part :
       {warning, {"<figcaption>mass fl"}, {"<figcaption>particle flow"}, {"Flux through"}})
    EXPECT_THAT(html, Not(HasSubstr(part)));

  EXPECT_THAT(carom({"sweep", "study.toml", "--threads", "1", "--force", "--set", "sweep.replicas=2"}),
              HasSubstr(warning));
  EXPECT_THAT(page("study", "study/report.html"), HasSubstr(warning));
}

TEST_F(Report, OfARunHasItsSummaryPlotsPictureAndConfig) {
  folder.write("run.toml", R"(
    system = { particles = 100, packing_fraction = 0.3 }
    species = [{ name = "<u>A", count = 40 }, { name = "B", count = 60, diameter = 0.8 }]
    stage = [{ name = "<u>'`x`", time = 10, measure = { rdf = {}, msd = {} } }])");
  const std::string summary = carom({"run", "run.toml", "--json", "--threads", "1"});
  const std::string digest = summary.substr(summary.find("\"digest\": \"") + 11, 16);
  const std::string html = page("run.h5md", "run.html");
  for (const char* part : {"<figcaption>pressure", "<figcaption>temperature", "Radial distribution function",
                           "Mean squared displacement: msd", "&#60;u&#62;A", "packing_fraction = 0.3"}) {
    EXPECT_THAT(html, HasSubstr(part));
  }
  EXPECT_THAT(html, HasSubstr(digest));
  EXPECT_THAT(html, HasSubstr("Computed by Carom " CAROM_VERSION));
  EXPECT_EQ(occurrences(html, "url(#ball0)"), 40);
  EXPECT_EQ(occurrences(html, "url(#ball1)"), 60);
}

TEST_F(Report, OfAJammingRunLeadsWithItsPackingFractionAndPlotsZAgainstIt) {
  for (const std::string by : {"box", "diameters"}) {
    folder.write("jam.toml",
                 "system = { particles = 64, number_density = 0.4, temperature = 2 }\n"
                 "stage = [{ compress = { until_Z = 1e6, rate = 0.005, by = '" +
                     by + "' } }]");
    carom({"run", "jam.toml", "--force", "--threads", "1"});
    const ResultReader reader(folder / "jam.h5md");
    const StageSummary stage = reader.summary().stages.at(0);
    const std::vector<Sample> curve = compression_plot(reader, reader.summary()).series.at(0).samples;
    EXPECT_EQ(curve.back().x, stage.packing_fraction);
    EXPECT_EQ(curve.back().y, stage.final_compressibility);
    // Diameters grow by the rate in each thermal time.
    const double time = reader.measurement(stage.name, "thermodynamics").columns[0].values.at(5);
    EXPECT_NEAR(curve.at(5).x, 0.4 * M_PI / 6 * std::pow(1 + 0.005 * std::sqrt(2) * time, 3), 1e-6);
  }
  const std::string html = page("jam.h5md", "jam.html");
  EXPECT_EQ(html.substr(html.find("<small>"), 24), "<small>Packing fraction<");
  EXPECT_THAT(html, HasSubstr("<small>Final Z<"));
  EXPECT_EQ(html.substr(html.find("<figcaption>") + 12, 26), "Z against packing fraction");
}

TEST_F(Report, AndTheTerminalLeadWithWhatWasAskedFor) {
  struct Case {
    std::string keys, row, figure, warning;
  };
  const std::string bath = "langevin = { temperature = 1, damping_rate = 1 }, ";
  for (const auto& [keys, row, figure, warning] : std::vector<Case>{
           {"restitution = 1", "Z ", "Z<", "too short for an error bar on Z: run it for longer"},
           {"measure.rdf = {}", "rdf ", "Radial distribution function<", ""},
           {"measure.stress_profile = {}", "stress_profile +pressure_zz",
            "Profile of the pressure tensor: pressure zz", ""},
           {"gravity = [0, 0.3, -1], measure.velocity_profile = {}", "velocity_profile +velocity_y",
            "Velocity profile: velocity y", ""},
           {bath + "gravity = [0, 0, -1]", "Z ", "Z<", "on Z: run it for a time of 32 at least"},
           {bath + "gravity = [1, 0, -1]", "drift velocity A_x", "drift velocity A x",
            "on drift_velocity_A_x: run it for a time of 32 at least"}}) {
    SCOPED_TRACE(keys);
    folder.write(
        "run.toml",
        "system = { particles = 30, packing_fraction = 0.2, boundary = ['periodic', 'periodic', 'wall'] }\n"
        "stage = [{ name = 'first', time = 1 }, { name = 'second', time = 2, " +
            keys + " }]");
    const std::string shown = carom({"run", "run.toml", "--force", "--threads", "1"});
    const std::string html = page("run.h5md", "run.html");
    EXPECT_THAT(shown, ::testing::ContainsRegex("Stage second\n  " + row));
    EXPECT_THAT(carom({"info", "run.h5md"}), ::testing::ContainsRegex("Stage second\n  " + row));
    EXPECT_EQ(html.substr(html.find("<figcaption>", html.find("<body>")) + 12, figure.size()), figure);
    // In the log and under the stage, and never for the first stage.
    EXPECT_EQ(occurrences(shown, "too short"), warning.empty() ? 0 : 2) << shown;
    EXPECT_EQ(occurrences(html, "Stage second: too short"), warning.empty() ? 0 : 1);
    EXPECT_THAT(html, ::testing::AllOf(HasSubstr(warning), Not(HasSubstr("Stage first:"))));
  }
}

TEST_F(Report, OfAFreeEnergyLeadsWithItAndHasARateThatFitsItsSeconds) {
  folder.write("run.toml", R"(
    system = { particles = 32, packing_fraction = 0.58, start = "fcc" }
    stage = [{ name = "solid", free_energy = { error = 0.1, lengths = 8 } }])");
  EXPECT_THAT(carom({"run", "run.toml", "--threads", "1"}), HasSubstr("Stage solid\n  free energy "));
  const StageSummary stage = ResultReader(folder / "run.h5md").summary().stages.at(0);
  EXPECT_NEAR(stage.collisions_per_second * stage.seconds, static_cast<double>(stage.collisions), 1e-3);
}

TEST_F(Report, ThatCannotBeWrittenWholeLeavesTheOldPage) {
  folder.write("bench.json", R"({"particles": 1, "collisions_per_second": 1, "phases": []})");
  const std::string old = page("bench.json", "bench.html");
  // A limit on the size of files fails a write as a full disk does.
  const testing::Finished finished =
      testing::Process(
          {"sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" report bench.json", testing::program()},
          folder.path())
          .wait();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("cannot write bench.html"));
  EXPECT_EQ(testing::read_file(folder / "bench.html"), old);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST_F(Report, OfASweepShowsAnEquationOfStateWhereItApplies) {
  folder.write("study.toml", R"(
    system = { particles = 50, packing_fraction = 0.3 }
    stage = [{ time = 3 }]
    sweep = { replicas = 2, "system.packing_fraction" = [0.1, 0.3] })");
  const auto page_with = [&](const std::string& setting) {
    carom({"sweep", "study.toml", "--force", "--device", "cpu", "--set", setting});
    return page("study", "study/report.html");
  };
  const std::string spheres = page_with("system.dimensions=3");
  EXPECT_THAT(spheres, HasSubstr("</i>Carnahan-Starling"));
  EXPECT_THAT(spheres, HasSubstr("3.97376 (Carnahan-Starling)"));
  EXPECT_THAT(spheres, HasSubstr("4 of 4"));
  EXPECT_THAT(page_with("system.dimensions=2"), HasSubstr("</i>Henderson"));
  EXPECT_THAT(page_with("stage.0.restitution=0.9"), Not(HasSubstr("Carnahan")));
  EXPECT_THAT(page_with("system.packing_fraction=0.2"), HasSubstr("\"axis\">replica<"));
}

TEST_F(Report, OfASweepOverTextNamesItsTicks) {
  folder.write("study.toml", R"(
    system = { particles = 32, packing_fraction = 0.2 }
    species = [{ name = "A" }]
    stage = [{ time = 3 }]
    sweep = { "species.0.name" = ["<u>one", "it's `two`"] })");
  carom({"sweep", "study.toml", "--device", "cpu"});
  EXPECT_THAT(page("study", "study/report.html"), HasSubstr("it&#39;s `two`</tspan>"));
}

TEST_F(Report, OfBenchmarksChartsTheirPhases) {
  const std::string bench = R"({"particles": 4000, "engine": "argmin", "device": "cpu", "hardware": "<u>chip",
    "collisions_per_second": 2.5e5, "transfers": {"count": 1000, "bytes": 4000},
    "phases": [{"name": "select", "calls": 1000, "seconds": 0.75}, {"name": "<u>idle", "calls": 0, "seconds": 0.25}]})";
  folder.write("one.json", bench);
  folder.write("ladder.json", "{\"benchmarks\": [" + bench + "," + bench + "]}");
  const std::string one = page("one.json", "one.html");
  for (const char* part : {"select</tspan>", "75.0%", "750.00", "2.5e+05"}) EXPECT_THAT(one, HasSubstr(part));
  EXPECT_EQ(occurrences(page("ladder.json", "ladder.html"), "<svg"), 3);
}

TEST_F(Report, RefusesOtherInputAndReplacesOnlyItsOwnPages) {
  EXPECT_THAT(carom({"report", "missing"}, 2), HasSubstr("does not exist"));
  EXPECT_THAT(carom({"report", "."}, 2), HasSubstr("sweep.json"));
  for (const char* text : {"seed = 1", "[]", R"({"phases": 3})", R"({"members": [], "format": 2})"}) {
    folder.write("bad.json", text);
    EXPECT_THAT(carom({"report", "bad.json"}, 2), HasSubstr("bad.json"));
  }
  EXPECT_FALSE(exists(folder / "bad.html"));

  folder.write("bench.json", R"({"particles": 1, "collisions_per_second": 1, "phases": []})");
  folder.write("bench.html", "my notes");
  carom({"report", "bench.json"}, 2);
  carom({"report", "bench.json", "--output", "bench.json", "--force"}, 2);
  EXPECT_EQ(testing::read_file(folder / "bench.html"), "my notes");
  carom({"report", "bench.json", "--force"});
  carom({"report", "bench.json"});
}

}  // namespace
}  // namespace carom::report
