// The schema as introspection gives it, and the panel that shows it.
// The playground's scripts are joined into one module, in the order schema, editor, main.

/** @typedef {{kind: string, name: string | null, ofType?: TypeRef | null}} TypeRef */
/** @typedef {{name: string, description: string | null, type?: TypeRef, defaultValue?: string | null, args?: Member[]}} Member */
/** @typedef {{name: string, description: string | null, fields: Member[] | null, inputFields: Member[] | null, enumValues: Member[] | null}} SchemaType */
/** @typedef {Map<string, SchemaType>} Schema */

const introspection = `
  { __schema { types { name description
    fields { name description type { ...Ref } args { ...Input } }
    inputFields { ...Input }
    enumValues { name description } } } }
  fragment Input on __InputValue { name description defaultValue type { ...Ref } }
  fragment Ref on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }`;

/**
 * Makes an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {string} description Text with `code` in backticks. */
function prose(description) {
  return element("p", ...description.split("`").map((part, i) => (i % 2 === 1 ? element("code", part) : part)));
}

/** @param {TypeRef | null | undefined} type @returns {string} The name inside any lists and non-nulls. */
function namedType(type) {
  return type ? (type.name ?? namedType(type.ofType)) : "";
}

/** @param {SchemaType | undefined} type */
function membersOf(type) {
  const lists = [type?.fields, type?.inputFields, type?.enumValues];
  return lists.flatMap((list) => list ?? []).filter((member) => !member.name.startsWith("_"));
}

class SchemaPanel {
  /** @type {Schema} */
  schema = new Map();
  /** @type {string[]} The types opened so far; none shows the roots. */
  trail = [];

  /** @param {HTMLElement} panel @param {HTMLElement} back */
  constructor(panel, back) {
    this.panel = panel;
    this.back = back;
    back.onclick = () => this.show(this.trail.slice(0, -1));
  }

  /** @param {SchemaType[]} types */
  load(types) {
    this.schema = new Map(types.map((type) => [type.name, type]));
    this.show([]);
  }

  /** @param {string} message */
  fail(message) {
    this.back.hidden = true;
    this.panel.replaceChildren(element("p", message));
  }

  /** @param {string[]} trail */
  show(trail) {
    this.trail = trail;
    this.back.hidden = trail.length === 0;
    const type = this.schema.get(trail.at(-1) ?? "");
    const roots = ["Query", "Mutation", "Subscription"].map((name) =>
      element("article", element("code", this.link(name)), prose(this.schema.get(name)?.description ?? "")));
    this.panel.replaceChildren(
      element("h3", type?.name ?? "Operations"),
      prose(type?.description ?? "Follow a type to see its fields."),
      ...(type ? membersOf(type).map((member) => this.member(member)) : roots));
    this.panel.scrollTop = 0;
  }

  /** @param {Member} member @returns {HTMLElement} */
  member(member) {
    const signature = element("code", element("b", member.name));
    if (member.type) signature.append(": ", ...this.reference(member.type));
    if (member.defaultValue) signature.append(" = " + member.defaultValue);
    const args = (member.args ?? []).map((arg) => this.member(arg));
    return element("article", signature, prose(member.description ?? ""), ...args);
  }

  /** @param {TypeRef} type @returns {(Node | string)[]} */
  reference(type) {
    if (!type.ofType) return [this.link(type.name ?? "")];
    const inner = this.reference(type.ofType);
    return type.kind === "LIST" ? ["[", ...inner, "]"] : [...inner, "!"];
  }

  /** @param {string} name */
  link(name) {
    const button = element("button", name);
    button.onclick = () => this.show([...this.trail, name]);
    return button;
  }
}
