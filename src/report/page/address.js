// The view lives in the address, so that it survives a reload and Back closes a dialog.
const dialog = document.querySelector("dialog");
const DIALOG_KEYS = ["open", "student", "other", "problem", "group", "case", "at"];
// By the value of `open`: a function from the address to a title and contents, or to nothing if the address is stale.
const dialogs = new Map();
// Each is called when the address changes.
const followers = [];

const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value !== undefined))}`;
const withoutDialog = (view) => Object.fromEntries(Object.entries(view).filter(([key]) => !DIALOG_KEYS.includes(key)));
const remember = (settings) => history.replaceState(history.state, "", addressOf({ ...currentView(), ...settings }));

function openDialog(wanted) {
  history.pushState({ depth: (history.state?.depth ?? 0) + 1 }, "", addressOf({ ...withoutDialog(currentView()), ...wanted }));
  showDialog();
}

// @ts-expect-error: this hides `window.opener`, which the page has no use for.
const opener = (wanted, text, attributes = {}) => html("button", { class: "link", ...attributes, click: () => openDialog(wanted) }, text);

function showDialog() {
  const view = currentView();
  if (!view.open) return dialog.close();
  const gone = ["Not in this report", html("p", {}, "This link is to a student or a result that the report does not have. The class may have been graded again since.")];
  const [title, ...children] = dialogs.get(view.open)?.(view) || gone;
  document.getElementById("dialog-title").textContent = spelledOut(title);
  document.getElementById("dialog-body").replaceChildren(html("div", {}, children));
  if (dialog.open) dialog.querySelector("button").focus();
  else dialog.showModal();
  dialog.scrollTo(0, 0);
  const failure = view.open === "student" && dialog.querySelector("details[open]");
  if (failure && failure.getBoundingClientRect().top > innerHeight * 0.6) failure.scrollIntoView();
}

function followAddress() {
  const view = currentView();
  followers.forEach((follow) => follow(view));
  if (!view.open || history.state?.depth) return showDialog();
  // An address that was pasted has no page under its dialog to go back to.
  history.replaceState(null, "", addressOf(withoutDialog(view)));
  openDialog(view);
}

addEventListener("popstate", followAddress);
dialog.addEventListener("close", () => {
  if (!dialog.open && history.state?.depth) history.go(-history.state.depth);
});
