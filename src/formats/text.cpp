#include "formats/text.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <locale>
#include <memory>

#include "formats/limits.hpp"

namespace carom {
namespace {

/// As Python splits words, which includes the ASCII separators 0x1C to 0x1F.
bool is_space(char c) { return (c >= 0x1C && c <= ' ') || (c >= '\t' && c <= '\r'); }
bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7F; }

/// The length in bytes of the first `characters` characters, or of as many as are valid UTF-8.
std::size_t valid_prefix(std::string_view text, std::size_t characters) {
  const std::u8string bytes(text.begin(), text.end());
  std::mbstate_t state{};
  return std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .length(state, bytes.data(), bytes.data() + bytes.size(), characters);
}

std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Text that is not UTF-8 stays as it is.
std::string normalised(std::string_view text, utf8proc_uint8_t* (*form)(const utf8proc_uint8_t*)) {
  const std::string given(text);
  const std::unique_ptr<void, void (*)(void*)> result(
      form(reinterpret_cast<const utf8proc_uint8_t*>(given.c_str())), std::free);
  return result ? static_cast<const char*>(result.get()) : given;
}

/// Whether a spreadsheet may take a cell that starts so for a formula, or drop its first character.
bool needs_apostrophe(std::string_view cell) { return cell.find_first_of("=+-@' \t\"") == 0; }

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = std::tolower(c, std::locale::classic());
  return result;
}

std::string printable(std::string_view text) {
  std::string shown(text.substr(0, valid_prefix(text, 60)));
  std::replace(shown.begin(), shown.end(), '\t', ' ');
  std::replace_if(shown.begin(), shown.end(), is_control, '?');
  return shown.size() < text.size() ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) { return '\'' + printable(text) + '\''; }

std::string composed(std::string_view name) { return normalised(name, utf8proc_NFC); }

std::string folded(std::string_view name) { return normalised(lower_case(name), utf8proc_NFKC_Casefold); }

bool is_printable_name(std::string_view text) {
  return !text.empty() && text.size() <= max_name_bytes && valid_prefix(text, text.size()) == text.size() &&
         std::none_of(text.begin(), text.end(), is_control);
}

bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) return line.starts_with("```");
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::none_of(errors.begin(), errors.end(),
                      [&](const char* error) { return line.starts_with(error); });
}

std::string_view comment_of(std::string_view line) {
  return line.find('#') == std::string_view::npos ? "" : trim(line.substr(line.find('#') + 1));
}

void split_words(std::string_view line, Fields& words) {
  words.clear();
  const char* next = line.data();
  const char* const end = next + line.size();
  for (;;) {
    while (next != end && is_space(*next)) ++next;
    if (next == end || (*next == '#' && is_comment({next, end}))) return;
    const char* const start = next++;
    while (next != end && !is_space(*next) && *next != '#') ++next;
    words.emplace_back(start, next);
  }
}

Fields words_of(std::string_view line) {
  Fields words;
  split_words(line, words);
  return words;
}

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(words_of(list), word) > 0;
}

std::string csv_cell(std::string_view text) {
  std::string cell;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // Where a spreadsheet splits at semicolons or tabs, it heeds no quotes that began before them.
    if ((at == 0 || text[at - 1] == ';' || text[at - 1] == '\t') && needs_apostrophe(text.substr(at)))
      cell += '\'';
    cell.append(text[at] == '"' ? 2 : 1, text[at]);
  }
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string without_apostrophes(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const bool may_guard = cell[at] == '\'' && (at == 0 || cell[at - 1] == ';');
    if (!may_guard || !needs_apostrophe(cell.substr(at + 1))) text += cell[at];
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto value = parse_plain_number(text)) return value;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain(text);
  std::replace(plain.begin(), plain.end(), ',', '.');
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  return parse_plain_number(plain);
}

}  // namespace carom
