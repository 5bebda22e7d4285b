#include "output/csv_output.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "io/csv.h"
#include "io/text.h"
#include "runtime/widgets.h"

namespace lusine::output {
namespace {

class Header {
 public:
  void add(std::string name, const ir::Format& format) {
    const std::string wished = name;
    for (int copy = 2; !names_.insert(name).second; ++copy) name = fmt::format("{}_{}", wished, copy);
    // Under a bare heading, an angle in radians would be read back in the degrees that the program wrote.
    std::string unit = runtime::si_unit_name(format.unit);
    if (unit.empty() && format.unit.factor != 1) unit = "1";
    for (std::size_t component = 0; component < runtime::components(format); ++component) {
      headings_.push_back(name + runtime::component_suffix(format, component) +
                          (unit.empty() ? "" : " [" + unit + "]"));
    }
  }

  std::string line() const { return io::csv_line(headings_); }

 private:
  std::set<std::string> names_;
  std::vector<std::string> headings_;
};

// Each cell is followed by a comma, and `end_line` takes back the last.
void append_cells(std::string& line, const ir::Program& program, const ir::Format& format,
                  const std::vector<double>& values, std::int64_t row, bool quoted = false) {
  const std::size_t width = runtime::components(format);
  for (const double value : std::span(values).subspan(row * width, width)) {
    if (format.kind == ir::Kind::real) {
      fmt::format_to(std::back_inserter(line), FMT_COMPILE("{},"), value);
    } else if (format.kind == ir::Kind::integer || format.kind == ir::Kind::unsigned_integer) {
      fmt::format_to(std::back_inserter(line), FMT_COMPILE("{},"), static_cast<std::int64_t>(value));
    } else {
      const std::string text = runtime::show(program, {.kind = format.kind, .choices = format.choices}, {&value, 1});
      line += (quoted ? io::quoted_csv_text(text) : io::csv_text(text)) + ',';
    }
  }
}

void end_line(std::string& line) { line.back() = '\n'; }

void append_location(std::string& line, const ir::Collection& lattice, int axes, std::int64_t row) {
  for (int axis = 0; axis < axes; ++axis) {
    const auto index = static_cast<double>(row % lattice.extent[axis]);
    fmt::format_to(std::back_inserter(line), FMT_COMPILE("{},"), (index + 0.5) * lattice.spacing[axis]);
    row /= lattice.extent[axis];
  }
}

// An expression makes a poor heading, and no field could be named after it.
std::string heading_for(const std::string& written, const std::string& otherwise) {
  const auto in_name = [](char byte) { return io::is_word_byte(byte) || byte == '_' || byte == '.'; };
  return !written.empty() && std::ranges::all_of(written, in_name) ? written : otherwise;
}

std::string title_of(const ir::Program& program, const ir::Widget& widget) {
  const std::string chart = runtime::text_property(program, widget, "chart");
  const std::string label = runtime::label_of(program, widget);
  return chart == label ? label : chart + " " + label;
}

// `axes` are those of the cells' locations, which come first.
void write_rows(runtime::Simulation& simulation, const ir::Collection& collection, int axes,
                const std::vector<ir::Field>& fields, const io::Sink& sink) {
  const std::int64_t total = simulation.rows(collection);
  std::vector<std::vector<double>> pieces(fields.size());
  // With no number in a row, only quotes tell it from a header.
  const bool quoted = std::ranges::all_of(fields, [](const ir::Field& field) {
    return field.format.kind == ir::Kind::text || field.format.kind == ir::Kind::enumeration;
  });
  std::string line;
  for (std::int64_t first = 0; first < total; first += io::piece_rows) {
    const std::int64_t count = std::min(io::piece_rows, total - first);
    std::ranges::transform(fields, pieces.begin(),
                           [&](const ir::Field& field) { return simulation.read(field, first, count); });
    for (std::int64_t row = 0; row < count; ++row) {
      line.clear();
      append_location(line, collection, axes, first + row);
      for (std::size_t field = 0; field < pieces.size(); ++field) {
        append_cells(line, simulation.program(), fields[field].format, pieces[field], row, quoted);
      }
      end_line(line);
      sink(line);
    }
  }
}

}  // namespace

void write_csv(runtime::Simulation& simulation, const ir::Collection& collection, const io::Sink& sink) {
  const auto names_location = [](const ir::Field& field) { return field.name == "location"; };
  const int axes = std::ranges::any_of(collection.fields, names_location) ? 0 : collection.rank;
  Header header;
  if (axes > 0) {
    header.add("location",
               {.shape = axes > 1 ? std::vector{axes} : std::vector<int>{}, .unit = collection.spacing_unit});
  }
  for (const ir::Field& field : collection.fields) header.add(field.name, field.format);
  sink(header.line());
  write_rows(simulation, collection, axes, collection.fields, sink);
}

CsvOutput::CsvOutput(runtime::Simulation& simulation, OutputFolder& folder) : simulation_(simulation) {
  const ir::Interface& interface = simulation.interface();
  for (std::size_t index = 0; index < interface.widgets.size(); ++index) {
    if (interface.widgets[index].ring) add_series(index, folder);
    if (interface.widgets[index].kind == "profile") add_profile(interface.widgets[index], folder);
  }
  if (!series_.empty()) {
    simulation.listen([this](std::size_t index, const runtime::Samples& samples) { write_samples(index, samples); });
  }
}

void CsvOutput::add_profile(const ir::Widget& widget, OutputFolder& folder) {
  Rows rows;
  Header header;
  for (const char* property : {"against", "quantity"}) {
    const auto* column = std::get_if<ir::ColumnProperty>(runtime::find_property(widget, property));
    if (column == nullptr) continue;
    rows.collection = &simulation_.interface().collections[column->collection];
    rows.fields.push_back(column->field);
    header.add(heading_for(column->field.name, property), column->field.format);
  }
  if (rows.fields.empty()) return;
  rows.file = &folder.add(title_of(simulation_.program(), widget), ".csv");
  rows.file->write(header.line());
  profiles_.push_back(std::move(rows));
}

void CsvOutput::add_series(std::size_t index, OutputFolder& folder) {
  const ir::Widget& widget = simulation_.interface().widgets[index];
  Series& series = series_[index];
  Header header;
  header.add("step", {});
  for (const char* property : {"against", "quantity"}) {
    const ir::Property* found = runtime::find_property(widget, property);
    if (found == nullptr || std::holds_alternative<ir::ColumnProperty>(*found)) continue;
    const auto* quantity = std::get_if<ir::Quantity>(found);
    series.properties.emplace_back(property);
    header.add(heading_for(quantity != nullptr ? quantity->name : "", property), runtime::format_of(*found));
  }
  series.file = &folder.add_growing(title_of(simulation_.program(), widget), ".csv", header.line());
  if (series.file->continued()) series.first = simulation_.steps() / widget.ring->every + 1;
}

void CsvOutput::write_samples(std::size_t index, const runtime::Samples& samples) {
  const ir::Widget& widget = simulation_.interface().widgets[index];
  const Series& series = series_.at(index);
  std::string line;
  for (std::int64_t sample = std::max<std::int64_t>(0, series.first - samples.first); sample < samples.count;
       ++sample) {
    line = fmt::format(FMT_COMPILE("{},"), (samples.first + sample) * widget.ring->every);
    for (const std::string& name : series.properties) {
      const ir::Property& property = widget.properties.at(name);
      if (const auto* constant = std::get_if<ir::Constant>(&property)) {
        append_cells(line, simulation_.program(), constant->format, constant->values, 0);
      } else {
        append_cells(line, simulation_.program(), runtime::format_of(property), samples.values.at(name), sample);
      }
    }
    end_line(line);
    series.file->write(line);
  }
}

void CsvOutput::finish() {
  for (const Rows& rows : profiles_) write_rows(simulation_, *rows.collection, 0, rows.fields, rows.file->sink());
}

}  // namespace lusine::output
