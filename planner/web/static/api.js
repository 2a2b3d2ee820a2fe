const pending = new Map();

/** An answer that says what was wrong with the question. */
export class Refusal extends Error {
  constructor(error) {
    super(error.message);
    this.detail = error;
  }
}

/** Ends what is under way on a channel. */
export const cancel = (channel) => pending.get(channel)?.abort();

/** Each request aborts the last on its channel, so a slow reply never overwrites a newer one. */
export async function ask(channel, path, parameters = {}) {
  cancel(channel);
  const controller = new AbortController();
  pending.set(channel, controller);
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  const reply = await fetch(`api/${path}?${new URLSearchParams(given)}`, { signal: controller.signal });
  const body = await reply.json();
  controller.signal.throwIfAborted();
  if (!reply.ok) throw new Refusal(body.error);
  return body;
}

export const wasCancelled = (error) => error.name === "AbortError";
