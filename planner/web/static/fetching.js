// Requests, and the ways in which they fail.

const PATIENCE = 15_000; // milliseconds

/** `detail` is the API's error. Where there was no answer, its code is `unreachable` or `timeout`. */
export class Failure extends Error {
  constructor(detail) {
    super(detail.code);
    this.detail = detail;
  }
}

/** Whether the API found fault with the question. */
export const isRefusal = ({ code }) => ["bad_input", "past_limit"].includes(code);

export async function fetchJson(url, signal) {
  const waiting = new AbortController();
  const timer = setTimeout(() => waiting.abort(), PATIENCE);
  signal?.addEventListener("abort", () => waiting.abort());
  let reply, body;
  try {
    signal?.throwIfAborted();
    reply = await fetch(url, { signal: waiting.signal });
    body = await reply.json();
  } catch {
    throw new Failure({ code: waiting.signal.aborted ? "timeout" : "unreachable" });
  } finally {
    clearTimeout(timer);
  }
  if (!reply.ok) throw new Failure(body?.error?.code ? body.error : { code: "unreachable" }); // a proxy's, perhaps
  return body;
}

/** For a request that the page can do without. Any other error is a fault of ours. */
export function ignoreFailure(error) {
  if (!(error instanceof Failure)) throw error;
}
