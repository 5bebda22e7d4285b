#include "ir/archive.h"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace lusine::ir {
namespace {

template <typename T, typename... Kinds>
concept one_of = (std::same_as<std::remove_const_t<T>, Kinds> || ...);

// Visits every member of a struct. A struct that gains one no longer compiles here, until it is moved to its new count.
template <typename T>
void each_member(T& whole, auto&& visit) {
  if constexpr (one_of<T, Constant, ColumnProperty, Input, Printout, Derivatives, syntax::Note>) {
    auto& [a, b] = whole;
    visit(a, b);
  } else if constexpr (one_of<T, Variable, syntax::Source>) {
    auto& [a, b, c] = whole;
    visit(a, b, c);
  } else if constexpr (one_of<T, Fault, Field, Native, Widget, Clock>) {
    auto& [a, b, c, d] = whole;
    visit(a, b, c, d);
  } else if constexpr (one_of<T, Column, StatePart, Format, Ring, Interface, Direction, syntax::Diagnostic>) {
    auto& [a, b, c, d, e] = whole;
    visit(a, b, c, d, e);
  } else if constexpr (one_of<T, Collection, Log, Quantity, Decision, units::Unit>) {
    auto& [a, b, c, d, e, f, g] = whole;
    visit(a, b, c, d, e, f, g);
  } else if constexpr (one_of<T, Instruction, Program>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v] = whole;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);
  } else {
    static_assert(sizeof(T) == 0, "list this struct above, by the number of its members");
  }
}

template <typename T>
concept plain = std::is_trivially_copyable_v<T>;

template <typename T>
concept sequence = !plain<T> && requires(T items) { items.resize(0); };

class Packer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  std::string bytes;

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (plain<T> && !requires { value.second; }) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::ranges::sized_range<T>) {
      put(static_cast<std::uint32_t>(value.size()));
      for (const auto& item : value) put(item);
    } else {
      each_member(value, *this);
    }
  }

  void put(const std::string& text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }

  template <typename Key, typename T>
  void put(const std::pair<const Key, T>& entry) {
    (*this)(entry.first, entry.second);
  }

  template <typename T>
  void put(const std::optional<T>& held) {
    held ? (*this)(true, *held) : put(false);
  }

  void put(const std::shared_ptr<const syntax::Sources>& sources) { sources ? (*this)(true, *sources) : put(false); }
  void put(const Property& property) {
    std::visit([&](const auto& held) { (*this)(property.index(), held); }, property);
  }
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (take(values), ...); }

  template <typename T>
  T next() {
    T value{};
    take(value);
    return value;
  }

 private:
  std::string_view raw(std::size_t size) {
    const std::string_view all = std::exchange(rest_, rest_.substr(size));
    return all.substr(0, size);
  }

  template <typename T>
  void take(T& value) {
    if constexpr (plain<T>) {
      std::memcpy(static_cast<void*>(&value), raw(sizeof value).data(), sizeof value);
    } else if constexpr (sequence<T>) {
      value.resize(next<std::uint32_t>());
      for (auto& item : value) take(item);
    } else {
      each_member(value, *this);
    }
  }

  void take(std::string& text) { text = raw(next<std::uint32_t>()); }

  template <typename Key, typename T>
  void take(std::map<Key, T>& entries) {
    for (auto left = next<std::uint32_t>(); left > 0; --left) take(entries[next<Key>()]);
  }

  template <typename T>
  void take(std::optional<T>& held) {
    if (next<bool>()) take(held.emplace());
  }

  void take(std::shared_ptr<const syntax::Sources>& sources) {
    if (next<bool>()) sources = std::make_shared<const syntax::Sources>(next<syntax::Sources>());
  }

  void take(Property& property) {
    static_assert(std::variant_size_v<Property> == 3);
    switch (next<std::size_t>()) {
      case 0: return take(property.emplace<0>());
      case 1: return take(property.emplace<1>());
      default: return take(property.emplace<2>());
    }
  }

  std::string_view rest_;
};

}  // namespace

std::string pack(const Program& program) {
  Packer packer;
  packer(program);
  return std::move(packer.bytes);
}

Program unpack(std::string_view bytes) { return Unpacker(bytes).next<Program>(); }

}  // namespace lusine::ir
