// The page never reloads, so no failure loses what was typed.
const byId = (id) => document.getElementById(id);
const form = byId("ticket"), complaint = byId("complaint"), answer = byId("answer");
const fields = [...form.querySelectorAll("[name]")];
const emptyAnswer = answer.innerHTML;

let lastRead = "";  // The complaint whose proposal the agent has been shown.
let answered = null;  // The details behind the answer on the page.
let turn = 0;  // A response that comes after a newer request, or a new ticket, is dropped.

const details = () => Object.fromEntries([...new FormData(form)].filter(([, text]) => text.trim()));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function box(place, kind, ...children) {
  byId(place).replaceChildren(Object.assign(element("div", ...children), { className: kind }));
}

async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) })
    .catch(() => { throw { detail: "The desk cannot be reached. Try again in a moment." }; });
  if (response.ok) return response;
  if (response.status === 401) throw { detail: "You are signed out. ", signIn: true };
  throw await response.json().catch(() => ({ detail: `The desk failed (${response.status}).` }));
}

function worded(problem) {
  const link = Object.assign(element("a", "Sign in"), { href: "/sign-in", target: "_blank" });
  const remedy = problem.signIn ? [link, " in a new tab, then try again here."] : [];
  return [problem.detail ?? "The answer did not arrive whole. Try again.", ...remedy];
}

function reveal(field) {
  const folded = field.closest("details");
  if (folded) folded.open = true;
}

function clearProblem() {
  byId("problem").replaceChildren();
  for (const field of fields) field.removeAttribute("aria-invalid");
}

function showProblem(problem) {
  box("problem", "problem", ...worded(problem));
  const field = fields.find((each) => each.name === problem.field);
  if (field) {
    field.setAttribute("aria-invalid", "true");
    reveal(field);
    field.focus();
  }
  byId("problem").scrollIntoView({ block: "nearest" });
}

async function working(words, request, show) {
  const mine = ++turn;
  clearProblem();
  byId("working").textContent = words;
  try {
    const result = await request();
    if (mine === turn) show(result);
  } catch (problem) {
    if (mine === turn) showProblem(problem);
  }
  if (mine === turn) byId("working").textContent = "";
  markStale();
}

function markStale() {
  const changed = JSON.stringify(details()) !== JSON.stringify(answered);
  answer.classList.toggle("stale", changed || complaint.value.trim() !== lastRead);
}

function read() {
  const text = complaint.value.trim();
  const request = async () => (await post("/desk/proposal", { complaint: text })).json();
  return working("Reading…", request, (proposal) => {
    lastRead = text;
    showProposal(proposal);
  });
}

// A proposal replaces the one before it, but never what the agent typed.
function showProposal({ guesses, remarks }) {
  for (const field of form.querySelectorAll(".proposed")) field.value = "";
  const typed = details();
  for (const field of fields) field.classList.remove("proposed");
  const items = guesses.map(({ field: name, value, words }) => {
    const field = byId(name);
    if (!typed[name]) {
      field.value = field.classList.contains("proposed") ? `${field.value} ${value}` : value;
      field.classList.add("proposed");
      reveal(field);
    }
    const shown = [...field.options ?? []].find((each) => each.value === value)?.text ?? value;
    const brief = shown.length > 60 ? `${shown.slice(0, 60)}…` : shown;
    const kept = typed[name] && typed[name] !== value ? " Not used: what you typed is kept." : "";
    const source = words && words !== value ? `, from “${words}”.` : ".";
    return element("li", `${field.labels[0].textContent}: `, element("strong", brief), source, kept);
  });
  const lead = items.length
    ? "Proposed from the complaint. Confirm or change the details, then check the dice."
    : "Nothing was recognised. Fill in the details yourself.";
  const notes = remarks.map((remark) => element("p", remark));
  box("proposal", "proposal", element("p", lead), element("ul", ...items), ...notes);
  byId("proposal").scrollIntoView({ block: "nearest" });
}

function check() {
  const text = complaint.value.trim(), asked = details();
  if (text && text !== lastRead) return read();  // A guess is never answered unseen.
  lastRead = text;
  if (!["game", "player", "rolls", "counts", "claim"].some((name) => name in asked)) {
    return showProblem({ detail: "Give a game, a player, rolls, counts or a claim.", field: "game" });
  }
  const request = async () => (await post("/desk/answer", asked)).text();
  return working("Checking…", request, (html) => {
    answered = asked;
    answer.innerHTML = html;  // Escaped by the server, and the page's policy runs no other script.
    answer.focus({ preventScroll: true });
    answer.scrollIntoView();
  });
}

// Rich-text editors take the HTML, and others the Markdown.
async function copy() {
  const reply = byId("reply"), done = byId("done");
  const forms = { "text/plain": reply.dataset.text, "text/html": reply.innerHTML };
  const entries = Object.entries(forms);
  try {
    const blobs = entries.map(([type, text]) => [type, new Blob([text], { type })]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
  } catch {
    // Browsers keep that API from plain http, except on loopback.
    const fill = (event) => {
      for (const [type, text] of entries) event.clipboardData.setData(type, text);
      event.preventDefault();
    };
    getSelection().selectAllChildren(reply);
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (!copied) return done.replaceChildren("The reply is selected. Press Ctrl+C to copy it.");
    getSelection().removeAllRanges();
  }
  done.replaceChildren("Copied.");
}

async function download(suffix) {
  const done = byId("done");
  done.replaceChildren("Preparing…");
  try {
    const response = await post(`/desk/evidence.${suffix}`, answered);
    const name = response.headers.get("Content-Disposition").match(/"(.+)"/)[1];
    const href = URL.createObjectURL(await response.blob());
    Object.assign(element("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    done.replaceChildren(`Downloaded ${name}`);
  } catch (problem) {
    done.replaceChildren(...worded(problem));
  }
}

function addClaim(claim) {
  const field = byId("claim");
  field.value = `${field.value} ${claim}`.trim();
  field.dispatchEvent(new Event("input", { bubbles: true }));
  byId("claims").open = false;
  field.focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
// A held key or a double click would confirm a proposal as it appears.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const shortcut = event.ctrlKey || event.metaKey;
  if (shortcut || (event.repeat && !event.target.matches("textarea"))) event.preventDefault();
  if (shortcut && !event.repeat) check();
});
byId("check").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
form.addEventListener("input", ({ target, inputType }) => {
  target.classList.remove("proposed");
  markStale();
  if (target === complaint && inputType === "insertFromPaste") read();
});
form.addEventListener("reset", () => {
  turn++;
  [lastRead, answered, answer.innerHTML] = ["", null, emptyAnswer];
  clearProblem();
  for (const id of ["proposal", "working"]) byId(id).replaceChildren();
  for (const field of fields) field.classList.remove("proposed");
  complaint.focus();
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "read") read();
  if (button?.id === "copy") copy();
  if (button?.dataset.download) download(button.dataset.download);
  if (button?.dataset.claim) addClaim(button.dataset.claim);
});
