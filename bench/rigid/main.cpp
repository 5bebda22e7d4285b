// Usage: rigid_ENGINE DIMENSIONS SIZE STEPS THREADS. Prints one line of JSON.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>

#include "pile.h"

namespace {

std::vector<Place> pyramid(int rows) {
  std::vector<Place> cubes;
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < rows - row; ++i) cubes.push_back({i + (row - rows + 1) / 2.0F, row + 0.5F, 0});
  }
  return cubes;
}

// Ten layers of `rows` by 25, each set off by a quarter so that a cube rests on four and the pile is one island.
std::vector<Place> bricks(int rows) {
  constexpr float pitch = 1.05F;
  std::vector<Place> cubes;
  for (int layer = 0; layer < 10; ++layer) {
    const float shift = 0.25F * (layer % 2);
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < 25; ++i)
        cubes.push_back({pitch * (row - rows / 2.0F) + shift, layer + 0.5F, pitch * i + shift});
    }
  }
  return cubes;
}

// Not from getrusage, whose figure starts at that of the parent process.
double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

}  // namespace

int main(int count, char** words) {
  if (count != 5) return std::fputs("usage: DIMENSIONS SIZE STEPS THREADS\n", stderr), 2;
  const int dimensions = std::stoi(words[1]);
  const int steps = std::stoi(words[3]);
  const int threads = std::stoi(words[4]);
  const std::vector<Place> cubes = dimensions == 2 ? pyramid(std::stoi(words[2])) : bricks(std::stoi(words[2]));
  const double memory_before = peak_megabytes();
  const std::unique_ptr<Engine> engine = make_engine(dimensions, cubes, threads);
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t processor_start = std::clock();
  for (int step = 0; step < steps; ++step) engine->step();
  const double processor = static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC;
  const double wall = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  // On one thread the processor's time is the same figure, less what other programs took.
  const double seconds = threads == 1 ? std::min(wall, processor) : wall;
  std::printf("{\"bodies\": %zu, \"milliseconds\": %g, \"sag\": %g, \"megabytes\": %g}\n", cubes.size(),
              1000 * seconds / steps, cubes.back()[1] - engine->height_of_last(), peak_megabytes() - memory_before);
}
