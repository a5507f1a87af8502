#pragma once

#include <fmt/format.h>

#include <concepts>

#include "carom/config.hpp"
#include "formats/text.hpp"
#include "setup/config/setting.hpp"

namespace carom {

/// Gives a value as the resolved text spells it.
struct TomlText {
  std::string operator()(double value) const { return toml_number(value); }
  std::string operator()(std::integral auto value) const { return fmt::format("{}", value); }
  std::string operator()(std::string_view value) const { return toml_string(value); }
  std::string operator()(Vec3 value) const { return list(value.x, value.y, value.z); }
  std::string operator()(std::array<std::uint32_t, 2> ids) const { return list(ids[0], ids[1]); }
  std::string operator()(Step step) const { return list(step.distance, step.energy); }
  std::string operator()(BondLimits limits) const { return list(limits.shortest, limits.longest); }
  std::string operator()(const PairRestitutionConfig& pair) const {
    return list(pair.first, pair.second, pair.restitution);
  }
  template <class T>
  std::string operator()(const std::vector<T>& values) const {
    std::string items;
    for (const T& value : values) items += (items.empty() ? "" : ", ") + (*this)(value);
    return '[' + items + ']';
  }

 private:
  template <class... Items>
  [[nodiscard]] std::string list(const Items&... items) const {
    return '[' + joined(std::vector{(*this)(items)...}, ", ") + ']';
  }
};

/// The resolved text of one table. What is absent or empty is left out.
class Entries {
 public:
  Entries& append(std::string_view text) {
    entries_.emplace_back(text);
    return *this;
  }
  Entries& raw(std::string_view key, std::string_view text) {
    return text.empty() ? *this : append(fmt::format("{} = {}", key, text));
  }
  template <class T, class Text = TomlText>
  Entries& add(std::string_view key, const T& value, const Text& text = {}) {
    if constexpr (requires { value.has_value(); }) {
      return value ? add(key, *value, text) : *this;
    } else if constexpr (requires { value.empty(); }) {
      return value.empty() ? *this : raw(key, text(value));
    } else {
      return raw(key, text(value));
    }
  }

  [[nodiscard]] std::string lines() const { return joined(entries_, "\n") + '\n'; }
  /// Without its last line's end, as `append` takes it.
  [[nodiscard]] std::string under(std::string_view header) const {
    return fmt::format("\n{}\n{}", header, joined(entries_, "\n"));
  }
  [[nodiscard]] std::string in_line() const {
    return entries_.empty() ? "{}" : fmt::format("{{ {} }}", joined(entries_, ", "));
  }

 private:
  std::vector<std::string> entries_;
};

}  // namespace carom
