// The C++ API as it was released. A later release may add to this file, and must still compile it.
#include <concepts>

#include "lusine/lusine.h"

namespace lusine {
namespace {

template <typename Type, typename Base>
constexpr bool is_a = std::derived_from<Type, Base>;

static_assert(is_a<Error, std::runtime_error> && is_a<InputError, Error> && is_a<RunError, Error> &&
              is_a<CompileError, Error>);

template <auto... values>
constexpr bool count_from_zero() {
  int next = 0;
  return ((static_cast<int>(values) == next++) && ...);
}

static_assert(count_from_zero<Backend::cpu, Backend::gpu>());
static_assert(count_from_zero<Precision::single, Precision::double_>());
static_assert(count_from_zero<Role::setting, Role::state, Role::column>());
static_assert(count_from_zero<Kind::boolean, Kind::integer, Kind::real, Kind::enumeration, Kind::text>());
static_assert(count_from_zero<Element::int32, Element::uint32, Element::float32, Element::float64>());

// Naming the fields also holds their order.
static_assert(requires(std::string text, CompileError error, Setting setting, Series::Curve curve) {
  Diagnostic{.file = text, .line = 1, .column = 1, .message = text, .help = text};
  error.diagnostics = std::vector<Diagnostic>{};
  setting.name = setting.text;
  Options{.settings = {{"dt", "1 s"}, {"dt", 1.0, "s"}},
          .backend = Backend::cpu,
          .precision = Precision::single,
          .threads = 1,
          .until = text,
          .history = true};
  Entry{.name = text,
        .role = Role::state,
        .kind = Kind::real,
        .extent = {1},
        .shape = {1},
        .unit = text,
        .written_unit = text,
        .dimension = {},
        .choices = {text},
        .writable = true};
  Series::Curve{.entry = Entry{}, .values = {1.0}};
  Series{.chart = text, .steps = {1}, .quantity = curve, .against = curve};
  Check{.label = text, .measured = 1.0, .expected = 1.0, .tolerance = 1.0, .unit = text, .passed = true};
});

static_assert(requires(const Column column) {
  { column.element() } -> std::same_as<Element>;
  { column.rows() } -> std::same_as<std::size_t>;
  { column.components() } -> std::same_as<std::size_t>;
  { column.stride() } -> std::same_as<std::ptrdiff_t>;
  { column.writable() } -> std::same_as<bool>;
  { column.mirrored() } -> std::same_as<bool>;
  { column.span<double>() } -> std::same_as<std::span<double>>;
  { column.span<const float>(1) } -> std::same_as<std::span<const float>>;
});

static_assert(requires(Simulation any, const Simulation fixed, std::vector<Setting> settings, bool (*go_on)()) {
  { version() } -> std::same_as<std::string_view>;
  any = Simulation::load("a.lus");
  any = Simulation::load("a.lus", Options{});
  any = Simulation::compile("");
  any = Simulation::compile("", Options{});
  any.set(settings);
  any.set("dt", "1 s");
  any.restart();
  any.restart(settings);
  any.step();
  any.run();
  { any.step(1, go_on) } -> std::same_as<std::int64_t>;
  { any.run(go_on) } -> std::same_as<std::int64_t>;
  { any.interrupt() } noexcept;
  any.write("x", std::span<const double>());
  any.write("x", "1 m");
  { any.column("x") } -> std::same_as<Column>;
  any.resume("a.checkpoint");
  fixed.save("a.checkpoint");
  { fixed.warnings() } -> std::same_as<std::vector<Diagnostic>>;
  { fixed.steps() } -> std::same_as<std::int64_t>;
  { fixed.stopped() } -> std::same_as<bool>;
  { fixed.entries() } -> std::same_as<std::vector<Entry>>;
  { fixed.entry("x") } -> std::same_as<Entry>;
  { fixed.value("x") } -> std::same_as<double>;
  { fixed.read("x") } -> std::same_as<std::vector<double>>;
  { fixed.series() } -> std::same_as<std::vector<Series>>;
  { fixed.checks() } -> std::same_as<std::vector<Check>>;
  fixed.page();
  { fixed.page(1.0) } -> std::same_as<std::string>;
});

}  // namespace
}  // namespace lusine
