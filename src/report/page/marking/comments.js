// Writing comments: on a line, on a problem, or for all who share a mistake.
/** @typedef {Omit<Note, "text">} Place */
const MOST_SUGGESTIONS = 8;
const MOST_COMMENT_LENGTH = 5000;

/** @param {Place} a @param {Place} b */
const isSamePlace = (a, b) => a.problem === b.problem && a.file === b.file && a.line === b.line;
/** @param {Note} a @param {Note} b */
const isSameNote = (a, b) => isSamePlace(a, b) && a.text === b.text;

/** @param {Marking} marking The comments that no conflict holds back, each once. @returns {Note[]} */
const notesIn = ({ threads }) => threads.filter(({ sides }) => sides.length === 1 && sides[0].comment).map(({ sides }) => sides[0].comment)
  .filter((note, index, all) => all.findIndex((other) => isSameNote(note, other)) === index);

/** With no `old` this adds a comment, and with no `note` it deletes one. @param {any[]} receivers @param {Note=} old @param {Note=} note */
function changeComment(receivers, old, note) {
  if (old && note && isSameNote(old, note)) return;
  for (const row of receivers) {
    const saying = (wanted) => markingOf(row).threads.filter(({ sides }) => sides.length === 1 && sides[0].comment && isSameNote(sides[0].comment, wanted));
    const threads = old ? saying(old) : [];
    threads.forEach((thread) => record(row, thread, { comment: note }));
    if (note && !threads.length && !saying(note).length) record(row, undefined, { comment: note });
  }
  workChanged();
}

/** The comments on work that the student has since replaced. @returns {Note[]} */
function outdatedNotes(row) {
  const digests = new Set(editsOf(row).map((edit) => edit.digest).filter((digest) => digest !== row.student.digest));
  return [...digests].flatMap((digest) => notesIn(merged(editsOf(row), digest)));
}

/** Those on this student's earlier work first, and then the most used. @returns {string[]} */
function earlierComments(student) {
  const uses = new Map();
  for (const { text } of markable.flatMap((row) => [...notesIn(markingOf(row)), ...outdatedNotes(row)])) uses.set(text, (uses.get(text) ?? 0) + 1);
  const own = student ? outdatedNotes(student).map((note) => note.text) : [];
  return [...new Set([...own, ...[...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a))])];
}

/** Closes the open box, if there is one, and keeps what was typed in it. */
let keepDraft = () => {};
followers.push(() => keepDraft());
dialog.addEventListener("close", () => keepDraft());

/** Opens a box after `anchor`. @param {HTMLElement} anchor @param {(text: string) => void} accept */
function writeComment(anchor, accept, row = null, draft = "") {
  keepDraft();
  const earlier = earlierComments(row);
  const finish = (text) => {
    keepDraft = () => {};
    editor.remove();
    anchor.focus();
    if (text.trim()) accept(text.trim().toWellFormed());
  };
  keepDraft = () => finish(box.value);
  const offered = html("div", { class: "earlier" });
  const offer = () => {
    const found = earlier.filter((text) => text.toLowerCase().includes(box.value.toLowerCase()));
    offered.replaceChildren(...found.slice(0, MOST_SUGGESTIONS).map((text) => action(text, () => finish(text))));
  };
  const box = html("textarea", { rows: 2, maxlength: MOST_COMMENT_LENGTH, "aria-label": "Comment", input: offer });
  const keydown = (event) => {
    event.stopPropagation();
    const isEntered = event.key === "Enter" && event.target === box && !event.shiftKey && !event.isComposing;
    if (!isEntered && event.key !== "Escape") return;
    event.preventDefault();
    finish(isEntered ? box.value : "");
  };
  const editor = html("div", { class: "editor", keydown }, box, offered,
    html("div", { class: "controls" }, action("Keep the comment", () => keepDraft()), action("Cancel", () => finish(""))),
    faint("Enter keeps it, Shift+Enter starts a new line, Tab reaches earlier comments, and Esc cancels."));
  box.value = draft;
  offer();
  anchor.after(editor);
  box.focus();
}

/** The comments at a place, and a way to add one after `anchor`. @param {Place} place @param {HTMLElement} anchor @param {Note[]} notes */
function commentable(row, place, anchor, notes) {
  const list = html("div");
  const draw = (all) => list.replaceChildren(...all.filter((note) => isSamePlace(note, place)).map(shown));
  const replace = (old, text) => {
    changeComment([row], old, text ? { ...place, text } : undefined);
    draw(notesIn(markingOf(row)));
    anchor.focus();
  };
  const shown = (note) => html("p", { class: "note" }, html("q", {}, note.text),
    action("Edit", () => writeComment(anchor, (text) => replace(note, text), row, note.text)), action("Remove", () => replace(note, "")));
  anchor.addEventListener("click", (event) => event.detail > 1 || writeComment(anchor, (text) => replace(undefined, text), row));
  draw(notes);
  return [anchor, list];
}

// A file is one stop for Tab, and the arrow keys move within it.
function commentableSources(row, result) {
  const [{ problem }, notes] = [result, notesIn(markingOf(row))];
  const ofFile = (source, number) => {
    const lines = highlighted(source.text, result.language).map((pieces, index) => {
      const isBroken = result.deductions?.some((at) => at.file === source.name && at.line === index + 1);
      return html("button", { class: isBroken ? "line broken" : "line", "data-line": index + 1, tabindex: index ? -1 : 0 }, pieces);
    });
    const keydown = (event) => {
      const [at, step] = [lines.indexOf(event.target), { ArrowUp: -1, ArrowDown: 1 }[event.key]];
      if (at < 0 || !step) return;
      event.preventDefault();
      lines[at + step]?.focus();
    };
    return [
      html("h3", {}, hidesNames() ? `File ${number + 1}` : source.name),
      html("div", { class: "code", keydown }, lines.map((line, index) => commentable(row, { problem, file: source.name, line: index + 1 }, line, notes))),
    ];
  };
  return [(result.sources ?? []).map(ofFile), commentable(row, { problem }, html("button", { class: "action" }, `Comment on all of ${problem}`), notes)];
}

function commentForAll(problem, sharers) {
  const receivers = sharers.filter((row) => aliases.has(row));
  const told = html("p", { role: "status" });
  const send = (text) => {
    const note = { problem, text };
    const lacking = receivers.filter((row) => !notesIn(markingOf(row)).some((known) => isSameNote(known, note)));
    changeComment(lacking, undefined, note);
    const undo = () => {
      changeComment(lacking, note, undefined);
      told.replaceChildren();
    };
    told.replaceChildren(`Added for ${counted(receivers.length)}. `, action("Undo", undo));
  };
  const button = action(`Comment for these ${counted(receivers.length)}`, () => writeComment(button, send));
  return receivers.length > 0 && [button, told];
}
