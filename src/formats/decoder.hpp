#pragma once

#include <functional>
#include <span>
#include <string_view>

// Each format's own library, since those verify its checksums.

namespace carom {

enum class Decoded { part, all, damage };

/// Unpacks one stream: each call takes bytes off the front of `input`, and fills the front of `room`.
using Decoder = std::function<Decoded(std::span<char>& input, std::span<char>& room)>;

using DecoderMaker = Decoder (*)();

/// For gzip, bzip2, xz or zstd, by a file's first bytes; null for any other file.
DecoderMaker decoder_for(std::string_view head);

}  // namespace carom
