#include "report/viewer/columns.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace carom::report {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view part = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t k = 0; k < 3; ++k)
      bits = bits << 8 | (k < part.size() ? static_cast<unsigned char>(part[k]) : 0);
    for (std::size_t k = 0; k < 4; ++k) text += k <= part.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
  }
  return text;
}

Json ColumnStore::add(std::span<const double> values) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  bool are_whole = true;
  bool has_gaps = false;
  for (const double value : values) {
    has_gaps = has_gaps || !std::isfinite(value);
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
    are_whole = are_whole && value == std::floor(value);
  }
  if (low > high) return nullptr;
  if (low == high && !has_gaps) return {{"low", low}, {"high", high}, {"step", 0}, {"width", 0}};

  const int width = are_whole && high - low < 255 ? 1 : 2;
  const int no_value = (1 << 8 * width) - 1;
  const double step = low == high || (are_whole && high - low < no_value) ? 1 : (high - low) / (no_value - 1);
  std::string codes;
  for (const double value : values) {
    const long code = std::isfinite(value) ? std::lround((value - low) / step) : no_value;
    for (int byte = 0; byte < width; ++byte) codes += static_cast<char>(code >> 8 * byte & 255);
  }
  const auto [entry, is_new] = indices_.emplace(base64(codes), indices_.size());
  if (is_new) bytes_ += entry->first.size() + std::string_view(R"("",)").size();
  return {{"low", low}, {"high", high}, {"step", step}, {"width", width}, {"array", entry->second}};
}

Json ColumnStore::arrays() const {
  Json all = Json::array();
  for (const auto& [text, index] : indices_) all[index] = text;
  return all;
}

}  // namespace carom::report
