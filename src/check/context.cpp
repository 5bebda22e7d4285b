#include "check/context.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"

namespace lusine::check {
namespace {

constexpr int deepest_descent = 1200;  // Fits an 8 MB stack, with the sanitizers too.
constexpr std::int64_t most_effort = 4'000'000;
constexpr std::size_t most_diagnostics = 50;

syntax::Diagnostic placed(const Context& context, syntax::Diagnostic diagnostic) {
  const auto& frames = context.activity.frames;
  if (in_library(context, diagnostic.place) && context.emitter.place.file >= 0) {
    const auto called = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame& frame) {
      return frame.call.file >= 0 && !in_library(context, frame.call);
    });
    if (called != frames.rend() && !called->function->text.empty()) {
      diagnostic.message = fmt::format("in `{}`: {}", called->function->text, diagnostic.message);
    }
    diagnostic.notes.push_back({diagnostic.place, "the library found this here"});
    diagnostic.place = context.emitter.place;
  } else if (!frames.empty() && frames.back().generic && !in_library(context, frames.back().call)) {
    diagnostic.notes.push_back({frames.back().call, "the function is generic, and this is the use that fails"});
  }
  return diagnostic;
}

}  // namespace

void fail(const Context& context, Place place, std::string message, std::string help, std::vector<syntax::Note> notes) {
  throw Mistake{placed(context, {place, std::move(message), std::move(help), std::move(notes)})};
}

bool attempt(Context& context, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Mistake& mistake) {
    // A function is checked at each call, but a mistake in it is reported once.
    auto& found = context.diagnostics;
    if (mistake.diagnostic &&
        std::ranges::find(found, mistake.diagnostic->place, &syntax::Diagnostic::place) == found.end()) {
      found.push_back(*mistake.diagnostic);
    }
    if (found.size() >= most_diagnostics) refuse_if_wrong(context);
    spend(context, context.emitter.place, 100);
    return false;
  }
}

void refuse_if_wrong(Context& context) {
  if (context.diagnostics.empty()) return;
  std::ranges::stable_sort(context.diagnostics, {}, [](const syntax::Diagnostic& diagnostic) {
    return std::pair(diagnostic.place.file, diagnostic.place.begin);
  });
  throw syntax::ProgramRefusal(context.sources, context.diagnostics);
}

bool in_library(const Context& context, Place place) { return place.file >= 0 && context.sources[place.file].library; }

std::string source_text(const Context& context, Place place) {
  return place.file < 0 ? "" : context.sources[place.file].text.substr(place.begin, place.end - place.begin);
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  const auto nearest = base::nearest(word, candidates);
  return nearest ? fmt::format("did you mean `{}`?", *nearest) : "";
}

Scope* new_scope(Context& context, Scope* parent) {
  return &context.scopes.emplace_back(Scope{.parent = parent, .file = parent->file});
}

void spend(Context& context, Place place, std::size_t effort) {
  context.effort += static_cast<std::int64_t>(effort);
  if (context.effort + static_cast<std::int64_t>(context.emitter.next_value()) <= most_effort) return;
  context.diagnostics.push_back(placed(
      context, {place, fmt::format("the program grows past {} operations when its calls are expanded", most_effort),
                "every call is inlined and every `for const` is unrolled; repeat work with an ordinary loop"}));
  refuse_if_wrong(context);
}

Descent::Descent(Context& context, Place place) : depth_(context.depth, context.depth + 1), origin_(context, place) {
  spend(context, place, 1);
  if (context.depth <= deepest_descent) return;
  context.diagnostics.push_back(placed(
      context, {place, fmt::format("calls, branches and declarations nest more than {} deep here", deepest_descent)}));
  refuse_if_wrong(context);
}

}  // namespace lusine::check
