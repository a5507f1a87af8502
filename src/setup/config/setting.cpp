#include "setup/config/setting.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <utility>

#include "carom/errors.hpp"
#include "formats/text.hpp"

namespace carom {
namespace {

using Origin = std::function<std::string(std::size_t)>;

/// The index of the last character of the string that starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string delimiter(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (at += delimiter.size(); at < text.size() && !text.substr(at).starts_with(delimiter); ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  return delimiter.size() == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
}

/// Tables are built and destroyed recursively, so their depth is bounded before the parser sees them.
void check_nesting(std::string_view text, const Origin& origin) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = end_of_string(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') --brackets;
    if (c == '.') ++dots;
    if (c == '=' || c == ',' || c == '\n') dots = 0;
    if (brackets + dots > max_config_nesting) {
      throw InputError(fmt::format("{}: tables and arrays are nested deeper than the limit of {}",
                                   origin(1 + std::count(text.begin(), text.begin() + at, '\n')),
                                   max_config_nesting));
    }
  }
}

std::string_view line_of(std::string_view text, std::size_t line) {
  for (; line > 1; --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return trim(text.substr(0, text.find('\n')));
}

Setting convert(const toml::node& node, const Origin& origin) {
  Setting setting;
  setting.origin = origin(node.source().begin.line);
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(&key, &value);
    std::sort(entries.begin(), entries.end(),
              [](auto a, auto b) { return a.first->source().begin < b.first->source().begin; });
    for (const auto& [key, value] : entries)
      setting.items.emplace_back(convert(*value, origin)).key = key->str();
  } else if (const auto* array = node.as_array()) {
    setting.kind = Setting::Kind::array;
    for (const toml::node& item : *array) setting.items.push_back(convert(item, origin));
  } else if (node.is_string()) {
    setting.kind = Setting::Kind::text;
    setting.text = node.as_string()->get();
  } else if (node.is_integer()) {
    setting.kind = Setting::Kind::integer;
    setting.integer = node.as_integer()->get();
  } else if (node.is_floating_point()) {
    setting.kind = Setting::Kind::real;
    setting.real = node.as_floating_point()->get();
  } else if (node.is_boolean()) {
    setting.kind = Setting::Kind::boolean;
    setting.integer = node.as_boolean()->get() ? 1 : 0;
  } else {
    setting.kind = Setting::Kind::date;
  }
  return setting;
}

}  // namespace

const Setting* Setting::find(std::string_view name) const {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Setting& item) { return item.key == name; });
  return kind != Kind::table || found == items.end() ? nullptr : &*found;
}

Setting* Setting::find(std::string_view name) {
  return const_cast<Setting*>(std::as_const(*this).find(name));
}

Setting parse_toml(std::string_view text, const Origin& origin) {
  if (text.size() > max_config_bytes) {
    throw InputError(
        fmt::format("{}: has {} bytes, and the limit is {}", origin(0), text.size(), max_config_bytes));
  }
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(origin(0) +
                     ": the file is binary or in UTF-16 (it holds a NUL byte); a config is UTF-8 text");
  }
  check_nesting(text, origin);
  try {
    Setting root = convert(toml::parse(text), origin);
    root.origin = origin(0);
    return root;
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}: {} is not valid TOML. {}", origin(line), in_quotes(line_of(text, line)),
                                 error.description()));
  }
}

// Adding zero turns -0 into 0.
std::string toml_number(double value) { return fmt::format("{}", value + 0.0); }

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    const auto code = static_cast<unsigned char>(c);
    result += code < ' ' || code == 0x7F ? fmt::format("\\u{:04X}", code) : std::string(1, c);
  }
  return result + '"';
}

std::string toml_key(std::string_view key) {
  const bool bare =
      lower_case(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  return bare && !key.empty() ? std::string(key) : toml_string(key);
}

std::string toml_value(const Setting& setting) {
  using enum Setting::Kind;
  if (setting.kind == text) return toml_string(setting.text);
  if (setting.kind == integer) return std::to_string(setting.integer);
  if (setting.kind == real) return toml_number(setting.real);
  if (setting.kind == boolean) return setting.integer != 0 ? "true" : "false";
  if (setting.kind == date) return "\"a date\"";
  std::vector<std::string> items;
  items.reserve(setting.items.size());
  for (const Setting& item : setting.items) {
    items.push_back((setting.kind == table ? toml_key(item.key) + " = " : "") + toml_value(item));
  }
  if (setting.kind == array) return fmt::format("[{}]", joined(items, ", "));
  std::sort(items.begin(), items.end());
  return items.empty() ? "{}" : fmt::format("{{ {} }}", joined(items, ", "));
}

}  // namespace carom
