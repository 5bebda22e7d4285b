// The tests of running a program, again in Firefox. LUSINE_BROWSER=firefox has the others use it too.

import "./pausing";
import "./sources";
import "./wasm";
import { useFirefox } from "./harness";

useFirefox();
