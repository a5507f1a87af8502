#pragma once

#include <bit>
#include <cstring>

#include "carom/errors.hpp"
#include "io/checkpoint.hpp"

// The bodies of the checkpoint formats, and what their parsers share.

namespace carom::stored {

static_assert(std::endian::native == std::endian::little);

using Sink = std::function<void(Bytes)>;

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw RunError(otherwise);
}

/// Takes values off the front of some bytes, and throws `RunError` where those run out.
class Cursor {
 public:
  explicit Cursor(Bytes bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  Bytes take(std::uint64_t size) {
    require(size <= rest_.size(), "it is cut short");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <class T>
  T take() {
    static_assert(std::is_trivially_copyable_v<T>);
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  /// A length, and that many bytes.
  Bytes take_block() { return take(take<std::uint64_t>()); }

  std::string take_text() {
    const Bytes block = take_block();
    return {reinterpret_cast<const char*>(block.data()), block.size()};
  }

 private:
  Bytes rest_;
};

Checkpoint decode_format_1(Cursor body);

void encode_format_2(const Checkpoint& checkpoint, const Sink& sink);
/// `name` is the file's, for messages.
Checkpoint decode_format_2(Cursor body, const std::string& name);

}  // namespace carom::stored
