#include "formats/decoder.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>

namespace carom {
namespace {

/// zlib, bzip2 and xz share the names in their states, and each has a status for a part and one for the end.
template <class State, class Start, class Step, class End>
Decoder decoder_like_zlib(Start start, Step step, End end, int part, int all) {
  const std::shared_ptr<State> state(new State{}, [end](State* used) {
    end(used);
    delete used;
  });
  if (start(state.get()) != 0) throw std::bad_alloc();
  return [=](std::span<char>& input, std::span<char>& room) {
    state->next_in = reinterpret_cast<decltype(state->next_out)>(input.data());
    state->avail_in = input.size();
    state->next_out = reinterpret_cast<decltype(state->next_out)>(room.data());
    state->avail_out = room.size();
    const int status = step(state.get());
    input = input.last(state->avail_in);
    room = room.last(state->avail_out);
    return status == part ? Decoded::part : status == all ? Decoded::all : Decoded::damage;
  };
}

Decoder zstd_decoder() {
  const std::shared_ptr<ZSTD_DCtx> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!state) throw std::bad_alloc();
  return [=](std::span<char>& input, std::span<char>& room) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state.get(), &to, &from);
    input = input.subspan(from.pos);
    room = room.subspan(to.pos);
    return ZSTD_isError(status) != 0 ? Decoded::damage : status == 0 ? Decoded::all : Decoded::part;
  };
}

Decoder gzip_decoder() {
  // The 16 asks for gzip's header and checksum.
  return decoder_like_zlib<z_stream>([](auto* state) { return inflateInit2(state, 16 + MAX_WBITS); },
                                     [](auto* state) { return inflate(state, Z_NO_FLUSH); }, inflateEnd, Z_OK,
                                     Z_STREAM_END);
}

Decoder bzip2_decoder() {
  return decoder_like_zlib<bz_stream>([](auto* state) { return BZ2_bzDecompressInit(state, 0, 0); },
                                      BZ2_bzDecompress, BZ2_bzDecompressEnd, BZ_OK, BZ_STREAM_END);
}

Decoder xz_decoder() {
  // xz allows padding between streams, so its library is left to join them.
  return decoder_like_zlib<lzma_stream>(
      [](auto* state) { return lzma_stream_decoder(state, UINT64_MAX, LZMA_CONCATENATED); },
      [](auto* state) { return lzma_code(state, state->avail_in == 0 ? LZMA_FINISH : LZMA_RUN); }, lzma_end,
      LZMA_OK, LZMA_STREAM_END);
}

}  // namespace

DecoderMaker decoder_for(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return gzip_decoder;
  if (head.starts_with("BZh")) return bzip2_decoder;
  if (head.starts_with("\3757zXZ")) return xz_decoder;
  if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18")) return zstd_decoder;
  return nullptr;
}

}  // namespace carom
