// The two ways in which a request ends badly. A message names the place and the cause, and is ready to print.
#pragma once

#include <stdexcept>

namespace lusine {

// A program, an option or an input is wrong. Exit status 2.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request was sound but the run failed. Exit status 3.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace lusine
