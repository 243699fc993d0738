// @ts-check
// The server renders every view. This keeps one fresh, and says so when it cannot.

const pauseMs = 3000;
const page = /** @type {HTMLElement} */ (document.getElementById("page"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));

/**
 * Makes a node like its fresh copy, in place, so that focus, scrolling, open menus and typed text stay.
 * @param {Node} old
 * @param {Node} fresh
 */
function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) {
    old.parentNode?.replaceChild(fresh, old);
  } else if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    const olds = [...old.childNodes];
    const freshes = [...fresh.childNodes];
    freshes.forEach((child, i) => (i < olds.length ? patch(olds[i], child) : old.append(child)));
    olds.slice(freshes.length).forEach((child) => child.remove());
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * @param {"live" | "still" | "offline"} state
 * @param {string} [cause] of being offline
 */
function show(state, cause) {
  document.body.className = "is-" + state;
  offline.hidden = state !== "offline";
  const text = offline.hidden ? "" : `${cause} These numbers are from ${page.dataset.time}, and are not live. Trying again…`;
  if (offline.textContent !== text) offline.textContent = text; // or a screen reader would say it again
}

/**
 * @param {number} patienceMs
 * @returns {Promise<void>}
 */
async function refresh(patienceMs) {
  // A server that hangs is as gone as one that refuses, but a slow answer is still welcome.
  const late = setTimeout(() => show("offline", "The server is not answering."), patienceMs);
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(6 * patienceMs) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const freshPage = fresh.getElementById("page");
    if (!freshPage || response.status >= 500) {
      show("offline", `The server has a problem (${response.status}).`);
      return;
    }
    patch(page, freshPage);
    document.title = fresh.title;
    show("live" in page.dataset ? "live" : "still");
  } catch {
    show("offline", "The server cannot be reached.");
  } finally {
    clearTimeout(late);
  }
}

/**
 * Waits until the next refresh is due. A tab that nobody looks at makes none, and stops saying that it is live.
 * @param {number} ms
 * @returns {Promise<void>}
 */
async function pause(ms) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  while (document.hidden) {
    if (offline.hidden) show("still");
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** @returns {Promise<void>} */
async function keepFresh() {
  let tookMs = 0;
  if ("live" in page.dataset) show("live");
  while ("live" in page.dataset) {
    // A costly view refreshes less often, so that a page left open keeps the server busy a tenth of the time at most.
    await pause(Math.max(pauseMs, 10 * tookMs));
    const start = performance.now();
    await refresh(Math.max(10_000, 3 * tookMs));
    if (offline.hidden) tookMs = performance.now() - start;
  }
}

/** @returns {HTMLDetailsElement | null} */
const openMenu = () => document.querySelector("details.menu[open]");

document.addEventListener("click", (event) => {
  const menu = openMenu();
  if (menu && !event.composedPath().includes(menu)) menu.open = false;
});
document.addEventListener("keydown", (event) => {
  const menu = openMenu();
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary")?.focus();
  }
});
keepFresh();
