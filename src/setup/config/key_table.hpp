#pragma once

#include <algorithm>
#include <functional>

#include "base/member_count.hpp"
#include "setup/config/entries.hpp"
#include "setup/config/value.hpp"

// Each struct of a config has one table, with a line for each key: its name, its member and its rule. The
// allowed keys, the reader and the resolved text follow from it. Lines are read and written from the top.
//
// Stored results hold the resolved text, and a continued run compares it. So lines keep their order, and a
// new key writes nothing unless it is given: its member is optional, or its line is `written_if`.

namespace carom {

template <class Struct>
class KeyTable {
 public:
  template <class... Lines>
  explicit KeyTable(const Lines&... lines)
      : read_([=](const Value& table, Struct& into) { (lines.read(table, into), ...); }),
        write_([=](Entries& entries, const Struct& from) { (lines.write(entries, from), ...); }) {
    static_assert((Lines::members + ...) == member_count<Struct>(), "each member needs a line in its table");
    for (const Fields& names : {lines.names...}) {
      for (const std::string_view name : names) {
        if (std::ranges::find(names_, name) == names_.end()) names_.push_back(name);
      }
    }
  }

  [[nodiscard]] const Fields& names() const { return names_; }
  /// Throws `InputError`. The table may have no keys but those of `names()`.
  [[nodiscard]] Struct read(const Value& table, Struct into = {}) const {
    table.expect_keys(names_);
    return read_among_others(table, std::move(into));
  }
  [[nodiscard]] Struct read_among_others(const Value& table, Struct into = {}) const {
    read_(table, into);
    return into;
  }
  [[nodiscard]] Entries entries(const Struct& from, Entries earlier = {}) const {
    write_(earlier, from);
    return earlier;
  }

 private:
  std::function<void(const Value&, Struct&)> read_;
  std::function<void(Entries&, const Struct&)> write_;
  Fields names_;
};

// Rules. The plainest is a function of a `Value`, such as `&Value::positive`. It may also take the struct as
// read so far. A `KeyRule` adds the way back to text, where the member's type does not tell it.

template <class Read, class Text>
struct KeyRule {
  KeyRule(Read its_read, Text its_text) : read(its_read), text(its_text) {}

  Read read;
  Text text;
};

inline auto between(double low, double high) {
  return [=](const Value& value) { return value.between(low, high); };
}

inline auto integer(std::int64_t low, std::int64_t high) {
  return [=](const Value& value) { return value.integer(low, high); };
}

/// A word, which stands for its place among `words`. The config may not use the one that is `reserved`.
template <class Choice>
auto one_of(const Fields& words, std::string_view reserved = {}) {
  Fields allowed = words;
  std::erase(allowed, reserved);
  return KeyRule(
      [=](const Value& value) {
        return static_cast<Choice>(std::ranges::find(words, allowed[value.choice(allowed)]) - words.begin());
      },
      [=](Choice choice) { return toml_string(words[static_cast<int>(choice)]); });
}

template <class Struct>
auto nested(const KeyTable<Struct>& keys) {
  return KeyRule([&keys](const Value& table) { return keys.read(table); },
                 [&keys](const Struct& from) { return keys.entries(from).in_line(); });
}

// Lines.

template <std::size_t count, class Read, class Write>
struct KeyLine {
  static constexpr std::size_t members = count;
  Fields names;
  Read read;
  Write write;
};

/// Keys that `read(table, into)` and `write(entries, from)` handle in their own way, for so many members.
template <std::size_t members, class Read, class Write>
auto group(const Fields& names, Read read, Write write) {
  return KeyLine<members, Read, Write>{names, read, write};
}

/// The half of a key's line that reads it.
template <class Struct, class Member, class Read>
auto reader(const char* name, Member Struct::*member, Read read) {
  return [=](const Value& table, Struct& into) {
    const auto value = table.get(name);
    if constexpr (std::is_invocable_v<Read, Value, Struct>) {
      if (value) into.*member = read(*value, into);
    } else {
      if (value) into.*member = std::invoke(read, *value);
    }
  };
}

template <class Struct, class Member, class Read, class Text>
auto key(const char* name, Member Struct::*member, const KeyRule<Read, Text>& rule) {
  return group<1>(
      {name}, reader(name, member, rule.read),
      [=, text = rule.text](Entries& entries, const Struct& from) { entries.add(name, from.*member, text); });
}

template <class Struct, class Member, class Read>
auto key(const char* name, Member Struct::*member, Read read) {
  return key(name, member, KeyRule(read, TomlText{}));
}

template <class Condition, class Key>
auto written_if(Condition applies, const Key& line) {
  return group<Key::members>(line.names, line.read, [=](Entries& entries, const auto& from) {
    if (applies(from)) line.write(entries, from);
  });
}

/// A key that is needed, and written, if the lines above it meet the condition.
template <class Condition, class Key>
auto required_if(Condition applies, const Key& line) {
  const auto read = [=](const Value& table, auto& into) {
    if (applies(into)) static_cast<void>(table.require(line.names.front()));
    line.read(table, into);
  };
  return written_if(applies, group<Key::members>(line.names, read, line.write));
}

template <class Key>
auto required(const Key& line) {
  return required_if([](const auto&) { return true; }, line);
}

inline constexpr auto no_step = [](const auto&, const auto&) {};

/// Calls `judge(table, into)`, which refuses what the lines above it cannot mean together, or completes it.
template <class Judge>
auto check(Judge judge) {
  return group<0>({}, judge, no_step);
}

inline auto at_most_one(const Fields& names) {
  return check([=](const Value& table, const auto&) { table.at_most_one_of(names); });
}

/// As a table's first line, the order in which messages offer these keys. A new key needs no place here.
inline auto offered_as(const Fields& names) { return group<0>(names, no_step, no_step); }

}  // namespace carom
