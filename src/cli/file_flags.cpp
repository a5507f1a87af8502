#include "cli/file_flags.hpp"

#include "setup/config/sections.hpp"

namespace carom::cli {
namespace {

std::string quantity_in(std::string_view flag) { return std::string(trim(flag.substr(0, flag.find('=')))); }

/// A shell strips quotes, so all but a whole number or `false` is a name.
Setting column_setting(const std::string& flag) {
  const std::string origin = "--column " + flag;
  if (flag.find('=') == std::string::npos) refuse(origin, "expected QUANTITY=COLUMN, such as diameter=2");
  const std::string value(trim(std::string_view(flag).substr(flag.find('=') + 1)));
  const bool is_toml = value == "false" || value.starts_with('"') ||
                       (!value.empty() && value.find_first_not_of("0123456789") == std::string::npos);
  return parse_toml(toml_key(quantity_in(flag)) + '=' + (is_toml ? value : toml_string(value)),
                    [&](std::size_t) { return std::string(origin); })
      .items.at(0);
}

}  // namespace

Option FileFlags::column_option() {
  return {"--column",
          "What a column of a text file holds, by its name or its number from 1, such as diameter=2",
          &columns_, "QUANTITY=COLUMN"};
}

Option FileFlags::atom_style_option() {
  return {"--atom-style", "That of a LAMMPS data file which does not say", &atom_style_, "STYLE"};
}

Option FileFlags::reading_option() {
  return {"--reading", "What the rows of a size table are: " + joined(reading_words, ", "), &reading_,
          "WORD"};
}

bool FileFlags::are_among(const Fields& quantities) const {
  return std::ranges::all_of(
      columns_, [&](const auto& flag) { return std::ranges::count(quantities, quantity_in(flag)) > 0; });
}

FileKeys FileFlags::keys(const Fields& quantities) const {
  Setting table;
  for (const std::string& flag : columns_) {
    if (table.find(quantity_in(flag)) != nullptr) refuse("--column " + flag, "that quantity is given twice");
    table.items.push_back(column_setting(flag));
  }
  return {read_columns({table, "columns"}, quantities), atom_style_};
}

std::optional<Reading> FileFlags::reading() const {
  if (reading_.empty()) return std::nullopt;
  Setting word;
  word.kind = Setting::Kind::text;
  word.origin = "--reading";
  word.text = reading_;
  return static_cast<Reading>(Value(word, "the reading").choice(reading_words));
}

void FileFlags::refuse_for_result(const std::string& file) const {
  if (!columns_.empty() || !atom_style_.empty() || !reading_.empty())
    refuse(file, "a result needs no --column, --atom-style or --reading");
}

}  // namespace carom::cli
