#pragma once

#include <nlohmann/json.hpp>

#include "setup/build_system.hpp"

// `check` and `info` gather what they find once, and show it as JSON or as text.

namespace carom::cli {

using Facts = nlohmann::ordered_json;

Facts box_facts(const Box& box);
Facts system_facts(const SystemOutline& outline);
/// An entry of the fact "columns". `file` may be empty.
Facts column_facts(const std::string& file, const std::string& name, const std::string& use);

/// One row a fact. Keys that end in _bytes are shown as sizes.
std::string facts_text(const Facts& facts);
std::string facts_json(const Facts& facts);

}  // namespace carom::cli
