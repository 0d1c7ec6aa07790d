// One student's rubric, results and source, for marking.
/** @param {Part} part */
function rubricPart(row, part, firstKey) {
  const isFixed = fromSheet(row, part) !== null && !entryOf(row).parts[part.name];
  const legendText = html("legend");
  /** @param {(ticked: string[] | undefined) => string[] | undefined} next */
  const box = (next, key = null) => html("input", {
    type: "checkbox", "data-key": key, disabled: isFixed ? "" : null,
    change: () => editMarks([row], ({ parts }) => {
      const ticked = next(parts[part.name]);
      if (ticked) parts[part.name] = ticked;
      else delete parts[part.name];
    }),
  });
  const items = (part.items ?? []).map((item, index) => {
    const key = firstKey + index <= 9 ? firstKey + index : null;
    // Taking the last tick back leaves the part unmarked, since full points are a decision.
    const toggle = (ticked = []) => {
      const next = ticked.includes(item.name) ? ticked.filter((name) => name !== item.name) : [...ticked, item.name];
      return next.length ? next : undefined;
    };
    return { ...item, key, input: box(toggle, key) };
  });
  const full = box((ticked) => (ticked?.length === 0 ? undefined : []));
  const update = () => {
    const [ticked, earned] = [entryOf(row).parts[part.name], earnedIn(row, part)];
    items.forEach((item) => (item.input.checked = Boolean(ticked?.includes(item.name))));
    full.checked = ticked?.length === 0;
    legendText.textContent = `${part.name}: ${earned === null ? "not marked" : points(earned)} / ${points(part.points)}${isFixed ? ", from a CSV" : ""}`;
  };
  const node = html("fieldset", {}, legendText,
    items.map((item) => html("label", {}, item.input, ` ${item.name} (${signed(item.points)}) `, item.key && html("kbd", {}, item.key))),
    html("label", {}, full, " Nothing to take off"));
  return { node, update };
}

function goToDesk(row) {
  if (!row) return;
  remember({ student: addressOnDesk(row) });
  showDialog();
}

const finishMarking = (row) => editMarks([row], (entry) => {
  rubric.filter((part) => earnedIn(row, part) === null).forEach((part) => (entry.parts[part.name] = []));
  entry.done = true;
});

let updateDesk = () => {};
workWatchers.push(() => updateDesk());

dialogs.set("mark", (view) => {
  const row = markable.find((known) => known.student.key === view.student || aliases.get(known) === view.student);
  if (!row) return null;
  const itemsBefore = (index) => rubric.slice(0, index).flatMap((part) => part.items ?? []).length;
  const parts = rubric.map((part, index) => rubricPart(row, part, itemsBefore(index) + 1));
  const progress = html("p", { id: "progress", role: "status" });
  updateDesk = () => {
    parts.forEach((part) => part.update());
    progress.replaceChildren(html("span", {}, progressLine()));
  };
  updateDesk();
  const command = (key, text, click) => html("button", { class: "action", "data-key": key, click }, `${text} `, html("kbd", {}, key));
  return [
    hidesNames() ? aliases.get(row) : fullName(row),
    html("div", { class: "desk" },
      html("div", { class: "controls" },
        command("n", "Next unmarked", () => goToDesk(nextUnmarked(row))),
        command("k", "Previous", () => goToDesk(following(row, -1))),
        command("j", "Next", () => goToDesk(following(row, 1))),
        command("f", rubric.length ? "Full points for the rest" : "Finished", () => finishMarking(row)),
        command("c", "Go to the code", () => dialog.querySelector(".line")?.focus()),
        command("s", "Save to a file", saveMarks)),
      progress,
      isOutdated(row) && html("p", { class: "unsaved" }, "This submission changed after you marked it. Mark it again."),
      html("div", { class: "rubric" }, parts.map((part) => part.node))),
    judged(row).map((result) => resultDetails(result, {}, commentableSources(row, result))),
  ];
});

dialog.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^\w$/.test(event.key)) return;
  const control = dialog.querySelector(`[data-key="${event.key}"]`);
  if (control) event.preventDefault();
  control?.click();
});
