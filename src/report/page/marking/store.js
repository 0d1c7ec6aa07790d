// A marker's work, which the browser keeps between visits.
/**
 * @typedef {{ problem: string, file?: string, line?: number, text: string }} Note
 * @typedef {{ key: string, digest: string, parts: Record<string, string[]>, comments: Note[], done?: boolean }} Entry
 * @typedef {{ name: string, points: number, in_rubric?: boolean, items?: { name: string, points: number }[] }} Part
 */
/** @type {Part[]} */
const manualParts = report.class?.manual_parts ?? [];
const rubric = manualParts.filter((part) => part.in_rubric);
const markable = rows.filter((row) => row.student.digest && judged(row).length > 0);
const problemNames = report.problems.map((problem) => problem.problem).sort();
// Chromium gives all local files one storage. Each student has a key, so that two tabs do not undo each other.
const STORAGE = `judge-marks-1 ${JSON.stringify([location.pathname, problemNames])} `;
/** @type {Map<string, { entry: Entry, isSaved: boolean }>} */
const ownWork = new Map();
let browserKeepsWork = true;
/** @type {(() => void)[]} Each is called when the work changes. */
const workWatchers = [];
const workChanged = () => workWatchers.forEach((watch) => watch());

function recall(key) {
  try {
    const kept = JSON.parse(localStorage.getItem(STORAGE + key));
    if (kept) ownWork.set(key, kept);
  } catch {
    browserKeepsWork = false;
  }
}

/** @param {Entry} entry @param {boolean} isSaved */
function keep(entry, isSaved) {
  ownWork.set(entry.key, { entry, isSaved });
  try {
    localStorage.setItem(STORAGE + entry.key, JSON.stringify({ entry, isSaved }));
  } catch {
    browserKeepsWork = false;
  }
}

const isOutdated = ({ student }) => ownWork.has(student.key) && ownWork.get(student.key).entry.digest !== student.digest;
const unsavedCount = () => [...ownWork.values()].filter((kept) => !kept.isSaved).length;

/** This browser's work, or else what the class was graded with. @returns {Entry} */
function entryOf(row) {
  const { key, digest, marks } = row.student;
  const own = ownWork.get(key)?.entry;
  return own?.digest === digest ? own : { key, digest, parts: marks?.ticked ?? {}, comments: marks?.comments ?? [] };
}

/** @param {any[]} changed @param {(entry: Entry) => void} change */
function editMarks(changed, change) {
  for (const row of changed) {
    const entry = structuredClone(entryOf(row));
    change(entry);
    keep(entry, false);
  }
  workChanged();
}

/** The points that a CSV gives, which the page cannot change. @param {any} row @param {Part} part @returns {number | null} */
const fromSheet = ({ student: { marks } }, part) => (marks?.ticked?.[part.name] ? null : marks?.parts[manualParts.indexOf(part)] ?? null);

/** @param {Part} part @returns {number | null} */
function earnedIn(row, part) {
  const ticked = entryOf(row).parts[part.name];
  if (!ticked) return fromSheet(row, part);
  return Math.max(0, (part.items ?? []).reduce((sum, item) => sum + (ticked.includes(item.name) ? item.points : 0), part.points));
}

const isMarked = (row) => (rubric.length ? rubric.every((part) => earnedIn(row, part) !== null) : Boolean(entryOf(row).done));

markable.forEach((row) => recall(row.student.key));
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(STORAGE) || !rowByKey.has(key.slice(STORAGE.length))) return;
  recall(key.slice(STORAGE.length));
  workChanged();
});
addEventListener("beforeunload", (event) => {
  if (!browserKeepsWork && unsavedCount() > 0) event.preventDefault();
});
