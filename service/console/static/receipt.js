// Reloads the page, where it stands, once the pending action that it tells of has an outcome.
const address = document.querySelector("[data-pending]").dataset.pending;

async function look() {
  const state = await fetch(address).then((answer) => answer.json()).catch(() => null);
  if (state && !state.is_moving) location.reload();
  else setTimeout(look, state ? 1000 : 10000);
}

setTimeout(look, 1000);
