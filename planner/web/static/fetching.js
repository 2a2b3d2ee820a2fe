// Requests, and the ways in which they fail.

const TIMEOUT = 15_000; // milliseconds

/** A failed request. `detail` is the API's error, or has the code `unreachable` or `timeout` if no answer came. */
export class Failure extends Error {
  constructor(detail) {
    super(detail.code);
    this.detail = detail;
  }
}

/** Whether the API found fault with the question. */
export const isRefusal = ({ code }) => ["bad_input", "past_limit"].includes(code);

export async function fetchJson(url, signal) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIMEOUT);
  signal?.addEventListener("abort", () => controller.abort());
  let reply, body;
  try {
    signal?.throwIfAborted();
    reply = await fetch(url, { signal: controller.signal });
    body = await reply.json();
  } catch {
    throw new Failure({ code: controller.signal.aborted ? "timeout" : "unreachable" });
  } finally {
    clearTimeout(timer);
  }
  // An error without a code is not the API's own. It may come from a proxy.
  if (!reply.ok) throw new Failure(body?.error?.code ? body.error : { code: "unreachable" });
  return body;
}

/** A `catch` handler for a request that the page can do without. Any other error is a bug, and is thrown again. */
export function ignoreFailure(error) {
  if (!(error instanceof Failure)) throw error;
}
