#include <fmt/format.h>

#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "io/disk_file.hpp"
#include "report/pages.hpp"

namespace carom::cli {

int report_command(const Parse& parse) {
  std::string path;
  std::string given;
  bool force = false;
  parse({{"PATH", "A result, a sweep's folder, or a benchmark's JSON", &path, "", true},
         {"-o,--output", "The page; by default PATH with .html, or report.html in a folder", &given, "FILE"},
         {"--force", "Replace the output even if it is not an earlier report", &force}});

  const std::filesystem::path output = given.empty() ? report::default_page_path(path).string() : given;
  const report::Html page = report::page_of(path);
  if (is_regular_file(output) && !report::is_page(output)) {
    if (equivalent(output, path))
      throw InputError(fmt::format("{} is the report's own input", output.string()));
    if (!force) {
      throw InputError(
          fmt::format("{} exists and is not a Carom report; give --force to replace it", output.string()));
    }
  }
  replace_file(output, page.markup);
  fmt::print("{}\n", output.string());
  return exit_done;
}

}  // namespace carom::cli
