/* global FILES */
// Caches the page's own files, so that the page opens offline and can say so. The server puts their list, FILES, above
// this script.
// Requests for the API and for tiles are left alone, so no journey or board ever comes from this cache.

const CACHE = `planner:${registration.scope}`;
const CACHED_URLS = new Set(FILES.map((file) => new URL(file, registration.scope).href));

addEventListener("install", (event) => {
  skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll([...CACHED_URLS])));
});

addEventListener("activate", (event) => event.waitUntil(forgetOtherFiles()));

addEventListener("fetch", (event) => {
  const file = event.request.url.split(/[?#]/)[0]; // drops the query, which holds the rider's places
  if (CACHED_URLS.has(file)) event.respondWith(newest(event.request, file));
});

async function forgetOtherFiles() {
  const cache = await caches.open(CACHE);
  for (const request of await cache.keys()) if (!CACHED_URLS.has(request.url)) await cache.delete(request);
}

/** Network first: the cached file is used only if the server cannot be reached or answers with a 5xx status. */
async function newest(request, file) {
  const cache = await caches.open(CACHE);
  const reply = await fetch(request).catch(() => Response.error());
  if (reply.type === "error" || reply.status >= 500) return (await cache.match(file, { ignoreVary: true })) ?? reply;
  // Caches a copy, since the reply itself carries its URL, and so the rider's places.
  if (reply.ok) cache.put(file, new Response(reply.clone().body, reply));
  return reply;
}
