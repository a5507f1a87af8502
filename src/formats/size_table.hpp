#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>

#include "carom/config.hpp"
#include "formats/columns.hpp"

namespace carom {

using Reading = Sizes::Reading;

/// The words of the key `sizes.reading`, in the order of `Reading`.
inline const Fields reading_words{"list",     "number",  "volume", "passing", "passing_by_number",
                                  "retained", "oversize"};

/// Particles from one diameter to another, with their share spread uniformly in log d. The two may be equal.
struct SizeClass {
  double low = 0;
  double high = 0;
  /// Positive, in any unit.
  double share = 0;
};

/// A file of sizes: either one diameter a particle, or classes with their shares.
struct SizeTable {
  Reading reading = Reading::list;
  /// Of a list, in the file's order.
  std::vector<double> diameters;
  /// Of any other reading, from fine to coarse.
  std::vector<SizeClass> classes;
  /// How many particles the file speaks of, if it lists or counts them.
  std::optional<std::size_t> particles;
  Account account;

  /// Whether the shares are of volume or mass, and not of number.
  [[nodiscard]] bool by_volume() const {
    return reading != Reading::list && reading != Reading::number && reading != Reading::passing_by_number;
  }
};

/// Without a `reading`, the header must tell it. Throws `InputError`.
SizeTable read_size_table(const std::filesystem::path& path, std::optional<Reading> reading = {},
                          const ColumnChoices& choices = {});
SizeTable read_size_table(std::unique_ptr<std::istream> stream, const std::filesystem::path& name,
                          std::optional<Reading> reading = {}, const ColumnChoices& choices = {});

/// Whether the file is meant as sizes and not as a start: it has a column of sizes but no positions, has
/// its sizes in a row, or is one number a line.
bool holds_only_sizes(const std::filesystem::path& path, const ColumnChoices& choices);

}  // namespace carom
