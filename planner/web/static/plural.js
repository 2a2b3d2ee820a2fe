// Evaluates gettext's plural expressions, such as `n != 1`, by recursive descent. Their syntax is C's. The page's
// Content Security Policy forbids eval.

// The binary operators, from the lowest precedence to the highest.
const LEVELS = [
  { "||": (a, b) => a || b },
  { "&&": (a, b) => a && b },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => Math.trunc(a / b), "%": (a, b) => a % b },
];

/** The index of the plural form that goes with the count `n`. */
export function pluralForm(expression, n) {
  const tokens = expression.match(/\d+|[=!<>]=|&&|\|\||\S/g);

  function choice() {
    const condition = operation(0);
    if (tokens[0] !== "?") return condition;
    tokens.shift();
    const ifTrue = choice();
    tokens.shift(); // the colon
    const ifFalse = choice();
    return condition ? ifTrue : ifFalse;
  }

  function operation(level) {
    if (level === LEVELS.length) return operand();
    let value = operation(level + 1);
    while (tokens[0] in LEVELS[level]) {
      const apply = LEVELS[level][tokens.shift()];
      value = Number(apply(value, operation(level + 1)));
    }
    return value;
  }

  function operand() {
    const token = tokens.shift();
    if (token === "n") return n;
    if (token === "!") return Number(!operand());
    if (token !== "(") return Number(token);
    const value = choice();
    tokens.shift();
    return value;
  }

  return choice();
}
