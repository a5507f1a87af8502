#include "formats/size_parts.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "formats/limits.hpp"

namespace carom {
namespace {

/// Runs of letters and digits in lower case, and each sign of percent or comparison, with spaces between
/// them.
std::string spaced_words(std::string_view name) {
  std::string spaced;
  for (const char c : folded(name)) {
    const bool in_word = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80) != 0;
    spaced += c == '%' || c == '<' || c == '>' ? std::string{' ', c, ' '} : std::string(1, in_word ? c : ' ');
  }
  return spaced;
}

double total_of(const std::vector<ShareRow>& rows) {
  return std::accumulate(rows.begin(), rows.end(), 0.0, [](double sum, auto row) { return sum + row.share; });
}

/// What a cumulative column reaches when it covers everything.
double whole_of(const std::vector<ShareRow>& rows, const ShareName& name, const LineReader& lines) {
  const ShareRow most = std::ranges::max(rows, {}, &ShareRow::share);
  if (most.share > 100.5) {
    lines.fail_at(most.line, "the cumulative share is {}; give it in percent, or as a fraction", most.share);
  }
  // Rounded shares may add up to a little over the whole.
  return std::max(most.share, name.in_percent || most.share > 1.005 ? 100.0 : 1.0);
}

/// Turns each row's share into the part that is finer than its diameter, and returns the whole.
double accumulate_passing(std::vector<ShareRow>& rows, const ShareName& name, Reading reading,
                          const LineReader& lines) {
  if (reading != Reading::retained) {
    const double whole = whole_of(rows, name, lines);
    for (ShareRow& row : rows) row.share = reading == Reading::oversize ? whole - row.share : row.share;
    return whole;
  }
  // Percentages that fall short of 100 by more than their rounding leave out the pan.
  const double total = total_of(rows);
  if (name.in_percent && total > 105) {
    lines.fail_at(
        0, "the shares retained add up to {:.6g}%; if they are cumulative, set sizes.reading = \"oversize\"",
        total);
  }
  double passed = name.in_percent && rows[0].diameter > 0 && total < 99.5 ? 100 - total : 0;
  for (ShareRow& row : rows) passed += std::exchange(row.share, passed);
  return passed;
}

void make_sieve_classes(std::vector<ShareRow> rows, const ShareName& name, const LineReader& lines,
                        SizeTable& table) {
  const double whole = accumulate_passing(rows, name, table.reading, lines);
  if (rows[0].diameter == 0) rows.erase(rows.begin());
  if (rows.empty()) lines.fail_at(0, "the table needs a sieve");
  table.classes.push_back({rows[0].diameter, rows[0].diameter, rows[0].share});
  for (std::size_t k = 1; k < rows.size(); ++k) {
    const ShareRow& fine = rows[k - 1];
    const ShareRow& coarse = rows[k];
    if (coarse.share < fine.share) {
      lines.fail_at(coarse.line,
                    "read as \"{}\", less passes the size {} than the size {}; "
                    "check the numbers, or set sizes.reading",
                    reading_words[static_cast<int>(table.reading)], coarse.diameter, fine.diameter);
    }
    table.classes.push_back({fine.diameter, coarse.diameter, coarse.share - fine.share});
  }
  table.classes.push_back({rows.back().diameter, rows.back().diameter, whole - rows.back().share});

  const auto warn = [&](const SizeClass& end, const char* where) {
    if (end.share <= 0) return;
    table.account.warn("the {:.3g}% that {} sieve is given its size, {}", 100 * end.share / whole, where,
                       end.low);
  };
  warn(table.classes.front(), "passes the finest");
  warn(table.classes.back(), "stays on the coarsest");
}

}  // namespace

ShareName share_name(std::string_view name) {
  const std::string spaced = spaced_words(name);
  const Fields words = words_of(spaced);
  std::string vocabulary =
      "of by in the than on size sieve particle particles grains beads total g gm grams kg mg "
      "density diff differential chan channel soil";
  const auto has = [&](std::string_view list) {
    (vocabulary += ' ') += list;
    return std::ranges::any_of(words, [&](auto word) { return is_among(word, list); });
  };
  ShareName result;
  result.in_percent = has("% percent percentage pct");
  const bool relative =
      has("fraction share frequency freq probability proportion relative") || result.in_percent;
  const bool number =
      has("number numbers num count counts n") || (has("no") && has("of")) || words == Fields{"particles"};
  const bool volume = has("volume vol mass weight wt");
  const bool passing = has("passing passed pass finer undersize under below smaller <");
  const bool oversize = has("oversize over above coarser larger >");
  const bool retained = has("retained");
  const bool cumulative = has("cumulative cum cumul");
  // Light scattering weighs by intensity, and ISO 9276 tells its curves apart by letter case alone.
  const bool other = has("intensity pdf cdf q0 q3 p0 p3");
  // Any further word, as in "Coordination number", makes it a property of each particle.
  if (!std::ranges::all_of(words, [&](auto word) { return is_among(word, vocabulary); })) return {};

  result.is_absolute = !relative;
  if (other || (number && volume) || (number && (oversize || retained))) {
    result.is_share = true;
  } else if (passing || (cumulative && !retained && !oversize && (number || volume))) {
    result.reading = number ? Reading::passing_by_number : Reading::passing;
  } else if (oversize || retained) {
    result.reading = oversize || cumulative ? Reading::oversize : Reading::retained;
  } else if (number || (volume && relative)) {
    result.reading = number ? Reading::number : Reading::volume;
  }
  result.is_share = result.is_share || result.reading || relative || cumulative;
  return result;
}

void make_classes(std::vector<ShareRow> rows, const ShareName& name, const LineReader& lines,
                  SizeTable& table) {
  std::ranges::stable_sort(rows, {}, &ShareRow::diameter);
  const bool are_counts =
      table.reading == Reading::number && name.is_absolute &&
      std::ranges::all_of(rows, [](auto row) { return row.share == std::floor(row.share); });
  for (std::size_t k = 1; k < rows.size() && !are_counts; ++k) {
    if (rows[k].diameter != rows[k - 1].diameter) continue;
    lines.fail_at(rows[k].line,
                  "the size {} is on line {} too; if these are several samples, choose one with {}",
                  rows[k].diameter, rows[k - 1].line, choice_advice("sample"));
  }
  for (std::size_t k = 1; k < rows.size(); ++k) {
    if (rows[k].diameter < rows[k - 1].up_to) lines.fail_at(rows[k].line, "this class overlaps another");
  }
  const bool by_upper = rows.front().is_bound;
  if (table.reading > Reading::volume) {
    make_sieve_classes(rows, name, lines, table);
  } else if (by_upper || rows.back().is_bound) {
    for (std::size_t k = 1; k < rows.size(); ++k)
      table.classes.push_back({rows[k - 1].diameter, rows[k].diameter, rows[by_upper ? k : k - 1].share});
  } else {
    for (const ShareRow& row : rows)
      table.classes.push_back({row.diameter, std::max(row.diameter, row.up_to), row.share});
  }
  std::erase_if(table.classes, [](const SizeClass& one) { return one.share < smallest_magnitude; });
  if (table.classes.empty()) lines.fail_at(0, "every share is zero");
  if (are_counts) table.particles = static_cast<std::size_t>(std::min(total_of(rows), 1e15));
}

}  // namespace carom
