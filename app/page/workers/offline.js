// The service worker of the static site. It keeps a copy of every file, for use with no network.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

const SITE = `dsep ${worker.registration.scope} `;
const COPY = `${SITE}$VERSION`; // filled in when the site is built

async function copy() {
  /** @type {{ files: string[] }} */
  const { files } = await (await fetch("site.json", { cache: "no-cache" })).json();
  const requests = ["./", ...files].map((file) => new Request(file, { cache: "no-cache" }));
  await (await caches.open(COPY)).addAll(requests);
}

async function dropOldCopies() {
  for (const name of await caches.keys()) {
    if (name.startsWith(SITE) && name !== COPY) await caches.delete(name);
  }
  await worker.clients.claim();
}

/** @param {Request} request */
async function answer(request) {
  return (await caches.match(request, { cacheName: COPY, ignoreSearch: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(copy()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOldCopies()));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
