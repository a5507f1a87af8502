#include "shared_queue.cuh"

#include <cstring>
#include <utility>

namespace carom::cuda {
namespace {

/// Moves as much of a copy to the list as one parcel has room for, and returns that part.
Copy move_part(Copy& rest, Copies& copies) {
  if (copies.count == Copies::room) return {};
  const Copy part{rest.to, rest.from, std::min(rest.bytes, Dispatcher::parcel_bytes - copies.parcel_bytes())};
  if (part.bytes > 0) copies.each[copies.count++] = part;
  rest = {static_cast<std::byte*>(rest.to) + part.bytes,
          static_cast<const std::byte*>(rest.from) + part.bytes, rest.bytes - part.bytes};
  return part;
}

}  // namespace

void SharedQueue::upload(Copy copy) {
  // A prelude's uploads come before its pass.
  if (waiting_.pass) finish();
  while (copy.bytes > 0) {
    const std::size_t offset = waiting_.uploads.parcel_bytes();
    const Copy part = move_part(copy, waiting_.uploads);
    waiting_.parcel.resize(waiting_.uploads.parcel_bytes());
    if (part.bytes > 0) std::memcpy(waiting_.parcel.data() + offset, part.from, part.bytes);
    if (copy.bytes > 0) finish();
  }
}

void SharedQueue::start(const Job<>& pass, const BlockShape& shape) {
  if (waiting_.pass) finish();
  waiting_.pass = pass;
  waiting_.pass_shape = shape;
}

void SharedQueue::download(std::span<const Copy> copies) {
  Copies parts;
  const auto send = [&] { dispatcher_->download(std::exchange(waiting_, {}), std::exchange(parts, {})); };
  for (Copy copy : copies) {
    for (move_part(copy, parts); copy.bytes > 0; move_part(copy, parts)) send();
  }
  if (parts.count > 0 || waiting_.uploads.count > 0 || waiting_.pass) send();
}

JobCounters SharedQueue::run(const Job<>& job, const BlockShape& shape) {
  return dispatcher_->run(std::exchange(waiting_, {}), job, shape);
}

JobCounters SharedQueue::await(const Job<>& job, const std::function<void(Mailbox&)>& launch) {
  finish();
  return dispatcher_->await(job, launch);
}

void SharedQueue::finish() { download({}); }

}  // namespace carom::cuda
