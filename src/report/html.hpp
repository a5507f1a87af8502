#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace carom::report {

/// Markup. Text becomes markup only through the functions here, which escape it.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }
};

/// In every page, so that a report can be told from other files.
inline constexpr std::string_view generator_mark = R"(<meta name="generator" content="Carom)";

std::string escape(std::string_view text);

/// An element that holds text, or other elements. The tag and the class are ours, never a user's.
Html element(const char* tag, std::string_view text, const char* css_class = "");
Html element(const char* tag, const Html& content, const char* css_class = "");

struct Tile {
  std::string label;
  std::string value;
};

/// Headline figures in a row.
Html tiles(const std::vector<Tile>& figures);
/// The first row is the header.
Html table(const std::vector<std::vector<std::string>>& rows);
/// Content that is hidden until its title is clicked.
Html folded(std::string_view title, const Html& content);
Html config_section(std::string_view toml);
/// A whole page that can load nothing, and run no script but the viewer's.
Html document(std::string_view title, const Html& body);
/// The same, with a heading and a footer.
Html page(std::string_view kind, std::string_view title, const Html& body, std::string_view version);

/// Rounded to the second digit of the error, if there is one.
std::string number(double value, std::optional<double> error = {});
/// With thousands apart.
std::string count(std::int64_t value);
/// A JSON name as words: "mean_free_time" gives "mean free time".
std::string words(std::string name);

}  // namespace carom::report
