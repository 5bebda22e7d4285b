#include "generator.h"

#include <algorithm>
#include <array>
#include <random>
#include <string_view>
#include <vector>

namespace lusine::backends {
namespace {

// Each sort of expression is named by its letter: int, uint, real or boolean.
constexpr std::string_view sorts = "IURB";

// In a form, $ and a sort stands for an expression, and #  for a small positive number.
const std::array<std::vector<std::string_view>, 4> forms{{
    {"($I + $I)", "($I - #)", "($I * $I)", "(-$I)", "div($I, #)", "div($I, $I % 5 - 7)", "($I % #)",
     "($I % ($I % 3 + 1))", "min($I, $I)", "max($I, $I)", "abs($I)", "($B ? $I : $I)", "int($R)", "int($U)",
     "int(round($R))"},
    {"($U + $U)", "($U * $U)", "($U ^ $U)", "($U | $U)", "($U & $U)", "(~$U)", "($U << uint(#))", "($U >> uint(#))",
     "($U % uint(#))", "uint($I)"},
    {"($R + $R)", "($R - $R)", "tidy($R * $R)", "(-$R)", "min($R, $R)", "max($R, $R)", "abs($R)", "floor($R)",
     "sign($R)", "clamp($R, -#, #)", "($B ? $R : $R)", "(($I % 64) / 4)"},
    {"($I < $I)", "($I % 3 == 0)", "($R <= $R)", "($R > #)", "($R != $R)", "($U >= $U)", "($B && $B)", "($B || $B)",
     "(!$B)"},
}};

const std::vector<std::string_view> soft_forms{
    "sin($R)",          "cos(100 * $R)",      "tanh($R / 3)", "exp(-abs($R))",  "atan2($R, 0.3)",   "erf($R / 5)",
    "log(1 + abs($R))", "rsqrt(1 + abs($R))", "cbrt($R)",     "asin($R / 200)", "pow(abs($R), 0.3)"};

struct Field {
  std::string name;
  char sort;
};

const std::vector<Field> fields{{"n", 'I'}, {"k", 'I'}, {"u", 'U'}, {"x", 'R'}, {"y", 'R'}, {"on", 'B'}};
const std::vector<Field> globals{{"i0", 'I'}, {"i1", 'I'}, {"u0", 'U'}, {"r0", 'R'}, {"r1", 'R'}, {"b0", 'B'}};

// What a statement may use where it stands. A name that is read may be a form.
struct Scope {
  std::vector<Field> readable;
  std::vector<Field> writable;
  std::string exit;         // The form of a statement that returns, if one may stand here.
  std::string accumulator;  // An int that may be added to.
  bool uniform = false;
  bool in_loop = false;
};

class Generator {
 public:
  explicit Generator(unsigned seed)
      : random_(seed), rank_(1 + seed % 3), boundary_(seed / 3 % 3), grows_(seed % 2 == 1) {}

  std::string program() {
    std::string text = declarations();
    const Scope function{{{"a", 'I'}, {"b", 'R'}}, {}, "return $I;"};
    text += "int helper(int a, float b) {\n" + block(function, 2, 4);
    text += expand("return $I;\n}\n", function, 2);

    Scope scope{globals, globals, "", "", true};
    scope.readable.insert(scope.readable.end(), {{"lusine.step", 'I'},
                                                 {"settings.gain", 'R'},
                                                 {"helper($I, $R)", 'I'},
                                                 {"bins[$I % 7]", 'I'},
                                                 {"trio[$I % 3]", 'I'}});
    for (const Field& field : fields) scope.readable.push_back({any_row(below(2) == 0) + "." + field.name, field.sort});
    text += "void start() {\n" + fill(false) + fill(true) + "}\nvoid main() {\n";
    text += kernel(scope, true, 2);
    text += block(scope, 3, 5);
    scope.exit = "return;";
    text += block(scope, 2, 2);
    return text + "}\nvoid measure() { total = sum(rows.n) + sum(grid.k); soft_mean = mean(grid.soft); }\n";
  }

