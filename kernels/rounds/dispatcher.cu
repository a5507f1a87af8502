#include "dispatcher.cuh"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

namespace carom::cuda {

/// A launch holds its stream until its slowest job ends.
constexpr int stream_count = 96;
static_assert(stream_count <= most_kernels_at_once);

constexpr int copying_threads = 256;

template <class Word>
__device__ void copy_words(const Copy& copy) {
  // A parcel is used again and again, so its copy in a cache may be an old one.
#pragma unroll 8
  for (unsigned word = threadIdx.x; word < copy.bytes / sizeof(Word); word += copying_threads)
    static_cast<Word*>(copy.to)[word] = __ldcv(static_cast<const Word*>(copy.from) + word);
  __syncthreads();
}

static __global__ void __launch_bounds__(copying_threads)
    merged_copies(Mailbox* mailboxes, const __grid_constant__ MailboxNumbers numbers) {
  Mailbox& mailbox = mailboxes[numbers[blockIdx.x]];
  __shared__ uint4 words[sizeof(Copies) / sizeof(uint4)];
  copy_words<uint4>({words, &mailbox.copies, sizeof words});
  const auto& copies = *reinterpret_cast<const Copies*>(words);
  for (int index = 0; index < copies.count; ++index) {
    const Copy copy = copies.each[index];
    const auto bits =
        reinterpret_cast<std::uintptr_t>(copy.to) | reinterpret_cast<std::uintptr_t>(copy.from) | copy.bytes;
    if (bits % sizeof(uint4) == 0) {
      copy_words<uint4>(copy);
    } else if (bits % sizeof(unsigned) == 0) {
      copy_words<unsigned>(copy);
    } else {
      copy_words<unsigned char>(copy);
    }
  }
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) store_shared(&mailbox.done, 1);
}

static const BlockShape copying{merged_copies, copying_threads, 0};

void BlockShape::launch(Mailbox* mailboxes, std::span<const int> jobs, cudaStream_t stream) const {
  MailboxNumbers numbers{};
  std::ranges::copy(jobs, numbers.begin());
  kernel<<<jobs.size(), threads, bytes, stream>>>(mailboxes, numbers);
  check(cudaGetLastError(), "launching jobs");
}

std::shared_ptr<Dispatcher> Dispatcher::of(int gpu) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<Dispatcher>> known;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Dispatcher> dispatcher = known[gpu].lock();
  if (!dispatcher) known[gpu] = dispatcher = std::make_shared<Dispatcher>(gpu);
  return dispatcher;
}

Dispatcher::Dispatcher(int gpu) : gpu_(gpu), free_mailboxes_(most_merged_jobs), lanes_(stream_count) {
  std::iota(free_mailboxes_.rbegin(), free_mailboxes_.rend(), 0);
  thread_ = std::jthread([this](const std::stop_token& stop) { dispatch(stop); });
}

JobCounters Dispatcher::run(const Prelude& prelude, const Job<>& job, const BlockShape& shape) {
  return post_job(Status::posted, job, [&](int number) {
    lay_out(number, prelude);
    shapes_[number] = shape;
  });
}

void Dispatcher::download(const Prelude& prelude, const Copies& copies) {
  const auto place = [&](int number, int index) { return &(*parcels_)[number][copies.offset_of(index)]; };
  const auto prepare = [&](int number) {
    lay_out(number, prelude);
    Copies& posted = (*mailboxes_)[number].copies = copies;
    for (int index = 0; index < copies.count; ++index) posted.each[index].to = place(number, index);
    shapes_[number] = copying;
  };
  post(Status::posted, prepare, [&](int number) {
    for (int index = 0; index < copies.count; ++index)
      std::memcpy(copies.each[index].to, place(number, index), copies.each[index].bytes);
  });
}

void Dispatcher::lay_out(int number, const Prelude& prelude) {
  std::byte* parcel = (*parcels_)[number].data();
  std::ranges::copy(prelude.parcel, parcel);
  Copies& uploads = (*preludes_)[number].copies = prelude.uploads;
  for (int index = 0; index < uploads.count; ++index)
    uploads.each[index].from = parcel + uploads.offset_of(index);
  if (prelude.pass) (*preludes_)[number].job = *prelude.pass;
  pass_shapes_[number] = prelude.pass_shape;
}

JobCounters Dispatcher::await(const Job<>& job, const std::function<void(Mailbox&)>& launch) {
  return post_job(Status::awaited, job, [&](int number) { launch((*mailboxes_)[number]); });
}

JobCounters Dispatcher::post_job(Status first, const Job<>& job,
                                 const std::function<void(int number)>& start) {
  const auto reports = [&](int number) { return reinterpret_cast<JobCounters*>((*parcels_)[number].data()); };
  const auto prepare = [&](int number) {
    (*mailboxes_)[number].job = job;
    (*mailboxes_)[number].job.marks.reports = reports(number);
    start(number);
  };
  return post(first, prepare, [&](int number) {
    std::copy_n(reports(number), (*mailboxes_)[number].report.marks_passed, job.marks.reports);
  });
}

