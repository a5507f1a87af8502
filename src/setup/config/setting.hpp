#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

inline constexpr std::size_t max_config_bytes = 1 << 20;
inline constexpr int max_config_nesting = 32;

/// A TOML value that knows where it came from, be that a file or `--set`.
struct Setting {
  enum class Kind { table, array, text, integer, real, boolean, date };
  Kind kind = Kind::table;
  /// Its name in the table that holds it.
  std::string key;
  /// "FILE:LINE" or "--set ...".
  std::string origin;
  std::string text;
  /// Also a boolean.
  std::int64_t integer = 0;
  double real = 0;
  /// Of a table, in the order written, or of an array.
  std::vector<Setting> items;

  [[nodiscard]] const Setting* find(std::string_view name) const;
  Setting* find(std::string_view name);
};

/// Throws `InputError`. `origin` describes a line of the text, or the whole of it for line 0.
Setting parse_toml(std::string_view text, const std::function<std::string(std::size_t line)>& origin);

/// Canonical TOML, on one line.
std::string toml_value(const Setting& setting);
std::string toml_number(double value);
std::string toml_string(std::string_view text);
/// Quoted only if it has to be.
std::string toml_key(std::string_view key);

}  // namespace carom
