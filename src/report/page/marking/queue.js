// Whom a marker reads and in what order, and the page's section for it.
// The order of digests says nothing of names.
const byDigest = [...markable].sort((a, b) => a.student.digest.localeCompare(b.student.digest));
const aliases = new Map(byDigest.map((row, index) => [row, `Student ${index + 1}`]));
const hidesNames = () => Boolean(currentView().anonymous);
const markingQueue = () => (hidesNames() ? byDigest : markable).filter(isInSection);
const addressOnDesk = (row) => (hidesNames() ? aliases.get(row) : row.student.key);

/** The first after `row` that is wanted, going round. @param {1 | -1} step */
function following(row, step, isWanted = (_row) => true) {
  const queue = step > 0 ? markingQueue() : markingQueue().reverse();
  const start = queue.indexOf(row) + 1;
  return [...queue.slice(start), ...queue.slice(0, start)].find(isWanted);
}

const nextUnmarked = (row) => following(row, 1, (other) => !isMarked(other));

function progressLine() {
  const queue = markingQueue();
  return [
    `${queue.filter(isMarked).length} of ${queue.length} marked${chosenSection ? ` in ${chosenSection}` : ""}. `,
    html("span", { class: unsavedCount() ? "unsaved" : "faint" }, savingStatus()),
  ];
}

function drawMarking() {
  const progress = html("p", { role: "status" });
  const loaded = html("p", { id: "loaded", role: "status" });
  const start = () => {
    const row = following(null, 1, (other) => conflictsIn(markingOf(other)).length > 0) ?? nextUnmarked(null) ?? markingQueue()[0];
    if (row) openDialog({ open: "mark", student: addressOnDesk(row) });
  };
  const hide = html("input", { type: "checkbox", change: () => remember({ anonymous: hide.checked ? "1" : undefined }) });
  const load = async () => {
    if (picker.files.length) loaded.textContent = spelledOut(await loadMarks(picker.files[0]));
    picker.value = "";
  };
  const rename = () => nameMarker((name.value = name.value.replace(/[^\p{L}\d_-]+/gu, "-") || marker));
  const name = html("input", { id: "marker", value: marker, maxlength: 40, size: 14, change: rename });
  const picker = html("input", { type: "file", accept: ".json", hidden: "", change: load });
  const update = () => progress.replaceChildren(html("span", {}, progressLine()));
  [workWatchers, sectionWatchers].forEach((watchers) => watchers.push(update));
  followers.push((view) => (hide.checked = Boolean(view.anonymous)));
  update();
  section("marking", "Marking",
    html("div", { class: "controls" }, action("Mark", start), html("label", {}, hide, " Hide names"),
      html("label", {}, "Your name ", name), action("Save to a file", saveMarks), action("Load a file", () => picker.click()), picker),
    progress, loaded);
}
