// The address holds all of the page's state: q or like, board and page.
const state = Object.fromEntries(new URLSearchParams(location.search));
const $ = (selector) => document.querySelector(selector);
const box = $("input");

async function ask(path, parameters) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function link(text, parameters, current) {
  const href = `?${new URLSearchParams(parameters)}`;
  return element("a", { href, ariaCurrent: current ? "true" : null }, text);
}

function showHit({ id, board, title, snippet, score }) {
  return element("article", {},
    element("h2", {}, title),
    // invidx_snippet has escaped the post's own text: its only tags are the marks.
    element("p", { innerHTML: snippet }),
    element("small", {}, `#${id} · ${board} · score ${score.toFixed(2)} · `,
      link("similar posts", { like: id })));
}

async function showResults() {
  const results = await ask(state.like ? "/similar" : "/search", state);
  const { hits, boards } = results ?? { hits: [], boards: [] };
  const page = Number(state.page ?? 1);
  const total = boards.filter(({ board }) => !state.board || board === state.board)
    .reduce((sum, { count }) => sum + count, 0);

  $("#status").append(`${total} found`, state.like ? `, like #${state.like}` : "");
  $("#hits").append(...hits.map(showHit));
  $("#boards").append(link("all", { ...state, board: "", page: 1 }, !state.board),
    ...boards.slice(0, 20).map(({ board, count }) =>
      link(`${board} (${count})`, { ...state, board, page: 1 }, board === state.board)));
  if (page > 1) $("#pages").append(link("Previous", { ...state, page: page - 1 }));
  if (page * 10 < total) $("#pages").append(link("Next", { ...state, page: page + 1 }));
}

async function showPostings() {
  const found = await ask("/postings", state);
  if (!found) return;
  const more = found.docs > found.postings.length ? "  …" : "";
  $("summary").append(`Postings of “${found.word}”: ${found.total} times in ${found.docs} posts`);
  $("code").append(found.postings.join("  "), more);
  $("#postings").hidden = false;
}

box.value = state.q ?? "";
box.oninput = async () => {
  const q = box.value;
  const completions = await ask("/complete", { q });
  if (q === box.value) $("#completions").replaceChildren(...completions.map((q) => link(q, { q })));
};
if (state.q || state.like) {
  showResults().then(showPostings).catch((error) => $("#status").append(error.message));
}
