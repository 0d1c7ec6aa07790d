// What a student's edits come to. `results/edits.rs` has the same rule, so the page shows what will be graded.
/**
 * @typedef {{ problem: string, file?: string, line?: number, text: string }} Note
 * @typedef {{ part?: string, ticked?: string[], comment?: Note, done?: boolean }} Value
 * @typedef {Value & { id: string, by?: string, digest: string, replaces?: string[], saved_by?: string[] }} Edit
 * @typedef {{ name: string, points: number, in_rubric?: boolean, items?: { name: string, points: number }[] }} Part
 * @typedef {{ edits: Edit[], sides: Edit[] }} Subject A part or a comment: its edits in force, and one for each outcome.
 * @typedef {{ parts: Map<string, Subject>, threads: Subject[], done: boolean }} Marking
 */
/** @type {Part[]} */
const manualParts = report.class?.manual_parts ?? [];
const renamed = new Map(Object.entries(report.class?.renamed ?? {}));

/** @template {{ name: string }} T @param {T[]} known @param {string} name @returns {T | undefined} */
const named = (known, name) => known.find((it) => it.name === name) ?? known.find((it) => it.name === renamed.get(name));

/** @param {Edit} edit The names of its items today, in the rubric's order. */
function tickedBy({ part, ticked }) {
  const items = named(manualParts, part)?.items ?? [];
  return ticked && items.filter((item) => ticked.some((name) => named(items, name) === item)).map((item) => item.name);
}

/** @param {Note | undefined} note */
const noteFacts = (note) => (note ? [note.problem, note.file ?? "", note.line ?? 0, note.text] : []);

/** @param {Edit[]} all @param {string} digest @returns {Marking} */
function merged(all, digest) {
  const replaced = new Set(all.flatMap((edit) => edit.replaces ?? []));
  const [parts, threads] = [new Map(), new Map()];
  const inForce = all.filter((edit) => edit.digest === digest && !replaced.has(edit.id));
  for (const edit of inForce.filter(({ done }) => !done)) {
    const isPart = edit.part !== undefined;
    const [subjects, name] = isPart ? [parts, named(manualParts, edit.part)?.name] : [threads, edit.replaces?.[0] ?? edit.id];
    const subject = subjects.get(name) ?? { edits: [], sides: [] };
    const outcome = (it) => JSON.stringify(isPart ? tickedBy(it) : noteFacts(it.comment));
    subject.edits.push(edit);
    // To leave a part unmarked is no opinion about it.
    if ((!isPart || edit.ticked) && !subject.sides.some((side) => outcome(side) === outcome(edit))) subject.sides.push(edit);
    if (name !== undefined) subjects.set(name, subject);
  }
  return { parts, threads: [...threads.values()], done: inForce.some(({ done }) => done) };
}

/** The edits for a student's whole state, as version 1 saved it. @returns {Edit[]} */
function editsOfState({ digest, parts, comments, done = false }) {
  const edit = (facts, value) => ({ id: [digest, ...facts].join("\t"), digest, ...value });
  return [
    ...Object.entries(parts).map(([part, ticked]) => edit(["part", part, ...[...ticked].sort()], { part, ticked })),
    ...comments.map((comment) => edit(["comment", ...noteFacts(comment)], { comment })),
    ...(done ? [edit(["done"], { done })] : []),
  ];
}
