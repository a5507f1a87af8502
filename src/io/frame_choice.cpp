#include "io/frame_choice.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "carom/errors.hpp"

namespace carom {
namespace {

using Part = std::optional<std::int64_t>;

std::vector<Part> split_slice(const std::string& choice) {
  std::string_view rest = choice;
  if (choice == "last") rest = "-1";
  if (choice == "all") rest = ":";
  std::vector<Part> parts;
  for (;;) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    parts.push_back(end == rest.data() ? std::nullopt : Part(value));
    rest.remove_prefix(end - rest.data());
    const bool bad = error == std::errc::result_out_of_range || parts.size() > 3 || choice.empty();
    if (rest.empty() && !bad) return parts;
    if (bad || rest.front() != ':') {
      throw InputError("--frames " + choice + ": expected last, all, an index, or a slice A:B:STEP");
    }
    rest.remove_prefix(1);
  }
}

}  // namespace

std::vector<std::int64_t> choose_frames(const std::string& choice, std::int64_t count) {
  std::vector<Part> parts = split_slice(choice);
  const auto from_start = [count](std::int64_t index) { return index < 0 ? index + count : index; };
  std::vector<std::int64_t> frames;
  if (parts.size() == 1) {
    const std::int64_t index = from_start(parts[0].value_or(0));
    if (index >= 0 && index < count) frames.push_back(index);
  } else {
    parts.resize(3);
    const std::int64_t step = std::clamp(parts[2].value_or(1), -count - 1, count + 1);
    if (step == 0) throw InputError("--frames " + choice + ": the step cannot be 0");
    const std::int64_t low = step > 0 ? 0 : -1;
    const std::int64_t high = low + count;
    const auto bound = [&](Part part, std::int64_t absent) {
      return part ? std::clamp(from_start(*part), low, high) : absent;
    };
    const std::int64_t end = bound(parts[1], step > 0 ? high : low);
    for (std::int64_t index = bound(parts[0], step > 0 ? low : high); step > 0 ? index < end : index > end;
         index += step) {
      frames.push_back(index);
    }
  }
  if (frames.empty()) {
    throw InputError("--frames " + choice + " picks none of the " + std::to_string(count) + " frames");
  }
  return frames;
}

}  // namespace carom
