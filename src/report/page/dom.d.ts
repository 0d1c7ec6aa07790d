// All that the page looks up inside its dialog is HTML.
interface HTMLDialogElement {
  querySelector(selectors: string): HTMLElement | null;
}
