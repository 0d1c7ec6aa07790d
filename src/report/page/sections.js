// The section of the class that the page is narrowed to, or "" for all of it.
let chosenSection = "";
/** @type {(() => void)[]} Each is called when that changes. */
const sectionWatchers = [];
const sectionNames = [...new Set(rows.map((row) => row.student.section).filter(Boolean))].sort(new Intl.Collator(undefined, { numeric: true }).compare);
const isInSection = (row) => !chosenSection || row.student.section === chosenSection;

function chooseSection(name) {
  if (name === chosenSection) return;
  chosenSection = name;
  sectionWatchers.forEach((watch) => watch());
}

/** What `draw` gives, drawn again for each section. */
function forSection(draw) {
  const node = html("div");
  const update = () => node.replaceChildren(html("div", {}, chosenSection !== "" && faint(`Only ${chosenSection}.`), draw()));
  sectionWatchers.push(update);
  update();
  return node;
}
