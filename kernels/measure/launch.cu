#include <algorithm>

#include "cuda_device.cuh"
#include "measure/gpu.hpp"
#include "measure/work/bonds.hpp"
#include "measure/work/crossings.hpp"
#include "measure/work/displacements.hpp"
#include "measure/work/harmonics.hpp"
#include "measure/work/heat.hpp"
#include "measure/work/insertions.hpp"
#include "measure/work/mesh.hpp"
#include "measure/work/order.hpp"
#include "measure/work/pairs.hpp"
#include "measure/work/slabs.hpp"
#include "measure/work/velocities.hpp"
#include "measure/work/waves.hpp"

namespace carom::measure::gpu {
namespace {

constexpr int block_size = 256;
/// What any kernel may use without asking.
constexpr std::size_t shared_limit = 48 * 1024;

struct GlobalSums {
  std::int64_t* slots;

  __device__ void add(int slot, std::int64_t value) const {
    if (value != 0)
      atomicAdd(reinterpret_cast<unsigned long long*>(slots + slot), static_cast<unsigned long long>(value));
  }
};

/// Shared memory adds only 32 bits natively, so a slot is two words, and whoever wraps the low one carries.
struct SharedSums {
  unsigned* words;

  __device__ void add(int slot, std::int64_t value) const {
    const auto bits = static_cast<std::uint64_t>(value);
    const auto low = static_cast<unsigned>(bits);
    auto high = static_cast<unsigned>(bits >> 32);
    if (low != 0 && atomicAdd(words + 2 * slot, low) + low < low) ++high;
    if (high != 0) atomicAdd(words + 2 * slot + 1, high);
  }

  __device__ std::int64_t read(int slot) const {
    return static_cast<std::int64_t>(std::uint64_t{words[2 * slot + 1]} << 32 | words[2 * slot]);
  }
};

__device__ std::size_t first_item() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }
__device__ std::size_t item_stride() { return std::size_t{gridDim.x} * block_size; }

template <class Work>
__global__ void __launch_bounds__(block_size) for_each_kernel(std::size_t items, Work work) {
  for (std::size_t item = first_item(); item < items; item += item_stride()) work(item);
}

template <class Work>
__global__ void __launch_bounds__(block_size)
    global_tally_kernel(std::size_t items, Work work, GlobalSums total) {
  for (std::size_t item = first_item(); item < items; item += item_stride()) work(item, total);
}

template <class Work>
__global__ void __launch_bounds__(block_size)
    shared_tally_kernel(std::size_t items, Work work, GlobalSums total, int slots) {
  extern __shared__ unsigned words[];
  const auto thread = static_cast<int>(threadIdx.x);
  for (int word = thread; word < 2 * slots; word += block_size) words[word] = 0;
  __syncthreads();
  SharedSums sums{words};
  for (std::size_t item = first_item(); item < items; item += item_stride()) work(item, sums);
  __syncthreads();
  for (int slot = thread; slot < slots; slot += block_size) total.add(slot, sums.read(slot));
}

unsigned blocks_for(Device& device, std::size_t items) {
  const auto most = 16 * static_cast<std::size_t>(cuda::properties(device).multiProcessorCount);
  return static_cast<unsigned>(std::clamp<std::size_t>((items + block_size - 1) / block_size, 1, most));
}

}  // namespace

template <class Work>
void for_each(Device& device, std::size_t items, const Work& work) {
  const cudaStream_t stream = cuda::activate(device);
  for_each_kernel<<<blocks_for(device, items), block_size, 0, stream>>>(items, work);
  cuda::check(cudaGetLastError(), "launching a measurement");
}

template <class Work>
void tally(Device& device, std::size_t items, const Work& work, std::int64_t* sums, std::size_t slots) {
  const cudaStream_t stream = cuda::activate(device);
  const unsigned blocks = blocks_for(device, items);
  const std::size_t bytes = slots * sizeof(std::int64_t);
  if (bytes <= shared_limit)
    shared_tally_kernel<<<blocks, block_size, bytes, stream>>>(items, work, GlobalSums{sums},
                                                               static_cast<int>(slots));
  else
    global_tally_kernel<<<blocks, block_size, 0, stream>>>(items, work, GlobalSums{sums});
  cuda::check(cudaGetLastError(), "launching a measurement");
}

void exclusive_scan(Device& device, Buffer<std::uint32_t>& values, Buffer<std::byte>& scratch) {
  cuda::check(
      cuda::exclusive_sum(device, values.data(), values.data(), static_cast<int>(values.size()), scratch),
      "sorting particles for a measurement");
}

template void for_each(Device&, std::size_t, const CountCells&);
template void for_each(Device&, std::size_t, const FillCells&);
template void for_each(Device&, std::size_t, const FindAngles&);
template void for_each(Device&, std::size_t, const CopyPositions&);
template void for_each(Device&, std::size_t, const OrderByOrigin<Vec3>&);
template void for_each(Device&, std::size_t, const OrderByOrigin<Body>&);
template void for_each(Device&, std::size_t, const SpreadOnMesh&);
template void for_each(Device&, std::size_t, const ReadMesh&);
template void for_each(Device&, std::size_t, const FourierPass&);
template void for_each(Device&, std::size_t, const JoinSolid&);
template void for_each(Device&, std::size_t, const CountClusters&);
template void for_each(Device&, std::size_t, const TakeFlowOff&);
template void tally(Device&, std::size_t, const SumKinetic&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumLayers&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const CountPairs&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumWaves&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumBondOrder<Hexatic>&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumBondOrder<Steinhardt>&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumHarmonics&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumMoments&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumSquares&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumCosines&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumSlabs&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumFlow&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumSolid&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumSolidWaves&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumMeshWaves&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const FindOrder&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const LabelSolid&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const FindLargest&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumRelaxation&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const CountVelocities&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumVelocityProducts&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumVelocityPowers&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const SumPlanesPassed&, std::int64_t*, std::size_t);
template void tally(Device&, std::size_t, const TryInsertions&, std::int64_t*, std::size_t);

}  // namespace carom::measure::gpu
