// Builds and updates the page. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | null | undefined | false} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

const handlers = ["onclick", "oninput"];

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Node} node */
function identityOf(node) {
  return `${node.nodeName} ${node instanceof Element ? (node.getAttribute("data-key") ?? "") : ""}`;
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 */
function updateNode(shown, wanted) {
  if (!(shown instanceof Element && wanted instanceof Element)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames())
    if (name !== "style" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  for (const name of handlers) Reflect.set(shown, name, Reflect.get(wanted, name));
  // Once the user has changed a field, its attributes no longer set what it shows.
  const value = Reflect.get(wanted, "value");
  updateChildren(shown, [...wanted.childNodes]);
  if (
    (shown instanceof HTMLInputElement || shown instanceof HTMLSelectElement) &&
    shown.value !== value
  )
    shown.value = value;
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function updateChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = spare.get(identityOf(node)) ?? [];
    alike.push(node);
    spare.set(identityOf(node), alike);
  }
  const nodes = wanted.map((node) => {
    const kept = spare.get(identityOf(node))?.pop();
    if (kept) updateNode(kept, node);
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Changes only what differs, so that the focus and a selected text survive. Siblings that may
 * change places need a `data-key`.
 * @param {Element} parent
 * @param {Leaf[]} children
 */
export function update(parent, children) {
  const focusedId = document.activeElement?.id;
  updateChildren(parent, [...html("div", {}, children).childNodes]);
  // The Content-Security-Policy allows no style attribute, but a script may set a width.
  for (const bar of parent.querySelectorAll("i"))
    if (bar.dataset.width) bar.style.width = `${bar.dataset.width}%`;
  // An element loses the focus when it moves.
  if (focusedId && document.activeElement?.id !== focusedId)
    document.getElementById(focusedId)?.focus({ preventScroll: true });
}
