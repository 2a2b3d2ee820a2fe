// Requests to the server.
import { link } from "./address.js";

/** An error that the student can mend. Each of `fixes` becomes a button: its `text`, and `changes` to the address. */
export class Mistake extends Error {
  constructor(message, fixes = [], detail = {}) {
    super(message);
    Object.assign(this, { fixes, detail });
  }
}

export async function ask(path, parameters = {}) {
  const reply = await fetch(`api/${path}${link(parameters)}`);
  const answer = await reply.json();
  if (!reply.ok) throw new Mistake(answer.error.message, [], answer.error);
  return answer;
}

/** Wraps `load` so that it runs only once while the page is open. If it fails, the next call tries again. */
export function once(load) {
  let pending;
  return () => {
    pending ??= load().catch((error) => {
      pending = null;
      throw error;
    });
    return pending;
  };
}
