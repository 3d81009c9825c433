// Shows the view that the address names.

import { byId, field } from "./common.js";
import { refreshDashboard } from "./dashboard.js";
import { compile, showPlayground } from "./playground.js";

const REFRESH_MS = 1000;

function showView() {
  const current = location.hash === "#dashboard" ? "dashboard" : "playground";
  for (const view of ["playground", "dashboard"]) {
    byId(view).hidden = view !== current;
    byId(`${view}-link`).setAttribute("aria-current", view === current ? "page" : "false");
  }
  if (current === "playground") showPlayground();
  else refreshDashboard();
}

addEventListener("hashchange", showView);
field("token").addEventListener("change", compile);
setInterval(() => byId("dashboard").hidden || document.hidden || refreshDashboard(), REFRESH_MS);
showView();
