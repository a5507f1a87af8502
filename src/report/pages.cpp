#include "report/pages.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "carom/errors.hpp"
#include "io/result_reader.hpp"

namespace carom::report {
namespace {

constexpr int newest_sweep_format = 1;

std::string beginning_of(const std::filesystem::path& path) {
  std::string text(256, '\0');
  std::ifstream stream(path, std::ios::binary);
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  return text;
}

Html json_page(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  try {
    const Json json = Json::parse(stream);
    if (json.contains("benchmarks") || json.contains("phases")) return bench_page(path.stem(), json);
    if (json.contains("members")) {
      if (json.at("format").get<int>() > newest_sweep_format) {
        throw InputError(fmt::format("{} has format {}, which needs a newer Carom", path.string(),
                                     json.at("format").dump()));
      }
      const auto named =
          path.filename() == "sweep.json" ? canonical(path).parent_path().filename() : path.stem();
      std::ifstream curves(path.parent_path() / "curves.json", std::ios::binary);
      return sweep_page(named, json,
                        curves && path.filename() == "sweep.json" ? Json::parse(curves) : Json::array());
    }
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is not a result, or the JSON of a sweep or benchmark: {}", path.string(),
                                 error.what()));
  }
  throw InputError(fmt::format("{} is not the JSON of a sweep or benchmark; for a run, give its .h5md file",
                               path.string()));
}

}  // namespace

Html page_of(const std::filesystem::path& path) {
  if (!exists(path)) throw InputError(fmt::format("{} does not exist", path.string()));
  if (is_directory(path)) {
    if (!exists(path / "sweep.json")) {
      throw InputError(fmt::format("{} is not a sweep's folder: it has no sweep.json", path.string()));
    }
    return json_page(path / "sweep.json");
  }
  return looks_like_result(path) ? run_page(path) : json_page(path);
}

std::filesystem::path default_page_path(const std::filesystem::path& path) {
  return is_directory(path) ? path / "report.html" : std::filesystem::path(path).replace_extension(".html");
}

bool is_page(const std::filesystem::path& path) {
  return is_regular_file(path) && beginning_of(path).find(generator_mark) != std::string::npos;
}

}  // namespace carom::report
