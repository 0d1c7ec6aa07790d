// One student's rubric, results and source, for marking.
/** @param {Part} part */
function rubricPart(row, part, firstKey) {
  const isFixed = fromSheet(row, part) !== null && !tickedIn(row, part);
  const legendText = html("legend");
  /** @param {(ticked: string[] | undefined) => string[] | undefined} next */
  const box = (next, key = null) => html("input", {
    type: "checkbox", "data-key": key, disabled: isFixed ? "" : null,
    change: () => {
      tick(row, part, next(tickedIn(row, part)));
      workChanged();
    },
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
    const [ticked, earned] = [tickedIn(row, part), earnedIn(row, part)];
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
  keepDraft();
  if (!row) return;
  remember({ student: addressOnDesk(row) });
  showDialog();
}

function finishMarking(row) {
  const isOpen = (part) => earnedIn(row, part) === null && !markingOf(row).parts.get(part.name)?.sides.length;
  rubric.filter(isOpen).forEach((part) => tick(row, part, []));
  if (!rubric.length && !markingOf(row).done) record(row, undefined, { done: true });
  workChanged();
}

/** @param {Subject} subject */
function conflict(row, subject) {
  const says = (edit) => (edit.ticked ? tickedBy(edit).join(", ") || "Nothing to take off" : edit.comment?.text ?? "Deleted");
  const choose = (edit) => {
    record(row, subject, edit);
    workChanged();
    goToDesk(row);
  };
  const line = subject.sides.find((edit) => edit.comment)?.comment.line;
  return html("div", { class: "conflict" },
    html("p", { class: "unsaved" }, `Markers disagree about ${subject.sides[0].part ?? (line ? `a comment on line ${line}` : "a comment")}.`),
    subject.sides.map((edit) => html("p", { class: "note" }, `${edit.by || "An earlier file"}:`, html("q", {}, says(edit)), action("Keep this", () => choose(edit)))));
}

function offeredAgain(row) {
  const given = new Set(notesIn(markingOf(row)).map((note) => note.text));
  const offer = ({ problem, text }) => html("p", { class: "note" }, html("q", {}, text), action("Add again", () => {
    changeComment([row], undefined, { problem, text });
    goToDesk(row);
  }));
  const offers = outdatedNotes(row).filter((note) => !given.has(note.text)).map(offer);
  return offers.length > 0 && html("div", { id: "again" }, html("h3", {}, "Comments on the earlier submission"), offers);
}

function runningTotal(row) {
  const { override, adjust = 0 } = row.student.marks ?? {};
  const parts = [row.automatic, ...manualParts.map((part) => earnedIn(row, part))];
  const sum = parts.includes(null) ? null : Math.max(0, parts.reduce((all, part) => all + part, adjust));
  return `Total${row.breakdown.penalty && !Number.isFinite(override) ? " before the late penalty" : ""}: ${points(override ?? sum)}`;
}

// Compilers and tracebacks name files, and files are often named for their author.
function withoutNames(row, result) {
  const files = (result.sources ?? []).flatMap(({ name }, index) => [name, name.split("/").pop()].map((path) => [path, `File ${index + 1}`]));
  const names = new Map([...[result.solution, row.student.name, row.student.id].map((name) => [name, aliases.get(row)]), ...files]);
  const escaped = [...names.keys()].filter((name) => name.length > 2).sort((a, b) => b.length - a.length).map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\p{L}\\d])(?:${escaped.join("|") || "(?!)"})(?![\\p{L}\\d])`, "gu");
  return JSON.parse(JSON.stringify(result), (key, value) => (isText(value) && !["text", "problem", "verdict"].includes(key) ? value.replace(pattern, (name) => names.get(name)) : value));
}

let updateDesk = () => {};
workWatchers.push(() => updateDesk());

dialogs.set("mark", (view) => {
  const row = markable.find((known) => known.student.key === view.student || aliases.get(known) === view.student);
  if (!row) return null;
  const itemsBefore = (index) => rubric.slice(0, index).flatMap((part) => part.items ?? []).length;
  const parts = rubric.map((part, index) => rubricPart(row, part, itemsBefore(index) + 1));
  const progress = html("p", { id: "progress", role: "status" });
  const [total, conflicts] = [html("strong", { id: "running-total" }), html("div")];
  updateDesk = () => {
    total.textContent = spelledOut(`${hidesNames() ? aliases.get(row) : fullName(row)} · ${runningTotal(row)}`);
    conflicts.replaceChildren(...conflictsIn(markingOf(row)).map((subject) => conflict(row, subject)));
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
        command("s", "Save to a file", saveMarks),
        total),
      progress,
      isOutdated(row) && html("p", { class: "unsaved" }, "This submission changed after it was marked. Mark it again."),
      html("div", { class: "rubric" }, parts.map((part) => part.node))),
    conflicts,
    offeredAgain(row),
    judged(row).map((result) => resultDetails(hidesNames() ? withoutNames(row, result) : result, {}, commentableSources(row, result))),
  ];
});

dialog.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^\w$/.test(event.key)) return;
  if (dialog.querySelector(".editor")) return dialog.querySelector("textarea").focus();
  const control = dialog.querySelector(`[data-key="${event.key}"]`);
  if (control) event.preventDefault();
  control?.click();
});
