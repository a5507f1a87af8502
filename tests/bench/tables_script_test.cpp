#include <gmock/gmock.h>

#include "support/program.hpp"

namespace carom::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

Finished tiny_tables(const std::vector<std::string>& arguments) {
  const TemporaryFolder folder;
  std::vector<std::string> command{
      python(), (source_folder() / "benchmarks/tables.py").string(), program(), "--tiny", "--device", "cpu"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Process(command, folder.path()).wait();
}

TEST(TablesScript, FillsEveryRow) {
  const Finished run = tiny_tables({"--skip", "together"});
  ASSERT_EQ(run.status, 0) << run.err;
  for (const char* table : {"gpu", "features", "ensembles", "cpu", "argmin", "phases"})
    EXPECT_THAT(run.out, HasSubstr(std::string("<!-- ") + table + " -->\n| System |"));
  EXPECT_THAT(run.out, ContainsRegex(R"(\| Swaps, N = 4,000 \| [0-9.]+e[0-9] \| [0-9]+% \|)"));
  EXPECT_THAT(run.out, Not(ContainsRegex("\n\\|[^|]*\\| \\|")));
}

TEST(TablesScript, ComparesTheChosenRowsWithABaseline) {
  const Finished run = tiny_tables({"--baseline", program(), "--only", "cpu/256"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, ContainsRegex(R"(\| N = 256 \| 1 \| [0-9.]+e[0-9] \| [0-9.]+e[0-9] \| [0-9.]+ \|)"));
  EXPECT_THAT(run.out, Not(HasSubstr("4,000")));
  EXPECT_EQ(tiny_tables({"--only", "cpu/255"}).status, 2);
}

}  // namespace
}  // namespace carom::testing
