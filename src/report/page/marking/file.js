// The file of marks, which `judge grade --marks` reads.
const MARKS_SCHEMA = 2;
const MOST_MARKS_BYTES = 64 << 20;

// The new file may replace the marker's last one, so it holds all that the class was graded with from that.
function savedMarks() {
  const edits = (row) => distinct([...gradedEdits(row).filter((edit) => edit.saved_by?.includes(marker)), ...ownEdits(row)]);
  const students = Object.fromEntries(rows.map((row) => [row.student.key, edits(row)]).filter(([, own]) => own.length));
  return { schema: MARKS_SCHEMA, assignment: report.class.assignment, problems: problemNames, marker, students };
}

function saveMarks() {
  keepDraft();
  const saved = savedMarks();
  if (!Object.keys(saved.students).length) return;
  const href = URL.createObjectURL(new Blob([JSON.stringify(saved, null, 1)], { type: "application/json" }));
  html("a", { href, download: `marks-${problemNames.join("-").slice(0, 80)}-${marker}.json` }).click();
  ownWork.forEach((work, row) => work.forEach(({ edit, isSaved }) => isSaved || keep(row, edit, true)));
  workChanged();
}

function savingStatus() {
  const unsaved = unsavedCount();
  if (!unsaved) return ownWork.size ? `Your work on ${counted(ownWork.size)} is in the file that you saved or loaded.` : "Nothing to save yet.";
  const where = browserKeepsWork ? "It is only in this browser." : "This browser cannot keep it: save before you close the tab.";
  return `Not saved to a file: your work on ${counted(unsaved)}. ${where}`;
}

const isText = (value) => typeof value === "string";
const isTexts = (value) => Array.isArray(value) && value.every(isText);
const isNote = (note) => isText(note?.problem) && isText(note.text) && isText(note.file ?? "") && Number.isInteger(note.line ?? 1);
const isEdit = (edit) => [edit.id, edit.digest, edit.by ?? "", edit.part ?? ""].every(isText)
  && [edit.replaces ?? [], edit.ticked ?? []].every(isTexts) && (edit.comment === undefined || isNote(edit.comment));

/** @returns {[string, Edit[]][] | null} */
function editsIn(saved) {
  try {
    const students = saved.schema === 1 ? saved.students.map((state) => [state.key, editsOfState(state)]) : Object.entries(saved.students);
    return saved.schema > 0 && students.every(([, edits]) => edits.every(isEdit)) ? students : null;
  } catch {
    return null;
  }
}

/** @param {File} file @returns {Promise<string>} what to tell the marker */
async function loadMarks(file) {
  const saved = file.size > MOST_MARKS_BYTES ? null : await file.text().then(JSON.parse).catch(() => null);
  const refused = (why) => `${file.name} ${why}. Nothing was loaded.`;
  if (saved?.schema > MARKS_SCHEMA) return refused("is from a newer judge");
  const students = editsIn(saved);
  if (!students) return refused("is damaged, or holds no marks");
  const present = students.map(([key, edits]) => ({ row: rowOfSaved(key), edits })).filter(({ row }) => row?.student.digest);
  const isCurrent = ({ row, edits }) => edits.some((edit) => edit.digest === row.student.digest);
  if (JSON.stringify(saved.problems) !== JSON.stringify(problemNames) || (saved.assignment !== report.class.assignment && !present.some(isCurrent))) {
    return refused("is for another assignment");
  }
  present.forEach(({ row, edits }) => edits.forEach((edit) => keep(row, edit, true)));
  workChanged();
  const disputed = present.filter(({ row }) => conflictsIn(markingOf(row)).length).length;
  return [
    `Loaded ${counted(present.length)}.`,
    disputed && `Markers disagree about ${counted(disputed)}; choose Mark to settle that.`,
    present.length < students.length && `Left out ${counted(students.length - present.length)} with no submission in this class.`,
  ].filter(Boolean).join(" ");
}
