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

Tiles::Distance Tiles::reach(const Routine& routine) const {
  const std::int64_t rows = routine.schedule.reach[axis_];
  if (axis_ != 0 || rows == 0) return {rows, axis_ == 2 ? routine.schedule.reach[1] : 0};
  // The last slab may be short, and a read that wraps may then pass over it.
  const std::int64_t missing = slabs_ * most_lanes - extent_[0];
  return {(rows + missing + most_lanes - 1) / most_lanes};
}

std::int64_t Tiles::slab_bytes() const { return slab_units_ * unit_rows_ * row_bytes_; }

// The slabs that the wave covers should leave half of a cache free.
bool Tiles::fits(std::int64_t lag, std::int64_t cache) const { return (lag + 3) * slab_bytes() <= cache / 2; }

// One thread's part of it.
std::int64_t Tiles::shared_cache() const {
  return std::max(plan_.machine.last_cache / threads_.count(), plan_.machine.second_cache);
}

// The cache that holds the wave of the kernels queued so far.
std::int64_t Tiles::cache() const {
  const std::int64_t own = plan_.machine.second_cache;
  return fits((queue_.back().lag + queue_.back().reach).slabs, own) ? own : shared_cache();
}

// The lines of a strip whose wave fits the shared cache, or 0 if strips would not pay.
std::int64_t Tiles::strip_lines(Distance lag) const {
  // Each kernel fetches lines that the last strip left, which should be few beside this strip's own.
  constexpr std::int64_t least_lags = 4;
  if (axis_ != 2 || 2 * lag.lines >= slab_units_) return 0;
  const std::int64_t lines =
      shared_cache() / 2 * slab_units_ / ((lag.slabs + 3) * std::max<std::int64_t>(slab_bytes(), 1));
  return lines >= least_lags * lag.lines ? lines : 0;
}

bool Tiles::has_room(Distance lag) const {
  // The wedges at a band's two ends must not meet.
  if (queue_.size() >= most_queued || 2 * (lag.slabs + 1) >= slabs_ / threads_.count()) return false;
  if (queue_.size() >= least_queued && cache() != shared_cache()) return fits(lag.slabs, cache());
  return fits(lag.slabs, shared_cache()) || strip_lines(lag) > 0;
}

std::vector<Tiles::Strip> Tiles::strips() const {
  const Distance lag = queue_.back().lag + queue_.back().reach;
  const std::int64_t lines = fits(lag.slabs, shared_cache()) ? 0 : strip_lines(lag);
  if (lines == 0) return {Strip{}};
  const std::int64_t count = (slab_units_ + lines - 1) / lines;
  std::vector<Strip> all;
  for (std::int64_t i = 0; i < count; ++i) all.push_back({slab_units_ * i / count, slab_units_ * (i + 1) / count});
  all.push_back({.seam = true});
  return all;
}

std::optional<LateFault> Tiles::defer(const Call& call, std::int64_t steps) {
  const Routine& routine = plan_.routine(*call.launch);
  const Kernel& kernel = routine.kernel;
  Distance lag;
  if (!queue_.empty()) {
    // A kernel must read what the last has written, and must not write what the last has yet to read.
    const Distance last = queue_.back().reach;
    const Distance next = reach(routine);
    lag = queue_.back().lag + Distance{std::max(last.slabs, next.slabs), std::max(last.lines, next.lines)};
    if (kernel.extent != extent_ || !has_room(lag + next)) {
      if (auto fault = flush()) return fault;
      lag = {};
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
  const std::int64_t bytes =
      axis_ == 0 ? plan_.machine.first_cache / 2 : std::max(cache() / 8, plan_.machine.second_cache / 4);
  const std::int64_t tile = std::max<std::int64_t>(bytes / slab_bytes(), 1);
  const std::vector<Strip> all = strips();
  threads_.for_each(bands, [&](int band) {
    for (const Strip strip : all) run_band(border(band), border(band + 1), tile, strip);
  });
  if (queue_.back().lag.slabs == 0) return;
  threads_.for_each(bands, [&](int band) {
    for (const Strip strip : all) run_seam(border(band), strip);
  });
}

void Tiles::run_band(std::int64_t first, std::int64_t last, std::int64_t tile, Strip strip) {
  for (std::int64_t front = first; front < last; front += tile) {
    for (std::size_t kernel = 0; kernel < live_.load(std::memory_order_relaxed); ++kernel) {
      const std::int64_t lag = queue_[kernel].lag.slabs;
      run(kernel, std::max(front - lag, first + lag), std::min(front + tile, last) - lag, strip);
    }
  }
}

// The seam at 0 joins the lattice's two ends, in case it wraps.
void Tiles::run_seam(std::int64_t seam, Strip strip) {
  const std::int64_t below = seam == 0 ? slabs_ : seam;
  for (std::size_t kernel = 0; kernel < live_.load(std::memory_order_relaxed); ++kernel) {
    const std::int64_t lag = queue_[kernel].lag.slabs;
    run(kernel, below - lag, below, strip);
    run(kernel, seam, seam + lag, strip);
  }
}

void Tiles::run(std::size_t kernel, std::int64_t first, std::int64_t last, Strip strip) {
  if (strip.last == 0 && !strip.seam) return run_units(kernel, first * slab_units_, last * slab_units_);
  const std::int64_t lag = queue_[kernel].lag.lines;
  for (std::int64_t start = first * slab_units_; start < last * slab_units_; start += slab_units_) {
    if (strip.seam) {
      run_units(kernel, start, start + lag);
      run_units(kernel, start + slab_units_ - lag, start + slab_units_);
    } else {
      run_units(kernel, start + std::max(strip.first - lag, lag), start + strip.last - lag);
    }
  }
}

void Tiles::run_units(std::size_t kernel, std::int64_t first, std::int64_t last) {
  if (first >= last) return;
  const Queued& queued = queue_[kernel];
  const std::int64_t all = plan_.routine(*queued.launch).schedule.units;
  const Range units{static_cast<std::int32_t>(first), static_cast<std::int32_t>(std::min(last, all))};
  Alarm alarm;
  if (queued.code(saved_.data() + queued.arguments, units.begin, units.end, nullptr, &alarm) != 0)
    raise(kernel, alarm, units);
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
