// What the validator and the reader have to say.

import { byId, counted, element } from "../dom.js";
import { state } from "../state.js";

let shown = "";

/** @type {(tone: string, title: string, detail: string, text: string) => HTMLElement} */
function card(tone, title, detail, text) {
  const made = element("div", "finding", element("b", "", title), element("small", "", detail), element("p", "", text));
  made.dataset.tone = tone;
  return made;
}

export function showFindings() {
  const { findings = null, warnings = [] } = state.notes ?? {};
  const [panel, wanted] = [byId("findings"), JSON.stringify([findings, warnings])];
  if (wanted === shown) return;
  shown = wanted;
  panel.hidden = !findings && !warnings.length;
  const counts = ["error", "warning", "hint"].map((tone) => ({
    tone,
    count: findings?.filter((one) => one.severity === tone).length,
  }));
  const worst = counts.find(({ count }) => count);
  const verdict = element("span", "pill", worst ? counted(worst.count ?? 0, worst.tone) : "No findings");
  verdict.dataset.tone = worst?.tone ?? "good";
  panel.replaceChildren(
    findings ? element("h2", "", "Validator", verdict) : element("h2", "", "Notes"),
    ...(findings ?? []).map(({ severity, rule, section, count, message }) =>
      card(
        severity,
        rule,
        [section && `§ ${section}`, count > 1 && counted(count, "time")].filter(Boolean).join(" · "),
        message,
      ),
    ),
    ...warnings.map((warning) => card("warning", "note", "", warning)),
  );
}
