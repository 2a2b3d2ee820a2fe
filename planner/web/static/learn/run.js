// One strategy's search, whose steps are fetched a page at a time.
import { ask } from "./api.js";

const PAGE = 50;

export async function openRun(path, parameters) {
  const pages = new Map();

  function page(index) {
    if (!pages.has(index)) {
      const pending = ask(path, { ...parameters, trace: true, steps: PAGE, first_step: index * PAGE + 1 });
      pending.catch(() => pages.delete(index));
      pages.set(index, pending);
    }
    for (const kept of pages.keys()) if (Math.abs(kept - index) > 4) pages.delete(kept);
    return pages.get(index);
  }

  const result = await page(0);
  const total = result.total_steps;
  // A backward search ends wherever its table does. Reading the route from the table is one more step.
  const hasReading = result.rule.backward && total > 0 && !result.budget.spent;
  const length = hasReading ? total + 1 : total;

  /** Past its end, a run stays at its last step. There is no step if the search took none. */
  async function frame(wanted) {
    const number = Math.min(wanted, total);
    const index = Math.floor(Math.max(number - 1, 0) / PAGE);
    const { trace, footprints } = await page(index);
    if (number % PAGE > PAGE / 2 && (index + 1) * PAGE < total) page(index + 1);
    const isLast = wanted >= length;
    return {
      step: trace.find((each) => each.number === number),
      isLast,
      isReading: isLast && hasReading,
      isSolved: isLast && result.status === "solved",
      round: result.rounds.findLastIndex((round) => round.first_step <= number),
      footprints: footprints.filter((each) => each.step <= number),
    };
  }

  return { result, length, frame };
}
