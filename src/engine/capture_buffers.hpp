#pragma once

#include "carom/device.hpp"
#include "engine/shell_table.hpp"
#include "engine/store/captures.hpp"

namespace carom {

/// Owns the device memory behind `Captures`.
class CaptureBuffers {
 public:
  /// Takes the captures and the bonds. Each row gets room for `spare` more partners. The table must outlive
  /// it.
  void load(Device& device, const Interactions& interactions, const ShellTable& table, int spare);
  /// Makes room for at least so many entries, and loses those that it has.
  void grow(Device& device, std::size_t entries);

  [[nodiscard]] Captures view() const {
    return {starts_.data(), entries_.data(), static_cast<int>(entries_.size())};
  }
  [[nodiscard]] std::vector<Capture> download() const;

 private:
  const ShellTable* table_ = nullptr;
  Buffer<int> starts_;
  Buffer<CaptureEntry> entries_;
};

}  // namespace carom
