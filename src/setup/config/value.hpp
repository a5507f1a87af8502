#pragma once

#include <optional>

#include "formats/text.hpp"
#include "setup/config/setting.hpp"
#include "setup/refuse.hpp"

namespace carom {

/// A setting under its dotted name. Each accessor refuses a value of another type or out of range.
class Value {
 public:
  Value(const Setting& setting, std::string name) : setting_(&setting), name_(std::move(name)) {}

  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double at_least_zero() const;
  /// Strictly between 0 and 1.
  [[nodiscard]] double fraction() const;
  [[nodiscard]] double between(double low, double high) const;
  /// 1e6 and 4000.0 count as whole numbers.
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] bool boolean() const;
  /// Not empty.
  [[nodiscard]] std::string text() const;
  /// The index of a word among `words`, in any letter case.
  [[nodiscard]] int choice(const Fields& words) const;
  [[nodiscard]] std::vector<Value> list() const;
  /// A list with an entry for each of two or three axes.
  [[nodiscard]] std::vector<Value> per_axis() const;

  /// Requires a table that has no keys but these.
  void expect_keys(const Fields& keys) const;
  /// Refuses a table that has more than one of these keys.
  void at_most_one_of(const Fields& keys) const;
  /// Of a table, in the order written.
  [[nodiscard]] Fields keys() const;
  [[nodiscard]] std::optional<Value> get(std::string_view key) const;
  [[nodiscard]] Value require(std::string_view key) const;

  [[nodiscard]] bool is(Setting::Kind kind) const { return setting_->kind == kind; }
  [[nodiscard]] const std::string& origin() const { return setting_->origin; }

  /// The cause continues a sentence that starts with the name.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    refuse(origin(), "{} {}", name_, fmt::format(cause, std::forward<Args>(args)...));
  }
  [[noreturn]] void fail_type(std::string_view expected) const;

 private:
  [[nodiscard]] Value child(const Setting& item, std::string_view key) const;

  const Setting* setting_;
  std::string name_;
};

/// "; did you mean 'x'?" if one of the words is close to this one, and otherwise a list of them all.
std::string suggestion(std::string_view word, const Fields& words);

}  // namespace carom
