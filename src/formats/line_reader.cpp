#include "formats/line_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/interruption.hpp"
#include "carom/errors.hpp"
#include "carom/system.hpp"
#include "formats/limits.hpp"

namespace carom {

LineReader::LineReader(std::unique_ptr<std::istream> stream, std::string name)
    : stream_(std::move(stream)), name_(std::move(name)) {}

void LineReader::rewind() {
  stream_->clear();
  stream_->seekg(0);
  *this = LineReader(std::move(stream_), std::move(name_));
}

bool LineReader::refill() {
  if (stream_->eof()) return false;
  allow_interruption();
  // Blocks start small, since many files are.
  const std::size_t block = std::clamp<std::size_t>(2 * buffer_.size(), 1 << 10, 1 << 16);
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + block);
  stream_->read(buffer_.data() + kept, block);
  if (stream_->fail() && !stream_->eof()) fail("the file cannot be read past this line");
  buffer_.resize(kept + stream_->gcount());
  return true;
}

std::string_view LineReader::head() {
  if (buffer_.empty()) refill();
  return buffer_;
}

std::string LineReader::whole_text(std::size_t max_bytes) {
  while (refill()) {
    if (buffer_.size() > max_bytes) fail_at(0, "the limit for this format is {} bytes", max_bytes);
  }
  return std::exchange(buffer_, {});
}

bool LineReader::next() {
  if (std::exchange(held_, false)) return true;
  std::size_t length = 0;
  // The byte after the line's end must be in view too, in case the end is CR LF.
  do {
    length += std::strcspn(buffer_.c_str() + start_ + length, "\r\n");
    if (length > max_line_bytes) {
      fail_at(line_number_ + 1, "the line is longer than the limit of {} bytes", max_line_bytes);
    }
  } while (start_ + length + 1 >= buffer_.size() && refill());
  line_ = as_saved_ = {};
  if (start_ == buffer_.size()) return false;

  ++line_number_;
  line_ = as_saved_ = std::string_view(buffer_).substr(start_, length);
  start_ += length;
  if (start_ < buffer_.size()) {
    if (buffer_[start_] == '\0') {
      fail("the file is binary or in UTF-16 (it holds a NUL byte); save it as UTF-8 text");
    }
    start_ += buffer_[start_] == '\r' && buffer_[start_ + 1] == '\n' ? 2 : 1;
  }
  unsigned char bits = 0;
  for (const char c : line_) bits |= static_cast<unsigned char>(c);
  if (bits >= 0x80) replace_typography();
  return true;
}

void LineReader::replace_typography() {
  static constexpr std::pair<std::string_view, std::string_view> plain[] = {
      {"\uFEFF", ""}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2212", "-"}, {"\u201C", "\""}, {"\u201D", "\""}};
  replaced_.clear();
  while (!line_.empty()) {
    const auto* match = std::find_if(std::begin(plain), std::end(plain),
                                     [&](const auto& pair) { return line_.starts_with(pair.first); });
    replaced_ += match == std::end(plain) ? line_.substr(0, 1) : match->second;
    line_.remove_prefix(match == std::end(plain) ? 1 : match->first.size());
  }
  line_ = replaced_;
}

bool LineReader::next_content() {
  while (next()) {
    if (const auto text = line(); !text.empty() && !is_comment(text)) return true;
  }
  return false;
}

void LineReader::pass_over(const std::string& what) {
  const std::size_t start = line().find_first_not_of(",;|` \t");
  if (start == std::string_view::npos) return;
  auto& [first, count] = unused_[what];
  if (count++ == 0) first = fmt::format("line {} ({})", line_number_, in_quotes(line().substr(start)));
}

void LineReader::report_unused(Account& account) {
  for (const auto& [what, lines] : std::exchange(unused_, {})) {
    const std::string more = lines.second > 1 ? fmt::format(" and {} more", lines.second - 1) : "";
    account.notes.push_back(fmt::format("not used, as {}: {}{}", what, lines.first, more));
  }
}

const Fields& LineReader::words() {
  split_words(line_, words_);
  return words_;
}

double LineReader::real(std::string_view field, std::string_view what) {
  if (field.empty()) fail("the value of {} is missing", what);
  const auto value = parse_number(field);
  if (!value) fail("{} is {}, which is not a number", what, in_quotes(field));
  if (!std::isfinite(*value)) fail("{} is {}, which is not a finite number", what, in_quotes(field));
  if (std::abs(*value) > largest_magnitude) {
    fail("{} is {}, and the limit is {}", what, in_quotes(field), largest_magnitude);
  }
  note_decimal_mark(field, what);
  return *value;
}

void LineReader::note_decimal_mark(std::string_view field, std::string_view what) {
  const auto* mark = std::find_if(field.begin(), field.end(), [](char c) { return c == '.' || c == ','; });
  has_whole_numbers_ = has_whole_numbers_ || mark == field.end();
  if (mark == field.end()) return;
  if (std::exchange(decimal_mark_, *mark) == (*mark == '.' ? ',' : '.')) {
    fail("{} is {}, but earlier numbers have the other decimal mark; use one, and no thousands separators",
         what, in_quotes(field));
  }
  if (has_plain_decimals_) return;
  const auto* first = field.begin() + field.find_first_not_of("+-");
  has_plain_decimals_ = field.end() - mark != 4 || mark == first || mark - first > 3 || *first == '0' ||
                        field.find_first_of("eEdD") != std::string_view::npos;
  if (grouped_.empty()) std::tie(grouped_, grouped_line_) = std::pair{field, line_number_};
}

void LineReader::check_thousands(char separator) const {
  if (has_plain_decimals_ || grouped_.empty()) return;
  // Spreadsheets separate by semicolons where the decimal mark is a comma.
  const bool is_usual_mark = (decimal_mark_ == ',') == (separator == ';');
  if (is_usual_mark || (decimal_mark_ == '.' && !has_whole_numbers_)) return;
  fail_at(grouped_line_,
          "{} may have a thousands separator; write the numbers without one, or a "
          "decimal with a fourth digit",
          in_quotes(grouped_));
}

double LineReader::positive(std::string_view field, std::string_view what) {
  const double value = real(field, what);
  if (value <= 0) fail("{} is {}, but must be positive", what, in_quotes(field));
  if (value < smallest_magnitude)
    fail("{} is {}, and the limit is {}", what, in_quotes(field), smallest_magnitude);
  return value;
}

std::int64_t LineReader::integer(std::string_view field, std::string_view what) {
  // An id says nothing of how the other numbers are written.
  const bool had_whole_numbers = has_whole_numbers_;
  const double value = real(field, what);
  has_whole_numbers_ = had_whole_numbers;
  if (value != std::floor(value) || std::abs(value) >= 0x1p53) {
    fail("{} is {}, but must be a whole number below 2^53", what, in_quotes(field));
  }
  return static_cast<std::int64_t>(value);
}

std::size_t LineReader::count(std::string_view field) {
  const std::int64_t value = integer(field, "the number of particles");
  if (value < 0 || static_cast<std::size_t>(value) > max_particles) {
    fail("the number of particles is {}, and the limit is {}", value, max_particles);
  }
  return value;
}

void LineReader::refuse_line(std::int64_t line, fmt::string_view format, fmt::format_args args) const {
  const std::string cause = fmt::vformat(format, args);
  throw InputError(line > 0 ? fmt::format("{}:{}: {}", name_, line, cause) : name_ + ": " + cause);
}

}  // namespace carom
