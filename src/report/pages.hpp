#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "report/html.hpp"

namespace carom::report {

using Json = nlohmann::ordered_json;

Html run_page(const std::filesystem::path& result);
/// Both throw the JSON library's exceptions if a field is missing or of the wrong type.
Html sweep_page(const std::string& title, const Json& sweep, const Json& curves);
Html bench_page(const std::string& title, const Json& bench);

/// For a terminal: a table for each stage that was asked for a result. `json` is the text of sweep.json.
std::string sweep_text(const std::string& json, const std::filesystem::path& folder);

/// The page of a result, a sweep's folder or a benchmark's JSON. Throws `InputError` for anything else.
Html page_of(const std::filesystem::path& path);

/// Beside a file, and inside a folder.
std::filesystem::path default_page_path(const std::filesystem::path& path);

/// Whether a file is a page from here, which can be made again and so may be replaced.
bool is_page(const std::filesystem::path& path);

}  // namespace carom::report
