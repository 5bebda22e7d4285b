// Lusine's C++ API: compile a program, set it, step it, and read and write its state. See docs/cpp.md.
//
// Every number is in SI units.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)

namespace lusine {
inline namespace v1 {

std::string_view version();

// Its message names the place and the cause, and is ready to print.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A name, a value, an option or a file is refused.
struct InputError : Error {
  using Error::Error;
};

// The request was sound but the run failed: state is no longer finite, there is no GPU, a file cannot be written.
struct RunError : Error {
  using Error::Error;
};

struct Diagnostic {
  std::string file;  // Empty, with a line and a column of 0, if the mistake has no place.
  int line = 0;      // From 1.
  int column = 0;    // From 1, in characters.
  std::string message;
  std::string help;  // The fix, if one is known.
};

// The program is wrong.
struct CompileError : Error {
  CompileError(const std::string& message, std::vector<Diagnostic> found)
      : Error(message), diagnostics(std::move(found)) {}

  std::vector<Diagnostic> diagnostics;
};

// As in `--set`: {"stiffness", "30 N/m"}, {"stiffness", 30.0, "N/m"}, {"method", "verlet"}, {"plate.extent", "64, 64"}.
struct Setting {
  Setting(std::string setting, std::string value) : name(std::move(setting)), text(std::move(value)) {}
  Setting(std::string setting, double number, std::string_view unit);

  std::string name;
  std::string text;
};

enum class Backend : std::uint8_t { cpu, gpu };
enum class Precision : std::uint8_t { single, double_ };

struct Options {
  std::vector<Setting> settings{};
  Backend backend = Backend::cpu;
  std::optional<Precision> precision{};  // By default the program's, or else double on the CPU and single on the GPU.
  int threads = 0;                       // 0 for every core that the process may use.
  std::string until{};                   // A condition that stops the run: "body.time >= 5 s".
  bool history = false;                  // Whether series keep every sample, and not only their latest.
};

enum class Role : std::uint8_t { setting, state, column };

// An enumeration or a text is held as a position in Entry::choices.
enum class Kind : std::uint8_t { boolean, integer, real, enumeration, text };

// Something that can be read by name. Its numbers go row by row, with each row's components together. A lattice's rows
// go along its first axis first, and a matrix's components by rows.
struct Entry {
  std::string name;  // "settings.dt", "body.r", "stars.position"
  Role role = Role::state;
  Kind kind = Kind::real;
  std::vector<std::int64_t> extent;   // Of a column: {rows} as they are now, or a lattice's cells along each axis.
  std::vector<int> shape;             // Of one value: {} for a scalar, {n} for a vector, {rows, columns} for a matrix.
  std::string unit;                   // The SI unit, or nothing for a pure number.
  std::string written_unit;           // The program's own.
  std::array<double, 7> dimension{};  // The powers of m, kg, s, A, K, mol and cd.
  std::vector<std::string> choices;
  bool writable = false;  // By `write`. Settings are not, nor results such as those of `measure`.
  double cycles = 0;      // The power of Hz in its unit, which `dimension` counts as 1/s.
  double angles = 0;      // The power of rad, deg, rev and rpm in its unit, which `dimension` does not count.
  bool change = false;    // It is, or may be, a change of temperature, and so takes nothing in degC or degF.
};

enum class Element : std::uint8_t { int32, uint32, float32, float64 };

// A column's rows, to read and write in place. While it or a copy exists, its memory stays where it is, even if the
// Simulation is gone, and is up to date whenever a call of the Simulation returns.
class Column {
 public:
  // Flags are int32, each 0 or 1.
  Element element() const { return element_; }
  std::size_t rows() const { return rows_; }
  std::size_t components() const { return components_; }
  // The elements from the start of one component to the start of the next.
  std::ptrdiff_t stride() const { return stride_; }
  bool writable() const { return writable_; }
  // Whether this is a copy that each call keeps in step, and not the memory that the program works in.
  bool mirrored() const { return mirrored_; }

  // One component of every row. Throws InputError unless T is the element's type, and const if it is not writable.
  template <typename T>
  std::span<T> span(std::size_t component = 0) const& {
    return {static_cast<T*>(address(element_of<std::remove_const_t<T>>(), !std::is_const_v<T>, component)), rows_};
  }
  // The span is good only while the Column exists, so give the Column a name.
  template <typename T>
  void span(std::size_t component = 0) const&& = delete;

 private:
  friend class Simulation;
  Column() = default;

  template <typename T>
  static constexpr Element element_of() {
    if constexpr (std::is_same_v<T, std::int32_t>) {
      return Element::int32;
    } else if constexpr (std::is_same_v<T, std::uint32_t>) {
      return Element::uint32;
    } else if constexpr (std::is_same_v<T, float>) {
      return Element::float32;
    } else {
      static_assert(std::is_same_v<T, double>, "a column holds int32_t, uint32_t, float or double");
      return Element::float64;
    }
  }
  void* address(Element wanted, bool to_write, std::size_t component) const;

  std::shared_ptr<void> data_;
  Element element_ = Element::float64;
  std::size_t rows_ = 0;
  std::size_t components_ = 0;
  std::ptrdiff_t stride_ = 0;
  bool writable_ = false;
  bool mirrored_ = false;
};

// The samples of a `series` or `spectrum` widget, each a row.
struct Series {
  struct Curve {
    Entry entry;  // Named by the widget's label, or as the program wrote it.
    std::vector<double> values;
  };

  std::string chart;
  std::vector<std::int64_t> steps;  // After which each sample was taken.
  Curve quantity;
  std::optional<Curve> against;
};

struct Check {
  std::string label;
  double measured = 0;
  double expected = 0;
  double tolerance = 0;
  std::string unit;
  bool passed = false;
};

// A compiled program whose `start` has run. Calls from several threads take turns. A call that throws InputError for
// one of its arguments has changed nothing.
class Simulation {
 public:
  // A file, or a built-in program such as "examples/bond.lus".
  static Simulation load(const std::filesystem::path& path, const Options& options = {});
  // Imports and input files are found from the current folder.
  static Simulation compile(std::string_view text, const Options& options = {});

  // One that has been moved from can only be assigned to or destroyed.
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  // What the program may do, but is unlikely to mean.
  std::vector<Diagnostic> warnings() const;

  // Before the first step, this is as if the program had been loaded with them. After it, they act from the next step.
  // It refuses what would undo steps or changes to state: `restart` takes those.
  void set(const std::vector<Setting>& settings);
  void set(std::string name, std::string text) { set(std::vector{Setting(std::move(name), std::move(text))}); }
  // Begins again with the present settings and these. A new size means compiling, which is refused while Columns exist.
  void restart(const std::vector<Setting>& settings = {});

  // Returns the steps taken: fewer than `count` only if the program stops or `go_on` gives false. That is asked a few
  // times a second, and may use the simulation.
  std::int64_t step(std::int64_t count = 1, const std::function<bool()>& go_on = {});
  // Steps until the program calls `lusine.stop()` or Options::until holds. It is refused if there is neither.
  std::int64_t run(const std::function<bool()>& go_on = {});
  // For a step that never ends. Ends a `step` or `run` that is under way; any thread may call it, and so may a signal
  // handler. If that leaves a step half done, the call throws RunError, as for a fault.
  void interrupt() noexcept;
  std::int64_t steps() const;
  bool stopped() const;

  // Calls from other threads wait until `work` returns, so that what it reads belongs together.
  void in_one_turn(const std::function<void()>& work) const;

  // Settings, state and columns. A setting may also be named without its struct.
  std::vector<Entry> entries() const;
  Entry entry(std::string_view name) const;

  // Of an entry that is one number.
  double value(std::string_view name) const;
  // A copy of all its numbers.
  std::vector<double> read(std::string_view name) const;
  // Replaces all its numbers, after checking that each is finite and fits.
  void write(std::string_view name, std::span<const double> values);
  // For state outside collections: "1.2 m", "(1 m, 2 m)", "true".
  void write(std::string_view name, std::string_view text);
  Column column(std::string_view name);

  std::vector<Series> series() const;
  std::vector<Check> checks() const;

  // A checkpoint holds the state, the steps and the settings. A run that is resumed goes on to the same bits.
  void save(const std::filesystem::path& path) const;
  void resume(const std::filesystem::path& path);

  // The live page as one HTML file, which runs the program from its start with the present settings. About `seconds`
  // at most go into computing a recording, if a browser cannot run the program.
  std::string page(double seconds = 20) const;

 private:
  class Private;
  explicit Simulation(std::unique_ptr<Private> inner);

  std::unique_ptr<Private> private_;
};

}  // namespace v1
}  // namespace lusine

#pragma GCC visibility pop
