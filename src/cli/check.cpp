// `lusine check`: compiles a program without running it.
#include <fmt/format.h>

#include <memory>

#include "base/errors.h"
#include "cli/options.h"
#include "cpu/cpu.h"
#include "driver/compile.h"
#include "gpu/gpu.h"
#include "ir/passes.h"
#include "ir/print.h"
#include "output/json.h"
#include "wasm/wasm.h"

namespace lusine::cli {
namespace {

struct CheckOptions : SharedOptions {
  std::optional<std::string> emit;
};

std::shared_ptr<const ir::Program> compile(const CheckOptions& options) {
  runtime::Options how = options.simulation();
  if (options.json) how.warn = nullptr;
  if (options.emit == "wgsl" || options.emit == "plan") how.backend = runtime::Backend::gpu;
  const check::Source source = driver::load_source(options.file);
  if (options.emit != "ir") return driver::compile(source, runtime::compiler_options(how), how.warn);
  return std::make_shared<const ir::Program>(
      ir::optimise_with_intents(driver::checked(source, runtime::compiler_options(how), how.warn)));
}

int check_for_editor(const CheckOptions& options) {
  if (options.emit) throw Refusal("--json and --emit both print to standard output; choose one");
  try {
    const std::shared_ptr<const ir::Program> program = compile(options);
    fmt::print("{}", output::diagnostics_json(*program->sources, program->warnings));
    return done;
  } catch (const syntax::ProgramRefusal& refusal) {
    fmt::print("{}", output::diagnostics_json(refusal.sources, refusal.diagnostics));
  } catch (const Refusal& refusal) {
    fmt::print("{}", output::diagnostics_json({}, std::vector<syntax::Diagnostic>{{.message = refusal.what()}}));
  }
  return refused;
}

std::string emitted(const ir::Program& program, const std::string& form) {
  if (form == "ir" || form == "lowered") return ir::print(program);
  if (form == "llvm") return cpu::emit_llvm(program);
  if (form == "wasm") return wasm::compile(program);
  return form == "wgsl" ? gpu::emit_wgsl(program) : gpu::plan_json(program) + "\n";
}

int check_program(const CheckOptions& options) {
  if (options.json) return check_for_editor(options);
  const std::shared_ptr<const ir::Program> program = compile(options);
  fmt::print("{}", options.emit ? emitted(*program, *options.emit) : options.file + ": no errors\n");
  return done;
}

}  // namespace

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  Command command{.name = "check", .summary = "Compile a program without running it"};
  command.add(options->program_options());
  command.add({options->precision_option(),
               {"--emit",
                "",
                "Print what the compiler makes of it",
                &options->emit,
                {"ir", "lowered", "llvm", "wgsl", "plan", "wasm"}},
               options->json_option()});
  command.run = [options] { return check_program(*options); };
  return command;
}

}  // namespace lusine::cli
