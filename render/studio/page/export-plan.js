// The part of the export dialog that says what would be written: the pictures, files and warnings.
// It is emptied the moment that a choice changes, so it never describes an earlier export.

import {byId, coalesced, element} from "./dom.js";
import {capitalised} from "./messages.js";
import {ask, request, wasCancelled} from "./server.js";
import {state} from "./state.js";

const MOST_FILES_LISTED = 4;
const image = byId("export-picture");
// The request that is being shown, its plan once that has come, and which of its pictures is wanted.
let body = null;
let plan = null;
let previewIndex = 0;

// Shows the plan's warnings, and any others.
export function showWarnings(others = []) {
  const aboutView = state.view ? ["Your zoom is not exported. Close this, and press Keep this view first."] : [];
  const warnings = new Set([...aboutView, ...(plan?.warnings ?? []), ...others]);
  byId("export-warnings").replaceChildren(...[...warnings].map((text) => element("li", {}, capitalised(text))));
}

function clearPicture(words) {
  URL.revokeObjectURL(image.src);
  image.removeAttribute("src");
  byId("export-caption").textContent = words;
}

async function showPicture() {
  const [asked, index] = [body, previewIndex];
  const isStillWanted = () => asked === body && index === previewIndex;
  const {caption, matte} = plan.previews[index];
  clearPicture("Drawing…");
  try {
    const response = await request("export-picture", {...asked, preview: index});
    const data = await response.blob();
    if (!isStillWanted()) return;
    if (wasCancelled(response)) return clearPicture("Too slow to show here");
    image.src = URL.createObjectURL(data);
    image.style.background = matte ?? "";
    byId("export-caption").textContent = caption;
  } catch (refusal) {
    if (isStillWanted()) clearPicture(capitalised(refusal.message));
  }
}

// Shows the next of the export's pictures, or with a `step` of -1 the one before.
export function turnPicture(step) {
  previewIndex = (previewIndex + step + plan.previews.length) % plan.previews.length;
  showPicture();
}

function showFiles({files, count, sweep}) {
  const row = ({path, size}) => element("li", {}, element("b", {}, path), " ", size);
  const rows = sweep ? sweep.map((line) => element("li", {}, line)) : files.slice(0, MOST_FILES_LISTED).map(row);
  if (sweep) rows.unshift(row({path: `${count} files`}));
  else if (count > rows.length) rows.push(element("li", {}, `and ${count - rows.length} more`));
  byId("export-plan").replaceChildren(...rows);
}

// Offers only the choices that would make a difference to this export.
function showChoices({hasSize, hasMoment, pages}) {
  byId("size-row").hidden = !hasSize && !byId("size").value;
  byId("moment-row").hidden = !hasMoment || state.time === null;
  byId("pages-row").hidden = !pages;
  if (!pages) return;
  for (const option of byId("pages").options) option.hidden = !pages.offered.includes(option.value);
  byId("pages").value = pages.chosen;
}

function showPages(count) {
  byId("previous-picture").hidden = byId("next-picture").hidden = count < 2;
}

const fetchPlan = coalesced(async () => {
  const asked = body;
  try {
    const answer = await ask("export-plan", asked);
    if (asked !== body) return;
    plan = answer;
  } catch (refusal) {
    if (asked !== body) return;
    byId("export-plan").replaceChildren(element("li", {className: "refused"}, capitalised(refusal.fullMessage)));
    byId("start-export").disabled = true;
    return clearPicture("");
  }
  showFiles(plan);
  showChoices(plan);
  showWarnings();
  showPages(plan.previews.length);
  if (plan.previews.length) showPicture();
  else clearPicture("This file holds no picture");
});

// Shows what an export request would write.
export function showPlan(exportRequest) {
  [body, plan, previewIndex] = [exportRequest, null, 0];
  byId("export-plan").replaceChildren(element("li", {}, "Checking…"));
  clearPicture("");
  showPages(0);
  showWarnings();
  fetchPlan();
}
