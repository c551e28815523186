// Making elements. Text enters only through `append`, which never parses it.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(byId("picture").namespaceURI, tag), attributes, children);
const rect = ({ x, y, width, height }, attributes) =>
  svg("rect", { x, y, width, height, ...attributes });

/** A button that selects a state. */
const link = (state, text) => html("button", { class: "link", "data-state": state.id }, text);
