/* global FILES */
// Keeps the page's own files, which the server lists above as FILES, so that it opens with no network and says so.
// It never sees to the API or to tiles: no journey or board is ever answered from here.

const CACHE = `planner:${registration.scope}`;
const KEPT = new Set(FILES.map((file) => new URL(file, registration.scope).href));

addEventListener("install", (event) => {
  skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll([...KEPT])));
});

addEventListener("activate", (event) => event.waitUntil(forgetOtherFiles()));

addEventListener("fetch", (event) => {
  const file = event.request.url.split(/[?#]/)[0]; // the rest holds the rider's places
  if (KEPT.has(file)) event.respondWith(newest(event.request, file));
});

async function forgetOtherFiles() {
  const cache = await caches.open(CACHE);
  for (const request of await cache.keys()) if (!KEPT.has(request.url)) await cache.delete(request);
}

/** The server's, whenever it answers. */
async function newest(request, file) {
  const cache = await caches.open(CACHE);
  const reply = await fetch(request).catch(() => Response.error());
  if (reply.type === "error" || reply.status >= 500) return (await cache.match(file, { ignoreVary: true })) ?? reply;
  // A copy without its address, which the reply itself would carry into the cache.
  if (reply.ok) cache.put(file, new Response(reply.clone().body, reply));
  return reply;
}
