// A marker's work, which the browser keeps between visits.
const rubric = manualParts.filter((part) => part.in_rubric);
const markable = rows.filter((row) => row.student.digest && judged(row).length > 0);
const problemNames = report.problems.map((problem) => problem.problem).sort();
// Each edit is an item of its own, so that two tabs do not undo each other. A regraded page may have another path.
const STORAGE = `judge-marks-2 ${JSON.stringify(problemNames)} `;
const MARKER = "judge-marker";
/** @type {Map<any, Map<string, { edit: Edit, isSaved: boolean }>>} What was done or loaded here, by row and id. */
const ownWork = new Map();
let browserKeepsWork = true;
/** @type {(() => void)[]} Each is called when the work changes. */
const workWatchers = [];
const workChanged = () => workWatchers.forEach((watch) => watch());
const randomId = (bytes) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const rowOfSaved = (key) => rowByKey.get(key) ?? rowByKey.get(renamed.get(key));

/** @template T @param {(storage: Storage) => T} use @returns {T | undefined} */
function inStorage(use) {
  try {
    return use(localStorage);
  } catch {
    browserKeepsWork = false;
  }
}

let marker = inStorage((storage) => storage.getItem(MARKER)) ?? `marker-${randomId(3)}`;
function nameMarker(name) {
  marker = name;
  inStorage((storage) => storage.setItem(MARKER, name));
}

/** @param {Edit} edit @param {boolean} isSaved */
const hold = (row, edit, isSaved) => ownWork.set(row, (ownWork.get(row) ?? new Map()).set(edit.id, { edit, isSaved }));

/** @param {Edit} edit @param {boolean} isSaved */
function keep(row, edit, isSaved) {
  hold(row, edit, isSaved);
  const kept = { assignment: report.class.assignment, key: row.student.key, edit, isSaved };
  inStorage((storage) => storage.setItem(`${STORAGE}${kept.key} ${edit.id}`, JSON.stringify(kept)));
}

function recall(item) {
  const { assignment, key, edit, isSaved } = inStorage((storage) => JSON.parse(storage.getItem(item))) ?? {};
  const row = rowOfSaved(key);
  if (!row || (assignment !== report.class.assignment && edit.digest !== row.student.digest)) return;
  hold(row, edit, isSaved || Boolean(ownWork.get(row)?.get(edit.id)?.isSaved));
}

// What version 1 saved is in a file. Only the rest would be lost.
function recallVersion1(row) {
  const item = `judge-marks-1 ${JSON.stringify([location.pathname, problemNames])} ${row.student.key}`;
  const kept = inStorage((storage) => JSON.parse(storage.getItem(item)));
  if (kept?.isSaved !== false) return;
  editsOfState(kept.entry).filter((edit) => !ownWork.get(row)?.has(edit.id)).forEach((edit) => keep(row, edit, false));
}

/** @returns {Edit[]} */
const gradedEdits = ({ student: { digest, marks } }) => marks?.edits ?? editsOfState({ digest, parts: marks?.ticked ?? {}, comments: marks?.comments ?? [] });
const ownEdits = (row) => [...(ownWork.get(row)?.values() ?? [])].map((kept) => kept.edit);
/** @param {Edit[]} edits */
const distinct = (edits) => [...new Map(edits.map((edit) => [edit.id, edit])).values()];
const editsOf = (row) => distinct([...gradedEdits(row), ...ownEdits(row)]);
const markingOf = (row) => merged(editsOf(row), row.student.digest);
const isOutdated = (row) => editsOf(row).length > 0 && editsOf(row).every((edit) => edit.digest !== row.student.digest);
const unsavedCount = () => [...ownWork.values()].filter((work) => [...work.values()].some((kept) => !kept.isSaved)).length;

/** Adds an edit that takes the place of all in `subject`. @param {Subject | undefined} subject @param {Value} value */
function record(row, subject, value) {
  const { part, ticked, comment, done } = value;
  const replaces = [...new Set(subject?.edits.flatMap((edit) => [...(edit.replaces ?? []), edit.id]))];
  keep(row, { id: randomId(8), by: marker, digest: row.student.digest, replaces, part, ticked, comment, done }, false);
}

/** Nothing where the part is not marked, or markers disagree. @param {Part} part @returns {string[] | undefined} */
function tickedIn(row, part) {
  const sides = markingOf(row).parts.get(part.name)?.sides;
  return sides?.length === 1 ? tickedBy(sides[0]) : undefined;
}

/** @param {Part} part @param {string[] | undefined} ticked */
const tick = (row, part, ticked) => record(row, markingOf(row).parts.get(part.name), { part: part.name, ticked });

/** @param {Marking} marking */
const conflictsIn = ({ parts, threads }) => [...parts.values(), ...threads].filter((subject) => subject.sides.length > 1);

/** The points that a CSV gives, which the page cannot change. @param {any} row @param {Part} part @returns {number | null} */
const fromSheet = ({ student: { marks } }, part) => (marks?.ticked?.[part.name] ? null : marks?.parts[manualParts.indexOf(part)] ?? null);

/** @param {Part} part @returns {number | null} */
function earnedIn(row, part) {
  const ticked = tickedIn(row, part);
  if (!ticked) return fromSheet(row, part);
  return Math.max(0, (part.items ?? []).reduce((sum, item) => sum + (ticked.includes(item.name) ? item.points : 0), part.points));
}

const isMarked = (row) =>
  !conflictsIn(markingOf(row)).length && (rubric.length ? rubric.every((part) => earnedIn(row, part) !== null) : markingOf(row).done);

if (markable.length) {
  nameMarker(marker);
  inStorage((storage) => Object.keys(storage))?.filter((item) => item.startsWith(STORAGE)).forEach(recall);
  markable.forEach(recallVersion1);
}
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(STORAGE)) return;
  recall(key);
  workChanged();
});
addEventListener("beforeunload", (event) => {
  keepDraft();
  if (!browserKeepsWork && unsavedCount() > 0) event.preventDefault();
});
