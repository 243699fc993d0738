// @ts-check
// The server renders every view. This keeps one fresh, and says so when it cannot.

// Every beat asks the server something: for the page if that is due, and otherwise only whether all is well.
const beatMs = 3000;
// Numbers that are older than this are not called live.
const liveMs = 10_000;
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

let ageing = 0;

/** Says that the numbers have just been read, and takes that back once they are old. */
function showFresh() {
  show("live" in page.dataset ? "live" : "still");
  clearTimeout(ageing);
  ageing = setTimeout(() => offline.hidden && show("still"), liveMs);
}

/** @returns {Promise<boolean>} whether the server and its store answer, and this browser is still signed in */
async function isWell() {
  try {
    const response = await fetch("./?check", { signal: AbortSignal.timeout(beatMs) });
    return response.status === 204;
  } catch {
    return false;
  }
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
    showFresh();
  } catch {
    show("offline", "The server cannot be reached.");
  } finally {
    clearTimeout(late);
  }
}

/**
 * Waits for the next beat. A tab that nobody looks at makes none, and stops saying that it is live.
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
  let readAt = performance.now();
  let lastMs = 0;
  let costMs = 0; // the lesser of the last two refreshes, so that one slow reply does not slow the page down
  showFresh();
  while (page.dataset.pause) {
    await pause(beatMs);
    const start = performance.now();
    // A costly view refreshes less often, so that a page left open keeps the server busy a tenth of the time at most.
    const pauseMs = Math.max(Number(page.dataset.pause), 10 * costMs);
    const isDue = pauseMs <= beatMs || start - readAt >= pauseMs || !offline.hidden;
    if (!isDue && (await isWell())) continue;
    await refresh(Math.max(liveMs, 3 * lastMs));
    if (offline.hidden) {
      readAt = performance.now();
      costMs = Math.min(lastMs, readAt - start);
      lastMs = readAt - start;
    }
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
