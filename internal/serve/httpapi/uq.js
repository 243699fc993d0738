// Reports page views, and fills [data-uniques] elements.
(() => {
  const { src, dataset } = document.currentScript;
  const stream = new URL(`v1/streams/${encodeURIComponent(dataset.stream)}/`, src);
  const silent = navigator.globalPrivacyControl;
  let visitor = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let referer = document.referrer.split("/")[2];
  let page = "";
  if (referer === location.host) referer = "";
  try {
    if (!silent) visitor = localStorage.uniques ||= visitor;
  } catch {
    // Storage is blocked, so the id lasts until the next load.
  }

  const fill = async () => {
    const marked = document.querySelectorAll("[data-uniques]");
    const asked = page;
    if (!marked.length) return;
    const reply = await fetch(`${stream}counter?page=${encodeURIComponent(page)}`, { cache: "no-cache" });
    const totals = await reply.json();
    for (const element of marked) {
      const [of, views] = element.dataset.uniques.split("-");
      const n = totals[of]?.[views ? "events" : "uniques"];
      if (asked === page && n >= 0) element.textContent = n.toLocaleString();
    }
  };

  const view = async () => {
    const now = location.pathname + (location.hash.match(/^#!?\/[^?]*/) ?? "");
    if (now === page || document.prerendering) return;
    page = now;
    const body = JSON.stringify({ visitor, page, referer });
    referer = "";
    if (!silent) await fetch(`${stream}hit`, { method: "POST", body, credentials: "omit", keepalive: true }).catch(console.warn);
    setTimeout(() => fill().catch(console.warn));
  };

  for (const name of ["pushState", "replaceState"]) {
    const original = history[name];
    history[name] = (...args) => {
      original.apply(history, args);
      view();
    };
  }
  addEventListener("popstate", view);
  addEventListener("pageshow", (event) => {
    if (event.persisted) page = "";
    view();
  });
  document.addEventListener("prerenderingchange", view);
  view();
})();
