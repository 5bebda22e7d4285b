#include "cpu/tiles.h"

#include <algorithm>
#include <set>

namespace lusine::cpu {
namespace {

// By this many, the traffic to memory is a small share of the time.
constexpr std::size_t most_queued = 64;
// A window in the core's own cache is given up for one in the shared cache if it holds fewer kernels than this.
constexpr std::size_t least_queued = 8;

}  // namespace

void Tiles::claim_memory() {
  constexpr std::size_t page = 4096;
  std::set<ir::ColumnId> written;
  for (const Launch& launch : plan_.launches) {
    if (launch.manner != Manner::tiled) continue;
    ir::walk(plan_.routine(launch).kernel.body, [&](const ir::Instruction& each) {
      if (each.op == ir::Op::write) written.insert(launch.bindings.columns[at(each.column)]);
    });
  }
  if (written.empty()) return;
  const int bands = threads_.count();
  threads_.for_each(bands, [&](int band) {
    for (const ir::ColumnId id : written) {
      const ir::Column& column = plan_.program.columns[at(id)];
      const std::size_t size = ir::rows(column.extent) * ir::size_of(column.type, plan_.program.precision);
      auto* bytes = static_cast<volatile char*>(state_.data(id));
      for (std::size_t i = size * band / bands; i < size * (band + 1) / bands; i += page) {
        const char held = bytes[i];
        bytes[i] = held;
      }
    }
  });
}

void Tiles::begin(const Routine& routine) {
  extent_ = routine.kernel.extent;
  if (routine.schedule.flat) {
    axis_ = 0;
    slab_units_ = most_lanes;
    unit_rows_ = 1;
  } else {
    axis_ = extent_[2] > 1 ? 2 : 1;
    slab_units_ = axis_ == 2 ? extent_[1] : 1;
    unit_rows_ = extent_[0];
  }
  slabs_ = (routine.schedule.units + slab_units_ - 1) / slab_units_;
}

std::int64_t Tiles::reach(const Routine& routine) const {
  const std::int64_t rows = routine.schedule.reach[axis_];
  if (axis_ != 0 || rows == 0) return rows;
  // The last slab may be short, and a read that wraps may then pass over it.
  const std::int64_t missing = slabs_ * most_lanes - extent_[0];
  return (rows + missing + most_lanes - 1) / most_lanes;
}

std::int64_t Tiles::slab_bytes() const { return slab_units_ * unit_rows_ * row_bytes_; }

// The slabs that the wave covers should leave half of a cache free.
bool Tiles::fits(std::int64_t lag, std::int64_t cache) const { return (lag + 3) * slab_bytes() <= cache / 2; }

// The cache that holds the wave of the kernels queued so far.
std::int64_t Tiles::cache() const {
  const Machine& machine = plan_.machine;
  const bool close = fits(queue_.back().lag + queue_.back().reach, machine.second_cache);
  return close ? machine.second_cache : machine.last_cache / threads_.count();
}

bool Tiles::has_room(std::int64_t lag) const {
  const std::int64_t room = queue_.size() < least_queued ? plan_.machine.last_cache / threads_.count() : cache();
  // The wedges at a band's two ends must not meet.
  const bool fits_band = 2 * (lag + 1) < slabs_ / threads_.count();
  return queue_.size() < most_queued && fits_band && fits(lag, room);
}

std::optional<LateFault> Tiles::defer(const Call& call, std::int64_t steps) {
  const Routine& routine = plan_.routine(*call.launch);
  const Kernel& kernel = routine.kernel;
  std::int64_t lag = 0;
  if (!queue_.empty()) {
    // A kernel must read what the last has written, and must not write what the last has yet to read.
    lag = queue_.back().lag + std::max(queue_.back().reach, reach(routine));
    if (kernel.extent != extent_ || !has_room(lag + reach(routine))) {
      if (auto fault = flush()) return fault;
      lag = 0;
    }
  }
  if (queue_.empty()) begin(routine);

  const std::size_t count = kernel.columns.size() + kernel.inputs.size();
  queue_.push_back({call.launch, call.code, saved_.size(), saved_.size() + count, steps, reach(routine), lag});
  saved_.insert(saved_.end(), call.arguments, call.arguments + count);
  saved_.insert(saved_.end(), state_.slots().begin(), state_.slots().end());
  for (std::size_t i = 0; i < kernel.columns.size(); ++i) {
    if (std::ranges::count(touched_, call.arguments[i]) > 0) continue;
    touched_.push_back(call.arguments[i]);
    row_bytes_ += static_cast<std::int64_t>(ir::size_of(kernel.columns[i], plan_.program.precision));
  }
  return std::nullopt;
}

std::optional<LateFault> Tiles::flush() {
  if (queue_.empty()) return std::nullopt;
  live_ = queue_.size();
  if (queue_.size() == 1) {
    run_alone();
  } else {
    run_bands();
  }
  std::optional<LateFault> late;
  if (raised_) {
    const Queued& queued = queue_[raised_->kernel];
    std::copy_n(saved_.data() + queued.slots, state_.slots().size(), state_.slots().begin());
    late = {raised_->fault, queued.steps};
  }
  queue_.clear();
  saved_.clear();
  touched_.clear();
  row_bytes_ = 0;
  raised_.reset();
  return late;
}

void Tiles::run_alone() {
  const Queued& queued = queue_.front();
  const Range units{0, plan_.routine(*queued.launch).schedule.units};
  const Alarm alarm = run_chunks(plan_, {queued.launch, queued.code, saved_.data()}, units, nullptr, threads_);
  if (alarm.fault != Alarm::silent) raise(0, alarm, units);
}

void Tiles::run_bands() {
  const int bands = threads_.count();
  const auto border = [&](int band) { return slabs_ * band / bands; };
  // A tile of single rows stays in the first cache from one kernel to the next. A lattice's lines cannot, and taller
  // tiles give the prefetchers longer runs.
  const std::int64_t bytes = axis_ == 0 ? plan_.machine.first_cache / 2 : cache() / 8;
  const std::int64_t tile = std::max<std::int64_t>(bytes / slab_bytes(), 1);
  threads_.for_each(bands, [&](int band) { run_band(border(band), border(band + 1), tile); });
  if (queue_.back().lag > 0) threads_.for_each(bands, [&](int band) { run_seam(border(band)); });
}

void Tiles::run_band(std::int64_t first, std::int64_t last, std::int64_t tile) {
  for (std::int64_t front = first; front < last; front += tile) {
    for (std::size_t kernel = 0; kernel < live_.load(std::memory_order_relaxed); ++kernel) {
      const std::int64_t lag = queue_[kernel].lag;
      if (!run(kernel, std::max(front - lag, first + lag), std::min(front + tile, last) - lag)) break;
    }
  }
}

// The seam at 0 joins the lattice's two ends, in case it wraps.
void Tiles::run_seam(std::int64_t seam) {
  const std::int64_t below = seam == 0 ? slabs_ : seam;
  for (std::size_t kernel = 0; kernel < live_.load(std::memory_order_relaxed); ++kernel) {
    const std::int64_t lag = queue_[kernel].lag;
    run(kernel, below - lag, below);
    run(kernel, seam, seam + lag);
  }
}

bool Tiles::run(std::size_t kernel, std::int64_t first, std::int64_t last) {
  if (first >= last) return true;
  const Queued& queued = queue_[kernel];
  const std::int64_t all = plan_.routine(*queued.launch).schedule.units;
  const Range units{static_cast<std::int32_t>(first * slab_units_),
                    static_cast<std::int32_t>(std::min(last * slab_units_, all))};
  Alarm alarm;
  if (queued.code(saved_.data() + queued.arguments, units.begin, units.end, nullptr, &alarm) == 0) return true;
  raise(kernel, alarm, units);
  return false;
}

// Earlier kernels, and this one, run on to their ends, so the fault that is kept is the first kernel's lowest.
void Tiles::raise(std::size_t kernel, const Alarm& alarm, Range units) {
  const std::scoped_lock lock(mutex_);
  if (raised_ && std::pair(raised_->kernel, raised_->unit) < std::pair(kernel, units.begin)) return;
  const Queued& queued = queue_[kernel];
  const Range rows{static_cast<std::int32_t>(units.begin * unit_rows_),
                   static_cast<std::int32_t>(units.end * unit_rows_)};
  raised_ = {kernel, units.begin, diagnose(plan_, *queued.launch, alarm, saved_.data() + queued.arguments, rows)};
  live_ = kernel + 1;
}

}  // namespace lusine::cpu
