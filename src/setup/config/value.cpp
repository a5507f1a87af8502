#include "setup/config/value.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "formats/limits.hpp"

namespace carom {
namespace {

using Kind = Setting::Kind;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal =
          std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const Fields& words) {
  const std::string typed = lower_case(word.substr(0, max_name_bytes));
  std::string_view best;
  std::size_t least = typed.size() < 4 ? 2 : std::max<std::size_t>(3, typed.size() / 3 + 1);
  for (const std::string_view candidate : words) {
    const std::size_t distance = edit_distance(typed, lower_case(candidate));
    if (distance < least) std::tie(best, least) = std::pair{candidate, distance};
  }
  return best.empty() ? "; the choices are " + joined(words, ", ")
                      : fmt::format("; did you mean '{}'?", best);
}

void Value::fail_type(std::string_view expected) const {
  const std::string shown = is(Kind::text)    ? "the text " + in_quotes(setting_->text)
                            : is(Kind::table) ? "a table"
                            : is(Kind::array) ? fmt::format("a list of {}", setting_->items.size())
                            : is(Kind::date)  ? "a date or time"
                                              : toml_value(*setting_);
  fail("must be {}, but is {}", expected, shown);
}

double Value::number() const {
  if (is(Kind::integer)) return static_cast<double>(setting_->integer);
  if (!is(Kind::real)) fail_type("a number");
  const double value = setting_->real;
  if (!std::isfinite(value)) fail_type("a finite number");
  if (std::abs(value) > largest_magnitude || (value != 0 && std::abs(value) < smallest_magnitude)) {
    fail_type(fmt::format("of a size between {} and {}", smallest_magnitude, largest_magnitude));
  }
  return value;
}

double Value::positive() const {
  if (number() <= 0) fail_type("positive");
  return number();
}

double Value::at_least_zero() const {
  if (number() < 0) fail_type("zero or positive");
  return number();
}

double Value::fraction() const {
  if (number() <= 0 || number() >= 1) fail_type("above 0 and below 1");
  return number();
}

double Value::between(double low, double high) const {
  if (number() < low || number() > high) fail_type(fmt::format("from {} to {}", low, high));
  return number();
}

std::int64_t Value::integer(std::int64_t low, std::int64_t high) const {
  const bool is_whole = is(Kind::real) && setting_->real == std::floor(setting_->real);
  if (!is(Kind::integer) && !is_whole) fail_type("a whole number");
  const bool fits = !is_whole || std::abs(setting_->real) < 0x1p63;
  const std::int64_t value = is_whole && fits ? static_cast<std::int64_t>(setting_->real) : setting_->integer;
  if (!fits || value < low || value > high) fail_type(fmt::format("from {} to {}", low, high));
  return value;
}

bool Value::boolean() const {
  if (!is(Kind::boolean)) fail_type("true or false");
  return setting_->integer != 0;
}

std::string Value::text() const {
  if (!is(Kind::text)) fail_type("text in quotes");
  if (trim(setting_->text).empty()) fail("is empty");
  if (setting_->text.find('\0') != std::string::npos) fail("holds a NUL character");
  return setting_->text;
}

int Value::choice(const Fields& words) const {
  const std::string word = lower_case(trim(text()));
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) fail("cannot be {}{}", in_quotes(text()), suggestion(word, words));
  return static_cast<int>(found - words.begin());
}

Value Value::child(const Setting& item, std::string_view key) const {
  return {item, name_.empty() ? std::string(key) : fmt::format("{}.{}", name_, key)};
}

std::vector<Value> Value::list() const {
  if (!is(Kind::array)) fail_type("a list in square brackets");
  std::vector<Value> values;
  values.reserve(setting_->items.size());
  for (const Setting& item : setting_->items) values.push_back(child(item, std::to_string(values.size())));
  return values;
}

std::vector<Value> Value::per_axis() const {
  if (!is(Kind::array) || setting_->items.size() < 2 || setting_->items.size() > 3) {
    fail_type("a list with an entry for each of 2 or 3 axes");
  }
  return list();
}

void Value::expect_keys(const Fields& keys) const {
  if (!is(Kind::table)) fail_type("a table with keys among " + joined(keys, ", "));
  for (const Setting& item : setting_->items) {
    if (std::find(keys.begin(), keys.end(), item.key) != keys.end()) continue;
    refuse(item.origin, "unknown key {}{}{}", in_quotes(item.key), name_.empty() ? "" : " in " + name_,
           suggestion(item.key, keys));
  }
}

void Value::at_most_one_of(const Fields& keys) const {
  const Setting* first = nullptr;
  for (const Setting& item : setting_->items) {
    if (std::find(keys.begin(), keys.end(), item.key) == keys.end()) continue;
    if (first != nullptr)
      child(item, item.key).fail("contradicts {} ({}); give only one", first->key, first->origin);
    first = &item;
  }
}

Fields Value::keys() const {
  Fields names;
  for (const Setting& item : setting_->items) names.push_back(item.key);
  return names;
}

std::optional<Value> Value::get(std::string_view key) const {
  const Setting* item = setting_->find(key);
  return item == nullptr ? std::nullopt : std::optional(child(*item, key));
}

Value Value::require(std::string_view key) const {
  const auto value = get(key);
  if (!value) fail("needs the key {}", key);
  return *value;
}

}  // namespace carom
