// Runs a pass, shows its stages as they come, and keeps the page's figures up with it.
// What the stream says is added as text, never as markup.
const form = document.getElementById("run");
const panel = document.getElementById("progress");
const words = JSON.parse(panel.dataset.words);
const POLL_MS = 3000;
let ran = "";
let timer;

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// Takes the live parts from the server again, and goes on doing so while a pass runs.
async function refresh() {
  clearTimeout(timer);
  let again = true;
  try {
    const response = await fetch(`${location.pathname}?ran=${ran}`);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    // Ours, but not this page: the sign-in form, or what is wrong with the store.
    if (fresh.querySelector(".brand") && !fresh.getElementById("run")) return location.reload();
    for (const part of fresh.querySelectorAll("[data-live]")) document.getElementById(part.id).replaceWith(part);
    again = !response.ok || document.querySelector("#passes .running");
  } catch {
    // The server is away, and the next try may find it back.
  }
  clearTimeout(timer);
  if (again) timer = setTimeout(refresh, POLL_MS);
}

function showResult({ outputs }) {
  const counts = ["scraped", "new"].map((name) => `${words[name]} ${outputs[name]}`);
  counts.push(`${outputs.dry_run ? words.would_post : words.posted} ${outputs.posts.length}`);
  add(panel, "p", "result", counts.join(" · "));
  for (const post of outputs.posts) add(panel, "pre", "post", `[${post.channel}] ${post.text}`);
}

// Throws if the stream ends before the pass does.
async function follow(response) {
  const stages = add(panel, "p", "line");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks.filter((block) => block.startsWith("data: "))) {
      const { event, data } = JSON.parse(block.slice(6));
      if (event === "workflow_finished") return data;
      if (event === "node_started") add(stages, "span", "badge running", words[data.title]);
      if (event === "node_finished") {
        stages.lastChild.className = `badge ${data.status}`;
        stages.lastChild.textContent += ` ${data.elapsed_time.toFixed(1)} ${words.seconds}`;
      }
    }
  }
  throw new Error("cut short");
}

async function run(body) {
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (response?.redirected || response?.status === 403) return location.reload();
  if (!response?.ok) {
    add(panel, "p", "bad", response?.status === 429 ? words.busy : words.not_started);
    return refresh();
  }
  const report = await follow(response).catch(() => null);
  ran = report?.id ?? "";
  await refresh();
  if (report) showResult(report);
  else panel.replaceChildren(add(panel, "p", "bad", words.lost));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const buttons = form.querySelectorAll("button");
  buttons.forEach((button) => (button.disabled = true));
  ran = "";
  document.getElementById("outcome").replaceChildren();
  panel.replaceChildren();
  panel.hidden = false;
  await run(body);
  buttons.forEach((button) => (button.disabled = false));
});

// A phone keeps a tab for days.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
if (document.querySelector("#passes .running")) timer = setTimeout(refresh, POLL_MS);