JobCounters Dispatcher::post(Status first, const std::function<void(int number)>& prepare,
                             const std::function<void(int number)>& collect) {
  struct Lease {
    Dispatcher& owner;
    int number;

    ~Lease() {
      const std::lock_guard lock(owner.mutex_);
      owner.free_mailboxes_.push_back(number);
      owner.mailbox_freed_.notify_one();
    }
  };
  std::unique_lock lock(mutex_);
  mailbox_freed_.wait(lock, [&] { return !free_mailboxes_.empty(); });
  const Lease lease{*this, free_mailboxes_.back()};
  free_mailboxes_.pop_back();
  lock.unlock();

  Mailbox& mailbox = (*mailboxes_)[lease.number];
  mailbox.done = 0;
  prepare(lease.number);
  std::atomic<Status>& status = statuses_[lease.number];
  add_work();
  status = first;
  for (Status seen = first; seen != Status::answered; seen = status) {
    if (seen == Status::failed) throw RunError(failure_);
    status.wait(seen);
  }
  collect(lease.number);
  return mailbox.report;
}

void Dispatcher::add_work() {
  if (unanswered_++ == 0) unanswered_.notify_one();
}

void Dispatcher::answer(int number, Status status) {
  --unanswered_;
  statuses_[number] = status;
  statuses_[number].notify_one();
}

bool Dispatcher::answer_if_done(int number) {
  const bool is_done = std::atomic_ref((*mailboxes_)[number].done).load(std::memory_order_acquire) != 0;
  if (is_done) answer(number, Status::answered);
  return is_done;
}

void Dispatcher::dispatch(const std::stop_token& stop) {
  const std::stop_callback waking(stop, [this] { add_work(); });
  const auto goes_on = [&] {
    unanswered_.wait(0);
    return !stop.stop_requested();
  };
  try {
    check(cudaSetDevice(gpu_), "selecting the GPU");
    int most = 1;
    for (Stopwatch unchecked; goes_on();) {
      most = std::max(most, unanswered_.load());
      if (most > crowd_) crowd_ = most;
      for (Lane& lane : lanes_)
        std::erase_if(lane.running, [&](int number) { return answer_if_done(number); });
      for (int number = 0; number < most_merged_jobs; ++number) {
        if (statuses_[number] == Status::awaited) answer_if_done(number);
      }
      launch();
      if (unchecked.seconds() < 0.1) continue;
      crowd_ = std::exchange(most, 1);
      // A kernel that fails never says that it is done.
      const cudaError_t status = cudaStreamQuery(lanes_[0].stream.get());
      if (status != cudaErrorNotReady) check(status, "running jobs");
      unchecked.restart();
    }
  } catch (const RunError& error) {
    failure_ = error.what();
  }
  while (goes_on()) {
    for (int number = 0; number < most_merged_jobs; ++number) {
      if (const Status status = statuses_[number]; status != Status::answered && status != Status::failed)
        answer(number, Status::failed);
    }
  }
}

void Dispatcher::launch() {
  // A launch would wait for the jobs that its stream still has.
  for (int tries = 0; !lanes_[next_lane_].running.empty(); next_lane_ = (next_lane_ + 1) % stream_count) {
    if (++tries > stream_count) return;
  }
  Lane& lane = lanes_[next_lane_];
  // Each launch starts from another mailbox, so that no shape waits for ever.
  for (int step = 0; step < most_merged_jobs; ++step) {
    const int number = (step + next_lane_ * (most_merged_jobs / stream_count)) % most_merged_jobs;
    if (statuses_[number] != Status::posted) continue;
    if (!lane.running.empty() && shapes_[number] != shapes_[lane.running[0]]) continue;
    statuses_[number] = Status::running;
    lane.running.push_back(number);
  }
  if (lane.running.empty()) return std::this_thread::yield();
  launch_preludes(lane);
  shapes_[lane.running[0]].launch(mailboxes_->data(), lane.running, lane.stream.get());
}

void Dispatcher::launch_preludes(const Lane& lane) {
  std::vector<int> uploads;
  std::vector<int> passes;
  for (const int number : lane.running) {
    if ((*preludes_)[number].copies.count > 0) uploads.push_back(number);
    if (pass_shapes_[number].kernel != nullptr) passes.push_back(number);
  }
  if (!uploads.empty()) copying.launch(preludes_->data(), uploads, lane.stream.get());
  // Passes have one kernel, and any number of threads will do.
  if (!passes.empty()) pass_shapes_[passes[0]].launch(preludes_->data(), passes, lane.stream.get());
}

}  // namespace carom::cuda
