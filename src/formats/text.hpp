#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

using Fields = std::vector<std::string_view>;

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

template <class Texts>
std::string joined(const Texts& texts, std::string_view separator) {
  std::string result;
  for (const auto& text : texts) (result += text) += separator;
  return result.substr(0, result.size() - std::min(result.size(), separator.size()));
}

/// Cut short and without control characters: fit for a message.
std::string printable(std::string_view text);
std::string in_quotes(std::string_view text);

/// Unicode's NFC, in which an accented letter is the same whether it was saved as one character or as two.
std::string composed(std::string_view name);
/// Also without letter case, invisible characters and variants such as the no-break space.
std::string folded(std::string_view name);

/// Whether the text is valid UTF-8, neither empty nor long, and free of control characters.
bool is_printable_name(std::string_view text);

/// A line that starts with # or a Markdown code fence. A spreadsheet's error value, such as #N/A, is data.
bool is_comment(std::string_view line);

/// What follows the first #, trimmed.
std::string_view comment_of(std::string_view line);

/// Splits at white space, up to a comment.
void split_words(std::string_view line, Fields& words);
Fields words_of(std::string_view line);
bool is_among(std::string_view word, std::string_view list);

/// With the quotes that CSV needs, and the apostrophes that keep a spreadsheet from finding a formula in it.
std::string csv_cell(std::string_view text);
/// Takes those apostrophes off again.
std::string without_apostrophes(std::string_view cell);

/// A number as C, Fortran or a spreadsheet writes it, with a decimal point or comma. NaN and infinity count.
std::optional<double> parse_number(std::string_view text);

}  // namespace carom