 private:
  // Not a distribution from <random>, whose results differ between libraries.
  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }

  template <typename Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

  std::string declarations() {
    // Sizes that fill no vector or workgroup, from one row to enough for threads and indirect dispatches.
    constexpr std::array sizes{1, 5, 67, 259, 1031, 2501, 70'001};
    constexpr std::array<std::array<int, 3>, 5> extents{
        {{3, 2, 1}, {17, 5, 3}, {37, 35, 2}, {1, 41, 29}, {1201, 29, 2}}};
    extent_ = pick(extents);
    const int size = pick(sizes);
    const std::string extent = along_axes([&](unsigned axis) { return std::to_string(extent_[axis]); });
    return "host struct { float gain = 1.25; } settings;\n"
           "int i0 = 3; int i1; uint u0 = uint(77); float r0 = 0.5; float r1; bool b0; int total; float soft_mean;\n"
           "struct row { int n; int k; uint u; float x; float y; bool on; float soft; int heard; };\n"
           "table<int> bins(rows = 7); vector<int, 3> trio;\n"
           "table<row> rows(rows = " +
           std::to_string(size) + (grows_ ? ", capacity = " + std::to_string(size + 40) : "") +
           ");\n"
           "table<int> beside(like = rows);\n"
           "lattice<row, " +
           std::to_string(rank_) + "> grid(extent = (" + extent +
           "), spacing = 1 m, boundary = " + std::array{"wall", "periodic", "zero"}[boundary_] +
           ");\n"
           "float tidy(float x) { return floor(4 * x) % 128 / 4 - 16; }\n";
  }

  template <typename Part>
  std::string along_axes(const Part& part) {
    std::string text = part(0);
    for (unsigned axis = 1; axis < rank_; ++axis) text += ", " + part(axis);
    return text;
  }

  std::string any_row(bool lattice) {
    if (!lattice) return "rows[$I % count(rows)]";
    return "grid[" + along_axes([&](unsigned axis) { return "$I % " + std::to_string(extent_[axis]); }) + "]";
  }

  std::string index(bool lattice) const {
    if (!lattice || rank_ == 1) return "index(c)";
    return rank_ == 2 ? "(index(c).x + 7 * index(c).y)" : "(index(c).x + 7 * index(c).y - 3 * index(c).z)";
  }

  std::string fill(bool lattice) const {
    return std::string("for (c : ") + (lattice ? "grid" : "rows") + ") { let i = " + index(lattice) +
           "; c.n = i * i % 101 - 50; c.k = i; c.u = uint(i * 40503); c.x = tidy(i % 97 * 1.75); c.y = i % 5;"
           " c.on = i % 3 == 1; }\n";
  }

  std::string expand(std::string_view form, const Scope& scope, int depth) {
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i) {
      if (form[i] == '$') {
        text += expression(form[++i], scope, depth);
      } else {
        text += form[i] == '#' ? std::to_string(1 + below(9)) : std::string(1, form[i]);
      }
    }
    return text;
  }

  std::string expression(char sort, const Scope& scope, int depth) {
    if (depth > 0 && below(4) != 0) return expand(pick(forms[sorts.find(sort)]), scope, depth - 1);
    std::vector<std::string> names;
    for (const Field& field : scope.readable) {
      if (field.sort == sort && (depth >= 0 || field.name.find('$') == std::string::npos)) names.push_back(field.name);
    }
    if (names.empty() || below(8) == 0) names = {std::array{"#", "uint(#)", "#.25", "(# > #)"}[sorts.find(sort)]};
    return expand(pick(names), scope, -1);
  }

  static std::string assignment(const Field& target) {
    return target.name + (target.sort == 'R' ? " = tidy($R);\n" : std::string(" = $") + target.sort + ";\n");
  }

  std::string block(Scope scope, int depth, unsigned statements) {
    std::string text;
    for (unsigned i = 0; i < statements; ++i) text += statement(scope, depth);
    return text;
  }

  std::string body(const Scope& scope, int depth) { return "{\n" + block(scope, depth - 1, 1 + below(3)) + "}\n"; }

