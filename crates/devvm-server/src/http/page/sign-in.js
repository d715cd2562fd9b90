// Trades the token in the link's fragment for a session, and takes it out of the history.
const token = location.hash.slice(1);
const status = document.getElementById("status");
history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.reload());
status.textContent = "One moment.";

fetch("/v1/page-sessions", { method: "POST", headers: { Authorization: `Bearer ${token}` } })
  .then(async (answer) => {
    if (answer.ok) return location.replace("/");
    const { detail } = await answer.json();
    throw new Error(detail);
  })
  .catch(({ message }) => {
    status.className = "warning";
    status.textContent = `Not signed in: ${message}. For a new link, run "devvm open" again.`;
  });
