#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <istream>
#include <map>
#include <memory>

#include "formats/account.hpp"
#include "formats/text.hpp"

namespace carom {

/// The lines of a UTF-8 file with any line ends, and the numbers in them. Its errors name the current line.
class LineReader {
 public:
  LineReader(std::unique_ptr<std::istream> stream, std::string name);

  /// The first kilobyte, if called before any move.
  std::string_view head();
  /// All of the file as it is, in place of any move.
  std::string whole_text(std::size_t max_bytes);
  /// Moves to the next line. False at the end of the file.
  bool next();
  /// Moves to the next line that is neither blank nor a comment.
  bool next_content();
  /// Makes the next move stay on this line.
  void put_back() { held_ = true; }
  void rewind();
  /// Goes to the end, where a compressed file has its checksum.
  void verify_rest() { stream_->rdbuf()->pubseekoff(0, std::ios::end); }
  /// Records that the current line is not used, being `what`, such as "a title".
  void pass_over(const std::string& what);
  /// Moves that record into the account.
  void report_unused(Account& account);

  /// Trimmed, and valid until the next move.
  [[nodiscard]] std::string_view line() const { return trim(line_); }
  /// With its leading tabs, which in a table are empty cells.
  [[nodiscard]] std::string_view whole_line() const { return line_; }
  /// Before no-break spaces, curly quotes and minus signs were made plain.
  [[nodiscard]] std::string_view line_as_saved() const { return as_saved_; }
  /// The line split at white space, up to a comment.
  const Fields& words();
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  /// For a caller that returns to lines it has kept, once all are read.
  void speak_of_line(std::int64_t number) { line_number_ = number; }

  /// A finite number. `what` names it in a refusal.
  double real(std::string_view field, std::string_view what);
  double positive(std::string_view field, std::string_view what);
  std::int64_t integer(std::string_view field, std::string_view what);
  /// A number of particles, within the limit.
  std::size_t count(std::string_view field);
  /// Refuses numbers such as 1,234, unless another number or the `separator` of the cells shows that their
  /// mark is a decimal one.
  void check_thousands(char separator) const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    refuse_line(line_number_, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  [[noreturn]] void fail_at(std::int64_t line, fmt::format_string<Args...> format, Args&&... args) const {
    refuse_line(line, format, fmt::make_format_args(args...));
  }

 private:
  [[noreturn]] void refuse_line(std::int64_t line, fmt::string_view format, fmt::format_args args) const;
  bool refill();
  void replace_typography();
  void note_decimal_mark(std::string_view field, std::string_view what);

  std::unique_ptr<std::istream> stream_;
  std::string name_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::string_view line_;
  std::string_view as_saved_;
  std::string replaced_;
  Fields words_;
  std::int64_t line_number_ = 0;
  bool held_ = false;
  /// The decimal mark of the numbers so far. A file that has both may be grouping thousands.
  char decimal_mark_ = 0;
  bool has_plain_decimals_ = false;
  bool has_whole_numbers_ = false;
  /// The first number whose mark may group thousands.
  std::string grouped_;
  std::int64_t grouped_line_ = 0;
  /// By what they are: the first of the unused lines, and their number.
  std::map<std::string, std::pair<std::string, std::size_t>> unused_;
};

}  // namespace carom
