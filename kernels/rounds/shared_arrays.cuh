#pragma once

// A block that has a run to itself keeps the run's busiest arrays in its shared memory for the length of a
// job, if they fit.

#include "engine/job.hpp"
#include "shared_lists.cuh"

namespace carom::cuda {

/// Where each array begins in the block's memory, in bytes.
struct SharedLayout {
  int worklists_end;
  int dues;
  int anchors;
  int flights;
  int sketches;
  int agendas;
  int end;

  __host__ __device__ explicit SharedLayout(int particles) {
    // Every array then starts at a multiple of its alignment, and lists can be built past the last anchor.
    const int room = (particles + ListLanes::count + 15) / 16 * 16;
    const auto after = [&](int start, std::size_t each) { return start + room * static_cast<int>(each); };
    dues = worklists_end = after(0, 3 * sizeof(int));
    anchors = after(dues, sizeof(std::uint32_t));
    flights = after(anchors, sizeof(rounds::Anchor));
    sketches = after(flights, sizeof(Flight));
    agendas = after(sketches, sizeof(rounds::Sketch));
    end = after(agendas, sizeof(rounds::Agenda));
  }
};

/// How much a run takes of the bytes that a block may have: all its arrays, or else its worklists. The cache
/// is left with the rest, and makes better use of it than a part of the arrays would.
inline int shared_bytes_for(int particles, int allowed) {
  if (particles > allowed) return 0;
  const SharedLayout layout(particles);
  return layout.end <= allowed ? layout.end : layout.worklists_end <= allowed / 3 ? layout.worklists_end : 0;
}

/// Points a job's world, which all the block's threads share, at `memory`. Every thread must make one.
template <Model M>
class SharedArrays {
 public:
  __device__ SharedArrays(Job<M>& job, std::byte* memory, int bytes) : world_(job.world) {
    if (job.task != Task::run_epochs || bytes == 0) return;
    const SharedLayout layout(world_.particles.count);
    if (bytes == layout.end) {
      flights_ = world_.particles.flights;
      agendas_ = world_.agendas;
      copy(reinterpret_cast<Flight*>(memory + layout.flights), flights_);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      world_.scratch = reinterpret_cast<int*>(memory);
      if (bytes == layout.end) {
        world_.dues = reinterpret_cast<std::uint32_t*>(memory + layout.dues);
        world_.anchors = reinterpret_cast<rounds::Anchor*>(memory + layout.anchors);
        world_.particles.flights = reinterpret_cast<Flight*>(memory + layout.flights);
        world_.sketches = reinterpret_cast<rounds::Sketch*>(memory + layout.sketches);
        world_.agendas = reinterpret_cast<rounds::Agenda*>(memory + layout.agendas);
      }
    }
    __syncthreads();
  }

  /// Writes back what outlives a job. It must follow a barrier.
  __device__ void write_back() const {
    if (flights_ == nullptr) return;
    copy(flights_, world_.particles.flights);
    // A job that only keeps the captures goes through the last lists.
    if constexpr (has_shells<M>) copy(agendas_, world_.agendas);
  }

 private:
  template <class T>
  __device__ void copy(T* to, const T* from) const {
    const auto words = static_cast<unsigned>(world_.particles.count * sizeof(T) / sizeof(uint4));
    for (unsigned word = threadIdx.x; word < words; word += blockDim.x)
      reinterpret_cast<uint4*>(to)[word] = reinterpret_cast<const uint4*>(from)[word];
  }

  rounds::World<M>& world_;
  /// In main memory. Null if only the worklists have moved.
  Flight* flights_ = nullptr;
  rounds::Agenda* agendas_ = nullptr;
};

}  // namespace carom::cuda
