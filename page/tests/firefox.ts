// The tests that are run again in Firefox: those of running a program.

import "./pausing";
import "./sources";
import "./wasm";
