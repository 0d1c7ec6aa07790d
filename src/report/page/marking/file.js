// The file of marks, which `judge grade --marks` reads.
const MARKS_SCHEMA = 1;
const MOST_MARKS_BYTES = 64 << 20;

function saveMarks() {
  const students = [...ownWork.values()].map((kept) => kept.entry);
  if (!students.length) return;
  const saved = { schema: MARKS_SCHEMA, assignment: report.class.assignment, problems: problemNames, students };
  const href = URL.createObjectURL(new Blob([JSON.stringify(saved, null, 1)], { type: "application/json" }));
  html("a", { href, download: `marks-${problemNames.join("-").slice(0, 80)}.json` }).click();
  students.forEach((entry) => keep(entry, true));
  workChanged();
}

function savingStatus() {
  const unsaved = unsavedCount();
  if (!unsaved) return ownWork.size ? `Your work on ${counted(ownWork.size)} is in the file that you saved or loaded.` : "Nothing to save yet.";
  const where = browserKeepsWork ? "It is only in this browser." : "This browser cannot keep it: save before you close the tab.";
  return `Not saved to a file: your work on ${counted(unsaved)}. ${where}`;
}

const isText = (value) => typeof value === "string";
const isNote = (note) => isText(note?.problem) && isText(note.text) && isText(note.file ?? "") && Number.isInteger(note.line ?? 1);
const isEntry = (entry) => isText(entry?.key) && isText(entry.digest) && Array.isArray(entry.comments) && entry.comments.every(isNote)
  && entry.parts?.constructor === Object && Object.values(entry.parts).every((items) => Array.isArray(items) && items.every(isText));

/** @param {File} file @returns {Promise<string>} what to tell the marker */
async function loadMarks(file) {
  const saved = file.size > MOST_MARKS_BYTES ? null : await file.text().then(JSON.parse).catch(() => null);
  const refused = (why) => `${file.name} ${why}. Nothing was loaded.`;
  if (saved?.schema > MARKS_SCHEMA) return refused("is from a newer judge");
  if (saved?.schema !== MARKS_SCHEMA || !Array.isArray(saved.students) || !saved.students.every(isEntry)) return refused("is damaged, or holds no marks");
  /** @type {Entry[]} */
  const present = saved.students.filter((entry) => rowByKey.get(entry.key)?.student.digest);
  const isCurrent = (entry) => rowByKey.get(entry.key).student.digest === entry.digest;
  if (JSON.stringify(saved.problems) !== JSON.stringify(problemNames) || (saved.assignment !== report.class.assignment && !present.some(isCurrent))) {
    return refused("is for another assignment");
  }
  const taken = present.filter((entry) => ownWork.get(entry.key)?.isSaved !== false);
  taken.forEach((entry) => keep(entry, true));
  workChanged();
  return [
    `Loaded ${counted(taken.length)}.`,
    taken.length < present.length && `Kept your unsaved work on ${counted(present.length - taken.length)}.`,
    present.length < saved.students.length && `Left out ${counted(saved.students.length - present.length)} with no submission in this class.`,
  ].filter(Boolean).join(" ");
}
