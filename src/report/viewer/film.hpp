#pragma once

#include <functional>

#include "io/result_reader.hpp"

namespace carom::report {

/// The frames to show. They have the same particles and bonds, and are read one at a time.
struct Footage {
  std::size_t count = 0;
  std::function<StoredFrame(std::size_t)> frame;
  /// By the frames' `stage`. Empty if they belong to none.
  std::vector<std::string> stage_names{};
};

struct FilmLimits {
  std::size_t particles = 200'000;
  std::size_t bonds = 200'000;
  std::size_t frames = 500;
  /// Of the JSON.
  std::size_t bytes = 10'000'000;
};

struct Film {
  /// What page/film.js reads. It has no "<", so it cannot end the element that holds it.
  std::string json;
  /// Says how much of the footage it has.
  std::string extent;
};

/// `last` is the footage's last frame.
Film film_of(const Footage& footage, const StoredFrame& last, const FilmLimits& limits = {});

/// Such as "Stage melt, at time 5".
std::string frame_title(const Footage& footage, const StoredFrame& frame);

}  // namespace carom::report
