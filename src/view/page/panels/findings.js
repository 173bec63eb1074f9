// What the validator and the reader have to say.

import { byId, counted, element } from "../dom.js";
import { refresh } from "../link.js";
import { goToMark, markOf } from "../marks.js";
import { player } from "../player.js";
import { changeDetector, objectIndex, select, state } from "../state.js";
import { timeText } from "../time.js";

/** @import { Finding } from "../types.js" */

const hasChanged = changeDetector();

/** @type {(text: string, run: () => void) => HTMLElement} */
function link(text, run) {
  const button = element("button", "link", text);
  button.addEventListener("click", () => {
    run();
    refresh();
  });
  return button;
}

/** @param {Finding} finding */
function cardOf(finding) {
  const { severity, rule, section, count, message, fix, object } = finding;
  const detail = [section && `§ ${section}`, count > 1 && counted(count, "time")].filter(Boolean).join(" · ");
  const card = element(
    "div",
    "finding",
    element("b", "", rule),
    element("small", "", detail),
    element("p", "", message),
  );
  card.dataset.tone = severity;
  if (fix) card.append(element("p", "muted", fix));
  const mark = markOf(finding);
  if (mark) card.append(link(`Go to ${timeText(mark.time_s - player.firstS)} s`, () => goToMark(mark)));
  else if (objectIndex(object) >= 0) card.append(link("Select the object", () => select(objectIndex(object))));
  return card;
}

/** Green only once everything has been judged. @type {(findings: Finding[], isChecking: boolean) => HTMLElement} */
function verdictOf(findings, isChecking) {
  const tone = ["error", "warning", "hint"].find((own) => findings.some(({ severity }) => severity === own));
  const count = findings.filter(({ severity }) => severity === tone).length;
  const pill = element("span", "pill", isChecking ? "Checking…" : tone ? counted(count, tone) : "No findings");
  pill.dataset.tone = tone ?? (isChecking ? "" : "good");
  return pill;
}

export function showFindings() {
  const { notes, stream } = state;
  if (!hasChanged(notes, stream)) return;
  const { findings = null, is_checking: isChecking = false, earlier_findings: earlier = [] } = notes ?? {};
  const warnings = [...(stream?.warnings ?? []), ...(notes?.warnings ?? [])];
  const parts = [];
  if (findings || isChecking) {
    parts.push(element("h2", "", "Validator", verdictOf(findings ?? [], isChecking)), ...(findings ?? []).map(cardOf));
  }
  if (earlier.length) parts.push(element("h2", "", "Before the restart"), ...earlier.map(cardOf));
  byId("findings").hidden = !parts.length;
  byId("findings").replaceChildren(...parts);
  byId("notes").hidden = !warnings.length;
  byId("notes").replaceChildren(element("h2", "", "Notes"), ...warnings.map((text) => element("p", "note", text)));
}