  std::string statement(Scope& scope, int depth) {
    if (scope.uniform && below(5) < 2) return collective(scope, depth);
    const unsigned choice = below(depth > 0 ? 10 : 6);
    if (choice >= 8) return loop(scope, depth);
    if (choice >= 6) {
      std::string text = expand("if ($B) ", scope, 2);
      text += body(scope, depth);
      return below(2) == 0 ? text : text + "else " + body(scope, depth);
    }
    if (choice == 5 && scope.in_loop)
      return expand(below(2) == 0 ? "if ($B) break;\n" : "if ($B) continue;\n", scope, 2);
    if (choice == 4 && !scope.exit.empty()) return expand("if ($B) " + scope.exit + "\n", scope, 2);
    if (choice == 3 && !scope.accumulator.empty()) return expand(scope.accumulator + " += $I;\n", scope, 2);
    if (choice > 0 && !scope.writable.empty()) return expand(assignment(pick(scope.writable)), scope, 2);

    const Field local{"v" + std::to_string(names_++), pick(sorts)};
    const std::string text = expand("var " + assignment(local), scope, 2);
    scope.readable.push_back(local);
    scope.writable.push_back(local);
    return text;
  }

  std::string loop(Scope scope, int depth) {
    const std::string turn = "turn" + std::to_string(names_++);
    const bool counted = below(2) == 0;
    const std::string head =
        expand(counted ? "for (int " + turn + " = 0; " + turn + " < $I % 4 + 1; " + turn + " += 1) {\n"
                       : "var " + turn + " = $I % 5;\nwhile (" + turn + " > 0) {\n" + turn + " -= 1;\n",
               scope, 1);
    scope.readable.push_back({turn, 'I'});
    scope.in_loop = true;
    return head + block(scope, depth - 1, 2 + below(2)) + "}\n";
  }

  // A statement over a whole collection, or on one of its rows.
  std::string collective(const Scope& scope, int depth) {
    const std::vector<std::string_view> whole_columns{"grid.x = tidy(grid.y + laplacian(grid.x) * 1 m2);\n",
                                                      "grid.y = tidy(grid.y + laplacian(grid.y) * 1 m2 + $R);\n",
                                                      "(rows.x, rows.y) = (rows.y, tidy(rows.x + $R));\n",
                                                      "(grid.n, grid.k) = (grid.k, grid.n);\n",
                                                      "rows.n += rows.k * $I;\n",
                                                      "r0 = tidy(sum(grid.x) + min(rows.y));\n",
                                                      "r1 = tidy(max(grid.y) - sum(rows.x));\n",
                                                      "i1 = sum(rows.n) + max(grid.n) - min(rows.k);\n",
                                                      "b0 = any(rows.n % 50 == #) != all(grid.x < # + 8);\n"};
    const bool lattice = below(2) == 0;
    const unsigned choice = below(10);
    if (choice >= 7) return expand(irregular(), scope, 1);
    if (choice < 3) return kernel(scope, lattice, std::min(depth, 2));
    if (choice < 6) return expand(pick(whole_columns), scope, 1);
    const Field field = pick(fields);
    return expand(assignment({any_row(lattice) + "." + field.name, field.sort}), scope, 1);
  }

  std::string irregular() {
    std::vector<std::string> statements{
        "bins = sum_by_key(rows.n, rows.k % 7, like = bins);\n",
        "for (bin : in_order(bins)) { i1 = 3 * i1 + bin; if ($B) break; }\n", "for (c : rows) trio[c.k % 3] += c.n;\n",
        "beside = each(beside, b => beside[(index(b) + 1) % count(beside)]) + rows.n;\n"};
    // A periodic side must be even to have two parities.
    if (boundary_ != 1) {
      const std::string next = along_axes([&](unsigned axis) { return std::string(axis + 1 == rank_ ? "1" : "0"); });
      statements.push_back("for (c : parity(grid, $I)) c.n += shift(c, " + next + ").n + 1;\n");
    }
    for (int weight = 0; grows_ && weight < 2; ++weight) {
      statements.emplace_back("if (count(rows) < capacity(rows)) append(rows, rows[$I % count(rows)]);\n");
      statements.emplace_back("{ var held = rows.n + #; resize(rows, 1 + $I % capacity(rows)); rows.k += held; }\n");
    }
    return pick(statements);
  }

