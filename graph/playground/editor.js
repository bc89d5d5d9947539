// Suggestions for the operation's text, and colours for the response.

/**
 * Finds what may be written at the end of text: fields, arguments or input fields.
 * @param {Schema} schema
 * @param {string} text
 * @returns {Member[]}
 */
function membersAt(schema, text) {
  const tokens = text.match(/"""[^]*?(?:"""|$)|"(?:\\.|[^"\n])*"?|#.*|\$?\w+|[{}()]/g) ?? [];
  /** @type {Member[][]} */
  const scopes = [];
  /** @type {Member | undefined} The member last named in the innermost scope. */
  let last;
  /** @type {(Member | undefined)[]} */
  const outer = [];
  let typeName = "Query";
  for (const [i, token] of tokens.entries()) {
    if (token === "{" || token === "(") {
      scopes.push(token === "(" ? (last?.args ?? []) : membersOf(schema.get(last ? namedType(last.type) : typeName)));
      outer.push(last);
      last = undefined;
    } else if (token === "}" || token === ")") {
      scopes.pop();
      last = outer.pop();
    } else if (tokens[i - 1] === "on") {
      [typeName, last] = [token, undefined];
    } else if (scopes.length === 0 && /^(query|mutation|subscription)$/.test(token)) {
      typeName = token[0].toUpperCase() + token.slice(1);
    } else {
      last = scopes.at(-1)?.find((member) => member.name === token) ?? last;
    }
  }
  return /^["#]/.test(tokens.at(-1) ?? "") && text.endsWith(tokens.at(-1) ?? "") ? [] : (scopes.at(-1) ?? []);
}

/**
 * Offers the names that fit at the caret, and keeps the indentation on Enter.
 * @param {HTMLTextAreaElement} editor
 * @param {HTMLElement} bar
 * @param {() => Schema} schema
 */
function assist(editor, bar, schema) {
  const before = () => editor.value.slice(0, editor.selectionStart);
  /** @param {string} text */
  const insert = (text) => {
    editor.focus();
    document.execCommand("insertText", false, text); // Unlike setRangeText, it can be undone.
  };
  const suggest = () => {
    const typed = before().match(/\w*$/)?.[0] ?? "";
    const fitting = membersAt(schema(), before().slice(0, before().length - typed.length))
      .filter((member) => member.name.startsWith(typed) && member.name !== typed);
    bar.replaceChildren(...fitting.map((member) => {
      const button = element("button", member.name);
      button.title = member.description ?? "";
      button.onclick = () => insert(member.name.slice(typed.length));
      return button;
    }));
  };
  for (const event of ["input", "click", "keyup"]) editor.addEventListener(event, suggest);
  editor.addEventListener("keydown", (event) => {
    if (event.key === " " && event.ctrlKey) {
      event.preventDefault();
      const buttons = bar.querySelectorAll("button");
      if (buttons.length === 1) buttons[0].click();
      else buttons[0]?.focus();
    } else if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      const line = before().split("\n").at(-1) ?? "";
      insert("\n" + line.match(/^ */)?.[0] + (/[{(]\s*$/.test(line) ? "  " : ""));
    }
  });
}

/** @param {unknown} value @returns {DocumentFragment} The value as indented, coloured JSON. */
function coloured(value) {
  const parts = JSON.stringify(value, null, 2).split(/("(?:\\.|[^"\\])*":?|-?\d[\d.e+-]*|true|false|null)/);
  const fragment = document.createDocumentFragment();
  for (const [i, part] of parts.entries()) {
    const span = element("span", part);
    if (i % 2 === 1) span.className = part.endsWith(":") ? "key" : part.startsWith('"') ? "string" : "literal";
    fragment.append(span);
  }
  return fragment;
}
