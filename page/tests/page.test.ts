// One process runs them all, since they share browsers and exported pages.

import "./bad_input";
import "./bond";
import "./charts";
import "./controls";
import "./engine";
import "./grammar";
import "./scenes";
import "./pausing";
import "./presses";
import "./sources";
import "./starting";
import "./styles";
import "./units";
import "./wasm";
import "./widgets";
