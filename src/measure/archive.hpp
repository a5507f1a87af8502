#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "carom/device.hpp"
#include "carom/errors.hpp"

namespace carom::measure {

/// Saves or restores plain values as 64-bit words. One `transfer` function describes both directions, so the
/// two cannot disagree.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::span<const std::uint64_t> words) : restoring_(true), unread_(words) {}

  [[nodiscard]] bool restoring() const { return restoring_; }
  [[nodiscard]] bool exhausted() const { return unread_.empty(); }
  std::vector<std::uint64_t> take() { return std::move(written_); }

  static void require(bool fits) {
    if (!fits) throw InputError("the checkpoint's measurements do not match those of the stage");
  }

  template <class T>
  void value(T& one) {
    values(std::span<T>(&one, 1));
  }

  /// For an array whose size follows from the config.
  template <class T>
  void values(std::span<T> array) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 8 == 0);
    const std::size_t words = array.size_bytes() / 8;
    if (words == 0) return;
    if (restoring_) {
      require(words <= unread_.size());
      std::memcpy(static_cast<void*>(array.data()), unread_.data(), array.size_bytes());
      unread_ = unread_.subspan(words);
    } else {
      written_.resize(written_.size() + words);
      std::memcpy(&written_[written_.size() - words], array.data(), array.size_bytes());
    }
  }

  template <class T>
  void values(Buffer<T>& buffer) {
    std::vector<T> copy = restoring_ ? std::vector<T>(buffer.size()) : buffer.download();
    values(std::span(copy));
    if (restoring_) buffer.upload(copy);
  }

  /// Saves a number of things that follow, or returns the saved one.
  std::size_t count(std::size_t things) {
    std::uint64_t word = things;
    value(word);
    require(!restoring_ || word <= unread_.size());
    return word;
  }

  /// For an array that grows during the stage.
  template <class T>
  void growing(std::vector<T>& array) {
    array.resize(count(array.size()));
    values(std::span(array));
  }

  /// Saves a name, or returns the saved one.
  std::string name(std::string_view text) {
    std::vector<std::array<char, 8>> words(text.size() / 8 + 1);
    std::memcpy(words.data(), text.data(), text.size());
    growing(words);
    const std::string_view padded(reinterpret_cast<const char*>(words.data()), 8 * words.size());
    return std::string(padded.substr(0, padded.find('\0')));
  }

  /// Puts a length before what `transfer` saves, which it must then restore to the last word.
  template <class Transfer>
  void section(const Transfer& transfer) {
    const std::size_t length = count(0);
    const std::size_t before = restoring_ ? unread_.size() : written_.size();
    transfer();
    if (restoring_) return require(before - unread_.size() == length);
    written_[before - 1] = written_.size() - before;
  }

 private:
  bool restoring_ = false;
  std::span<const std::uint64_t> unread_;
  std::vector<std::uint64_t> written_;
};

}  // namespace carom::measure
