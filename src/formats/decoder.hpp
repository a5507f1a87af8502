#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

// Each format's own library, since those verify its checksums.

namespace carom {

enum class Packer { gzip, bzip2, xz, zstd };

/// By a file's first bytes.
std::optional<Packer> packer_of(std::string_view head);

enum class Decoded { part, all, damage };

/// Unpacks one stream: each call takes bytes off the front of `input`, and fills the front of `room`.
using Decoder = std::function<Decoded(std::span<char>& input, std::span<char>& room)>;

Decoder make_decoder(Packer packer);

}  // namespace carom
