// Sends the operation and shows what comes back. The key stays in this tab's session storage.

/** @type {Record<string, {query: string, variables?: object}>} */
const examples = {
  "Shorten a URL": {
    query: `mutation Shorten($input: CreateLinkInput!) {
  createLink(input: $input) {
    link { id shortUrl qrUrl }
    created
    userErrors { code field message }
  }
}
`,
    variables: { input: { url: "https://example.com/a/long/address", tags: ["demo"] } },
  },
  "List links": {
    query: `query Links($after: String) {
  links(first: 10, after: $after) {
    nodes { id shortUrl url clicks }
    pageInfo { hasNextPage endCursor }
  }
}
`,
  },
  "Clicks by day": {
    query: `query Clicks($zone: String) {
  stats(interval: DAY, timeZone: $zone) {
    clicks
    series { start clicks }
    referrers { name clicks }
  }
}
`,
    variables: { zone: Intl.DateTimeFormat().resolvedOptions().timeZone },
  },
  "Watch clicks": {
    query: `subscription Watch($ids: [ID!]!) {
  linkClicked(ids: $ids) { shortUrl clicks }
}
`,
    variables: { ids: ["the id of one of your links"] },
  },
};

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error("the page lacks #" + id);
  return found;
}

const keyInput = byId("key", HTMLInputElement);
const queryInput = byId("query", HTMLTextAreaElement);
const variablesInput = byId("variables", HTMLTextAreaElement);
const exampleList = byId("examples", HTMLSelectElement);
const runButton = byId("run", HTMLButtonElement);
const responsePanel = byId("response", HTMLElement);
const statusLine = byId("status", HTMLElement);
const schemaPanel = new SchemaPanel(byId("schema", HTMLElement), byId("back", HTMLElement));

/** @type {AbortController | undefined} Set while an operation runs. */
let running;

/** @param {object} request @param {string} accept @param {AbortSignal} [signal] */
function post(request, accept, signal) {
  const headers = { "Content-Type": "application/json", Accept: accept, Authorization: "Bearer " + keyInput.value.trim() };
  return fetch(location.pathname, { method: "POST", headers, body: JSON.stringify(request), signal });
}

async function loadSchema() {
  sessionStorage.setItem("linkfold-key", keyInput.value);
  if (!keyInput.value.trim()) return;
  try {
    const { data, errors } = await (await post({ query: introspection }, "application/json")).json();
    if (data) schemaPanel.load(data.__schema.types);
    else schemaPanel.fail(errors[0].message);
  } catch (error) {
    schemaPanel.fail(String(error));
  }
}

/** Shows each event of a stream, the newest first. @param {ReadableStream<BufferSource>} body */
async function showEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const events = (pending + read.value).split("\n\n");
    pending = events.pop() ?? "";
    for (const event of events.filter((text) => text.startsWith("event: next"))) {
      responsePanel.prepend(coloured(JSON.parse(event.slice(event.indexOf("{")))), "\n\n");
    }
  }
}

/** @param {AbortSignal} signal */
async function send(signal) {
  let variables;
  try {
    variables = JSON.parse(variablesInput.value.trim() || "{}");
  } catch (error) {
    throw new Error(`The variables are not JSON. ${error}`, { cause: error });
  }
  const began = performance.now();
  const streaming = /^\s*subscription\b/m.test(queryInput.value);
  const response = await post({ query: queryInput.value, variables }, streaming ? "text/event-stream" : "application/json", signal);
  if (streaming && response.ok && response.body) {
    statusLine.textContent = "Listening…";
    await showEvents(response.body);
    statusLine.textContent = "Ended";
  } else {
    responsePanel.replaceChildren(coloured(await response.json()));
    statusLine.textContent = `${response.status} in ${Math.round(performance.now() - began)} ms`;
  }
}

async function runOrStop() {
  if (running) return running.abort();
  running = new AbortController();
  runButton.textContent = "Stop";
  responsePanel.replaceChildren();
  try {
    await send(running.signal);
  } catch (error) {
    statusLine.textContent = running.signal.aborted ? "Stopped" : "Failed";
    if (!running.signal.aborted) responsePanel.prepend(error instanceof Error ? error.message : String(error), "\n\n");
  }
  running = undefined;
  runButton.textContent = "Run";
}

/** @param {string} name */
function showExample(name) {
  const { query, variables } = examples[name];
  queryInput.value = query;
  variablesInput.value = variables ? JSON.stringify(variables, null, 2) : "";
  exampleList.value = "";
}

exampleList.append(...Object.keys(examples).map((name) => element("option", name)));
exampleList.onchange = () => showExample(exampleList.value);
keyInput.oninput = loadSchema;
runButton.onclick = runOrStop;
document.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void runOrStop();
};
assist(queryInput, byId("suggestions", HTMLElement), () => schemaPanel.schema);
showExample("Shorten a URL");
keyInput.value = sessionStorage.getItem("linkfold-key") ?? "";
void loadSchema();
