// gettext's plural expressions, which are C's. The page's policy allows no eval.

// From the operators that bind most loosely.
const LEVELS = [
  { "||": (a, b) => a || b },
  { "&&": (a, b) => a && b },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => Math.trunc(a / b), "%": (a, b) => a % b },
];

/** Which of a message's forms goes with the count `n`, from 0. */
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
