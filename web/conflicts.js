// The dialog that shows both sides of each conflict, and asks which to keep.
import { byId } from "./board.js";
import { make } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("conflicts"));
const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));

/**
 * @param {string} name Of the conflict.
 * @param {string} value
 * @param {string} title
 * @param {string} [lines]
 * @returns {HTMLElement}
 */
function choice(name, value, title, lines) {
  const label = make("label", {}, make("input", { type: "radio", name, value, required: true }), title);
  if (lines === undefined) return label;
  return make("div", {}, label, make("pre", { className: lines ? "" : "dim" }, lines || "(no lines)"));
}

/**
 * @param {import("./file.js").Part[]} parts
 * @param {string} verb What is done once each has an answer.
 * @param {(text: string) => void} settled It is not called if the user cancels.
 */
export function askAboutConflicts(parts, verb, settled) {
  const questions = [];
  let line = 1;
  for (const [n, part] of parts.entries()) {
    if (typeof part !== "string") {
      const ours = choice(String(n), "ours", "Mine", part.ours);
      const theirs = choice(String(n), "theirs", "The file's", part.theirs);
      const both = part.ours && part.theirs ? [choice(String(n), "both", "Both, mine first")] : [];
      questions.push(make("fieldset", {}, make("legend", {}, `Line ${line}`), ours, theirs, ...both));
    }
    line += (typeof part === "string" ? part : part.ours).split("\n").length - 1;
  }
  byId("questions").replaceChildren(...questions);
  byId("settle").textContent = verb;
  form.onsubmit = () => {
    const answers = new FormData(form);
    const chosen = parts.map((part, n) => {
      if (typeof part === "string") return part;
      const answer = answers.get(String(n));
      return (answer === "theirs" ? "" : part.ours) + (answer === "ours" ? "" : part.theirs);
    });
    settled(chosen.join(""));
  };
  dialog.showModal();
}

export function dropConflicts() {
  dialog.close();
}

byId("cancel").onclick = dropConflicts;