  std::string kernel(const Scope& outside, bool lattice, int depth) {
    Scope scope{.accumulator = below(2) == 0 ? "i0" : ""};
    for (const Field& field : outside.readable) {
      if (field.name != scope.accumulator && field.name.find('[') == std::string::npos) scope.readable.push_back(field);
    }
    scope.readable.push_back({index(lattice), 'I'});
    std::string neighbourly;  // An int field that may be read in other cells.
    for (const Field& field : fields) {
      const Field own{"c." + field.name, field.sort};
      scope.readable.insert(scope.readable.end(), 2, own);
      scope.readable.push_back({any_row(!lattice) + "." + field.name, field.sort});
      if (below(2) == 0) {
        scope.writable.push_back(own);
      } else if (lattice) {
        const std::string offset = along_axes([&](unsigned) { return std::to_string(static_cast<int>(below(5)) - 2); });
        scope.readable.insert(scope.readable.end(), 3, {"shift(c, " + offset + ")." + field.name, field.sort});
        scope.readable.insert(scope.readable.end(), 2, {indexed_neighbour() + "." + field.name, field.sort});
        if (field.sort == 'I') neighbourly = field.name;
      } else {
        scope.readable.push_back({any_row(false) + "." + field.name, field.sort});
      }
    }
    std::string text = std::string("for (c : ") + (lattice ? "grid" : "rows") + ") {\n";
    text += expand("c.soft = c.soft / 2 + " + std::string(pick(soft_forms)) + ";\n", scope, 1);
    for (const Field& field : scope.writable) text += expand(assignment(field), scope, 1);
    if (!neighbourly.empty()) text += expand(window(neighbourly), scope, 1);
    return text + block(scope, depth, 2) + "}\n";
  }

  std::string along(unsigned axis) const { return rank_ == 1 ? "index(c)" : std::string("index(c).") + "xyz"[axis]; }

  // A cell near `c`, wrapped or clamped by hand. `offset` is added along every axis, or else a number is.
  std::string indexed_neighbour(const std::string& offset = "") {
    return "grid[" + along_axes([&](unsigned axis) {
             const std::string side = std::to_string(extent_[axis]);
             const std::string moved =
                 along(axis) + " + " + (offset.empty() ? std::to_string(static_cast<int>(below(7)) - 3) : offset);
             return pick(
                 std::array{along(axis), "(" + moved + ") % " + side, "clamp(" + moved + ", 0, " + side + " - 1)"});
           }) +
           "]";
  }

  // A short loop over neighbours, and one that is read only where a test says that it exists.
  std::string window(const std::string& field) {
    const unsigned guarded = below(rank_);
    const std::string step = std::to_string(1 + below(3));
    const bool back = below(2) == 0;
    const std::string moved = along(guarded) + (back ? " - " : " + ") + step;
    const std::string cell = along_axes([&](unsigned axis) { return axis == guarded ? moved : along(axis); });
    std::string text =
        "for (int d = -1; d <= 2; d += 1) c.heard += " + indexed_neighbour("d") + "." + field + " * d;\n";
    text += "if (" + moved + (back ? " >= 0" : " < " + std::to_string(extent_[guarded])) + ") c.heard += grid[" + cell +
            "]." + field + ";\n";
    return text + "if (" + along(below(rank_)) + pick(std::array{" < #", " == #", " >= #", " != 0"}) +
           ") c.heard += $I;\n";
  }

  std::mt19937 random_;
  unsigned rank_;
  unsigned boundary_;
  bool grows_;  // The table has a capacity.
  std::array<int, 3> extent_{};
  int names_ = 0;
};

}  // namespace

std::string generate_program(unsigned seed) { return Generator(seed).program(); }

}  // namespace lusine::backends
