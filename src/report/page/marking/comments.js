// Writing comments: on a line, on a problem, or for all who share a mistake.
/** @typedef {Omit<Note, "text">} Place */
const MOST_SUGGESTIONS = 8;
const MOST_COMMENT_LENGTH = 5000;

/** @param {Place} a @param {Place} b */
const isSamePlace = (a, b) => a.problem === b.problem && a.file === b.file && a.line === b.line;
/** @param {Note} a @param {Note} b */
const isSameNote = (a, b) => isSamePlace(a, b) && a.text === b.text;

/** @param {any[]} receivers @param {Note} note */
const addComment = (receivers, note) => editMarks(receivers, (entry) => {
  if (!entry.comments.some((known) => isSameNote(known, note))) entry.comments.push(note);
});

/** @param {any[]} receivers @param {Note} note */
const removeComment = (receivers, note) => editMarks(receivers, (entry) => {
  entry.comments = entry.comments.filter((known) => !isSameNote(known, note));
});

/** The most used first. @returns {string[]} */
function earlierComments() {
  const uses = new Map();
  for (const row of markable) {
    const outdated = isOutdated(row) ? ownWork.get(row.student.key).entry.comments : [];
    for (const { text } of [...entryOf(row).comments, ...outdated]) uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  return [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a));
}

/** Opens a box after `anchor`. @param {HTMLElement} anchor @param {(text: string) => void} accept */
function writeComment(anchor, accept, draft = "") {
  const earlier = earlierComments();
  const finish = (text) => {
    editor.remove();
    anchor.focus();
    if (text.trim()) accept(text.trim().toWellFormed());
  };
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
    finish(isEntered ? box.value : draft);
  };
  const editor = html("div", { class: "editor", keydown }, box, offered,
    faint("Not kept until you press Enter. Shift+Enter starts a new line, Tab reaches earlier comments, and Esc cancels."));
  box.value = draft;
  offer();
  anchor.after(editor);
  box.focus();
}

/** The comments at a place, and a way to add one after `anchor`. @param {Place} place @param {HTMLElement} anchor */
function commentable(row, place, anchor) {
  const list = html("div");
  const draw = () => list.replaceChildren(...entryOf(row).comments.filter((note) => isSamePlace(note, place)).map(shown));
  const replace = (old, text) => {
    if (old) removeComment([row], old);
    if (text) addComment([row], { ...place, text });
    draw();
    anchor.focus();
  };
  const shown = (note) => html("p", { class: "note" }, html("q", {}, note.text),
    action("Edit", () => writeComment(anchor, (text) => replace(note, text), note.text)), action("Remove", () => replace(note, "")));
  anchor.addEventListener("click", () => writeComment(anchor, (text) => replace(null, text)));
  draw();
  return [anchor, list];
}

// A file is one stop for Tab, and the arrow keys move within it.
function commentableSources(row, result) {
  const { problem } = result;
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
      html("div", { class: "code", keydown }, lines.map((line, index) => commentable(row, { problem, file: source.name, line: index + 1 }, line))),
    ];
  };
  return [(result.sources ?? []).map(ofFile), commentable(row, { problem }, html("button", { class: "action" }, `Comment on all of ${problem}`))];
}

function commentForAll(problem, sharers) {
  const receivers = sharers.filter((row) => aliases.has(row));
  const told = html("p", { role: "status" });
  const send = (text) => {
    const note = { problem, text };
    addComment(receivers, note);
    const undo = () => {
      removeComment(receivers, note);
      told.replaceChildren();
    };
    told.replaceChildren(`Added for ${counted(receivers.length)}. `, action("Undo", undo));
  };
  const button = action(`Comment for these ${counted(receivers.length)}`, () => writeComment(button, send));
  return receivers.length > 0 && [button, told];
}
