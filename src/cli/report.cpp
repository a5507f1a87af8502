#include <fmt/format.h>

#include "carom/errors.hpp"
#include "cli/command.hpp"
#include "io/disk_file.hpp"
#include "report/pages.hpp"

namespace carom::cli {
namespace {

class ReportCommand final : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "report"; }
  [[nodiscard]] std::string description() const override {
    return "Make one self-contained HTML page of a run, a sweep or a benchmark";
  }

  std::vector<Option> options() override {
    return {
        {"PATH", "A result, a sweep's folder, or a benchmark's JSON", &path_, "", true},
        {"-o,--output", "The page; by default PATH with .html, or report.html in a folder", &output_, "FILE"},
        {"--force", "Replace the output even if it is not an earlier report", &force_}};
  }

  int run() override {
    const std::filesystem::path output =
        output_.empty() ? report::default_page_path(path_).string() : output_;
    const report::Html page = report::page_of(path_);
    if (is_regular_file(output) && !report::is_page(output)) {
      if (equivalent(output, path_))
        throw InputError(fmt::format("{} is the report's own input", output.string()));
      if (!force_) {
        throw InputError(
            fmt::format("{} exists and is not a Carom report; give --force to replace it", output.string()));
      }
    }
    replace_file(output, page.markup);
    fmt::print("{}\n", output.string());
    return exit_done;
  }

 private:
  std::string path_;
  std::string output_;
  bool force_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace carom::cli
