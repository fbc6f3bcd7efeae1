// Runs a pass and shows its stages as they come. Everything is added as text, never as markup.
const form = document.getElementById("run");
const panel = document.getElementById("progress");
const words = JSON.parse(panel.dataset.words);

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function show({ event, data }, stages) {
  if (event === "node_started") {
    add(stages, "span", "badge running", words[data.title]);
  } else if (event === "node_finished") {
    stages.lastChild.className = `badge ${data.status}`;
    stages.lastChild.textContent += ` ${data.elapsed_time.toFixed(1)} s`;
  } else if (event === "workflow_finished") {
    const { outputs } = data;
    const counts = ["scraped", "new"].map((name) => `${words[name]} ${outputs[name]}`);
    counts.push(`${outputs.dry_run ? words.would_post : words.posted} ${outputs.posts.length}`);
    add(panel, "p", "result", counts.join(" · "));
    if (data.error) add(panel, "p", "bad", data.error);
    for (const post of outputs.posts) add(panel, "pre", "post", `[${post.channel}] ${post.text}`);
  }
}

async function follow(response) {
  const stages = add(panel, "p", "line");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) if (block.startsWith("data: ")) show(JSON.parse(block.slice(6)), stages);
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const buttons = form.querySelectorAll("button");
  buttons.forEach((button) => (button.disabled = true));
  panel.replaceChildren();
  panel.hidden = false;
  try {
    const response = await fetch(form.action, { method: "POST", body });
    if (response.status === 429) add(panel, "p", "bad", await response.text());
    else if (response.redirected || !response.ok) location.reload();
    else await follow(response);
  } catch {
    add(panel, "p", "bad", words.lost);
  }
  buttons.forEach((button) => (button.disabled = false));
});
