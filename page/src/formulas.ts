// A bundle of its own, which a page holds only if its prose has formulas. MathML needs no fonts.

import katex from "katex";

window.renderFormula = (formula, into, displayMode) => {
  katex.render(formula, into, { output: "mathml", displayMode, throwOnError: false, strict: "ignore" });
};
