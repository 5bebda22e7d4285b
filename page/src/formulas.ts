// A bundle of its own, which a page holds only if its prose has formulas. MathML needs no fonts.

import katex from "katex";

window.renderFormula = (formula, into, displayMode) => {
  katex.render(formula, into, { output: "mathml", displayMode, throwOnError: false, strict: "ignore" });
  // Browsers leave no room around the name of a function, which is followed by this invisible operator.
  for (const operator of into.querySelectorAll("mo")) {
    if (operator.textContent === "\u2061") operator.previousElementSibling?.classList.add("function");
  }
};
